// Claims a folder for a sweep, and finishes it as a bundle.

import { join } from "node:path";
import { FINGERPRINT } from "../../registry/contract.js";
import { claimFolder, tidyFolder } from "../../store/claim.js";
import { type FileRecord, recordOfFile, writeWhole } from "../../store/files.js";
import type { Shard } from "../chunks.js";
import type { Summary } from "../summary.js";
import {
  CSV_FILE,
  MANIFEST_FILE,
  modelName,
  PARTS_FOLDER,
  PLAN_FILE,
  readCharter,
  SUMMARY_FILE,
  TRANSITIONS_FOLDER,
} from "./bundle.js";
import { encodeManifest, type Manifest } from "./manifest.js";
import { BUNDLE_VERSION, type Charter, differenceInPlans, encodePlanFile } from "./plan-file.js";

const formatShard = (shard: Shard | null) => shard && `${shard.index}/${shard.count}`;

const isOurs = (name: string) =>
  [PLAN_FILE, SUMMARY_FILE, MANIFEST_FILE, CSV_FILE].includes(name) ||
  /^(part-\d+\.parquet|policy-\w+\.bin)$/.test(name);

/** The charter of the sweep that the folder holds, unless that is another sweep. */
function readSameCharter(folder: string, wanted: Charter, refuse: (reason: string) => Error): Charter {
  // A model that is not the wanted plan's shows up as a difference.
  const held = readCharter(folder, (hash) => wanted.plan.models[hash] as Uint8Array);
  const difference = differenceInPlans(held.plan, wanted.plan);
  if (difference) throw refuse(`holds a different plan: ${difference}`);
  if (formatShard(held.shard) !== formatShard(wanted.shard))
    throw refuse(held.shard ? `holds shard ${formatShard(held.shard)}` : "holds the whole sweep");
  if (held.transitions !== wanted.transitions)
    throw refuse(`holds this sweep ${held.transitions ? "with" : "without"} its transitions`);
  return held;
}

export class BundleWriter {
  readonly #files: Record<string, FileRecord> = {};

  private constructor(
    readonly folder: string,
    /** A sweep that is resumed keeps the chunks it began with. */
    readonly charter: Charter,
    readonly release: () => void,
  ) {}

  /** A folder that is refused is left untouched. */
  static async claim(folder: string, wanted: Charter): Promise<BundleWriter> {
    const inspect = (refuse: (reason: string) => Error) => readSameCharter(folder, wanted, refuse);
    const { held, release } = claimFolder(folder, { what: "sweep", marker: PLAN_FILE, isOurs, inspect });
    try {
      if (!held) await writeWhole(join(folder, PLAN_FILE), encodePlanFile(wanted));
      for (const table of wanted.transitions ? [PARTS_FOLDER, TRANSITIONS_FOLDER] : [PARTS_FOLDER])
        tidyFolder(join(folder, table), isOurs);
      const writer = new BundleWriter(folder, held ?? wanted, release);
      for (const [hash, bytes] of Object.entries(wanted.plan.models)) await writer.write(modelName(hash), bytes);
      return writer;
    } catch (error) {
      release();
      throw error;
    }
  }

  /** Notes a file that has been written, for the manifest. */
  add(name: string, record: FileRecord): void {
    this.#files[name] = record;
  }

  async write(name: string, data: string | Uint8Array | AsyncIterable<string>): Promise<void> {
    this.add(name, await writeWhole(join(this.folder, name), data));
  }

  async finish(summary: Summary, runs: Manifest["runs"]): Promise<void> {
    const { plan, shard } = this.charter;
    await this.write(SUMMARY_FILE, `${JSON.stringify(summary, null, 1)}\n`);
    const manifest: Manifest = {
      format: "salticid bundle",
      version: BUNDLE_VERSION,
      fingerprint: FINGERPRINT,
      seeds: summary.seeds,
      episodes_per_seed: plan.episodes,
      shard: formatShard(shard),
      episodes: summary.episodes,
      steps: summary.steps,
      digest: summary.digest,
      runs,
      files: { [PLAN_FILE]: await recordOfFile(join(this.folder, PLAN_FILE)), ...this.#files },
    };
    await writeWhole(join(this.folder, MANIFEST_FILE), encodeManifest(manifest));
  }
}
