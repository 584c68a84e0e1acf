// A sweep's folder. docs/bundles.md describes its files.

import { existsSync } from "node:fs";
import { join } from "node:path";
import type { Provenance } from "../../engine/node/provenance.js";
import { SalticidError } from "../../errors.js";
import { readAs, recordOf } from "../../store/files.js";
import { type FolderKind, type Manifest, openFinished } from "../../store/manifest.js";
import { chunksOf, type Span, spanOf } from "../spans.js";
import type { Summary } from "../summary.js";
import { BUNDLE_FORMAT, decodePlanFile, type SweepSpec } from "./plan-file.js";

export const PLAN_FILE = "plan.json";
export const SUMMARY_FILE = "summary.json";
export const CSV_FILE = "episodes.csv";
export const PARTS_FOLDER = "episodes";
export const TRANSITIONS_FOLDER = "transitions";

export const TABLES = [PARTS_FOLDER, TRANSITIONS_FOLDER, "actions", "occupancy"] as const;
export type Table = (typeof TABLES)[number];

export const BUNDLE: FolderKind = {
  ...BUNDLE_FORMAT,
  name: "sweep",
  marker: PLAN_FILE,
  tables: TABLES,
  editable: [CSV_FILE],
};

export interface BundleManifest extends Manifest {
  /** Of the registry. */
  fingerprint: string;
  seeds: string;
  episodes_per_seed: number;
  /** "K/N", or null for a whole sweep. */
  shard: string | null;
  episodes: number;
  steps: number;
  digest: string;
  /** The run that finished the bundle; after a merge, that of each shard. */
  runs: (Provenance & { finished: string; threads: number })[];
}

/** Where one chunk's files are. */
export interface Part {
  folder: string;
  span: Span;
}

/** Parts are named by their first episode's number. */
export const partName = ({ first }: Span, table: Table = PARTS_FOLDER) =>
  `${table}/part-${String(first).padStart(11, "0")}.${table === "actions" ? "bin" : "parquet"}`;

/** Where other work, such as a study, keeps the sweep that it was scored by. */
export const HOLDOUT_FOLDER = "holdout";

export const bundleIn = (folder: string) =>
  existsSync(join(folder, PLAN_FILE)) || !existsSync(join(folder, HOLDOUT_FOLDER))
    ? folder
    : join(folder, HOLDOUT_FOLDER);

/** A user's code is text, for the reader. */
export const modelName = (hash: string, isText: boolean) => `policy-${hash.slice(0, 16)}.${isText ? "txt" : "bin"}`;

export const spansOf = ({ plan, shard, chunkSize }: SweepSpec) => [...chunksOf(spanOf(plan, shard), chunkSize)];

const readModel = (folder: string, hash: string) =>
  readAs(join(folder, modelName(hash, existsSync(join(folder, modelName(hash, true))))), (bytes) => {
    if (recordOf(bytes).sha256 !== hash) throw new Error("its SHA-256 is not the plan's");
    return bytes;
  });

/** `known` are models that need not be read. */
export function readSpec(folder: string, known: SweepSpec["plan"]["models"] = {}): SweepSpec {
  const path = join(folder, PLAN_FILE);
  return readAs(path, (bytes) =>
    decodePlanFile(bytes.toString(), path, (hash) => known[hash] ?? readModel(folder, hash)),
  );
}

/** A finished sweep. */
export class Bundle {
  readonly spec: SweepSpec;

  constructor(
    readonly folder: string,
    readonly manifest: BundleManifest,
  ) {
    this.spec = readSpec(folder);
  }

  /** Refuses a folder that differs from its manifest, in any file or in those named. */
  static async open(folder: string, checked?: readonly string[]): Promise<Bundle> {
    if (!existsSync(join(folder, PLAN_FILE))) {
      const reason = existsSync(folder) ? `has no ${PLAN_FILE}; expected a sweep's folder` : "is no folder";
      throw new SalticidError("BAD_FILE", `${folder} ${reason}`);
    }
    return new Bundle(folder, await openFinished<BundleManifest>(folder, BUNDLE, checked));
  }

  partOf(span: Span): Part {
    return { folder: this.folder, span };
  }

  get parts(): Part[] {
    return spansOf(this.spec).map((span) => this.partOf(span));
  }

  /** As it was written; format 1 took every episode as independent. */
  readStoredSummary(): Summary {
    return readAs(join(this.folder, SUMMARY_FILE), (bytes) => JSON.parse(bytes.toString()));
  }
}
