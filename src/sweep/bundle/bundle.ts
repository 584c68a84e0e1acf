// A sweep's folder. docs/bundles.md describes its files.

import { existsSync, readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { messageOf, SalticidError } from "../../errors.js";
import { recordOf, recordOfFile } from "../../store/files.js";
import { chunksOf, type Span, spanOf } from "../chunks.js";
import type { Summary } from "../summary.js";
import { holdsSpikes, SPIKES_FOLDER } from "./kinds.js";
import { decodeManifest, type Manifest } from "./manifest.js";
import { type Charter, decodePlanFile } from "./plan-file.js";

export const PLAN_FILE = "plan.json";
export const SUMMARY_FILE = "summary.json";
export const MANIFEST_FILE = "manifest.json";
export const CSV_FILE = "episodes.csv";
export const PARTS_FOLDER = "episodes";
export const TRANSITIONS_FOLDER = "transitions";

/** One chunk's rows, in a file. */
export interface Part {
  path: string;
  span: Span;
}

/** Parts are named by their first episode's number. */
export const partName = ({ first }: Span, table = PARTS_FOLDER) =>
  `${table}/part-${String(first).padStart(11, "0")}.parquet`;

export const modelName = (hash: string) => `policy-${hash.slice(0, 16)}.bin`;

export const damagedFile = (path: string, cause: unknown) =>
  new SalticidError("BAD_FILE", `${path} is damaged: ${messageOf(cause)}`, { cause });

function readAs<T>(path: string, decode: (bytes: Buffer) => T): T {
  if (!existsSync(path)) throw new SalticidError("BAD_FILE", `${path} is missing`);
  try {
    return decode(readFileSync(path));
  } catch (error) {
    throw error instanceof SalticidError && error.code !== "BAD_CONFIG" ? error : damagedFile(path, error);
  }
}

const readModel = (folder: string, hash: string) =>
  readAs(join(folder, modelName(hash)), (bytes) => {
    if (recordOf(bytes).sha256 !== hash) throw new Error("its SHA-256 is not the plan's");
    return bytes;
  });

export function readCharter(folder: string, modelOf = (hash: string): Uint8Array => readModel(folder, hash)): Charter {
  const path = join(folder, PLAN_FILE);
  return readAs(path, (bytes) => decodePlanFile(bytes.toString(), path, modelOf));
}

export function readManifest(folder: string): Manifest {
  if (!statSync(folder, { throwIfNoEntry: false })?.isDirectory())
    throw new SalticidError("BAD_FILE", `${folder}: no such folder`);
  const path = join(folder, MANIFEST_FILE);
  if (existsSync(path)) return readAs(path, decodeManifest);
  const reason =
    existsSync(join(folder, PLAN_FILE)) || holdsSpikes(folder)
      ? "the work is unfinished; run its command again"
      : "this is not a sweep's folder";
  throw new SalticidError("BAD_FILE", `${path} is missing: ${reason}`);
}

/** Each file that is not as the manifest says, by its name. Only `names` are checked, if given. */
export async function findChangedFiles(
  folder: string,
  { files }: Manifest,
  names?: readonly string[],
): Promise<Map<string, string>> {
  const problems = new Map<string, string>();
  for (const name of names ?? Object.keys(files)) {
    const path = join(folder, name);
    if (!existsSync(path)) problems.set(name, `${path} is missing`);
    else if ((await recordOfFile(path)).sha256 !== files[name]?.sha256)
      problems.set(name, `${path} has changed: its SHA-256 is not the manifest's`);
  }
  // Whoever reads a folder as one table would get a stray file's rows too. They skip hidden files.
  for (const table of names
    ? []
    : [PARTS_FOLDER, TRANSITIONS_FOLDER, SPIKES_FOLDER].filter((name) => existsSync(join(folder, name)))) {
    const present = readdirSync(join(folder, table)).flatMap((name) =>
      name.startsWith(".") ? [] : `${table}/${name}`,
    );
    for (const name of present)
      if (!Object.hasOwn(files, name)) problems.set(name, `${join(folder, name)} is not in the manifest`);
  }
  return problems;
}

/** A finished sweep. */
export class Bundle {
  private constructor(
    readonly folder: string,
    readonly manifest: Manifest,
    readonly charter: Charter,
  ) {}

  /** Refuses a folder that differs from its manifest, in any file or in those named. */
  static async open(folder: string, checked?: readonly string[]): Promise<Bundle> {
    if (holdsSpikes(folder))
      throw new SalticidError(
        "BAD_ARGUMENT",
        `${folder} holds a connectome's spikes, for report or verify; expected a sweep's episodes`,
      );
    const manifest = readManifest(folder);
    const [problem] = (await findChangedFiles(folder, manifest, checked)).values();
    if (problem) throw new SalticidError("BAD_FILE", problem);
    return new Bundle(folder, manifest, readCharter(folder));
  }

  get parts(): Part[] {
    const { plan, shard, chunkSize } = this.charter;
    return Array.from(chunksOf(spanOf(plan, shard), chunkSize), (span) => ({
      path: join(this.folder, partName(span)),
      span,
    }));
  }

  readSummary(): Summary {
    return readAs(join(this.folder, SUMMARY_FILE), (bytes) => JSON.parse(bytes.toString()));
  }
}
