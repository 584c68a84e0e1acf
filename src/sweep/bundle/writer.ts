// Claims a folder for a sweep, and finishes it as a bundle.

import { existsSync, mkdirSync, readdirSync, rmSync, statSync } from "node:fs";
import { join } from "node:path";
import {
  type FileRecord,
  recordOfFile,
  withoutTemporarySuffix,
  writeFailure,
  writeWhole,
} from "../../checkpoint/files.js";
import { LOCK_FILE, lockFolder } from "../../checkpoint/lock.js";
import { SalticidError } from "../../errors.js";
import { FINGERPRINT } from "../../registry/contract.js";
import type { Shard } from "../chunks.js";
import type { Summary } from "../summary.js";
import {
  CSV_FILE,
  MANIFEST_FILE,
  PARTS_FOLDER,
  PLAN_FILE,
  readCharter,
  SUMMARY_FILE,
  TRANSITIONS_FOLDER,
} from "./bundle.js";
import { encodeManifest, type Manifest } from "./manifest.js";
import { BUNDLE_VERSION, type Charter, differenceInPlans, encodePlanFile } from "./plan-file.js";

const formatShard = (shard: Shard | null) => shard && `${shard.index}/${shard.count}`;

function isLeftover(name: string): boolean {
  const whole = withoutTemporarySuffix(name);
  return (
    whole !== name &&
    ([PLAN_FILE, SUMMARY_FILE, MANIFEST_FILE, CSV_FILE].includes(whole) || /^part-\d+\.parquet$/.test(whole))
  );
}

/** Gives the charter of the sweep that the folder already holds, if it holds one; refuses any other contents. */
function inspect(folder: string, wanted: Charter): Charter | undefined {
  const refuse = (reason: string) =>
    new SalticidError(
      "BAD_ARGUMENT",
      `${folder} ${reason}; expected a new or empty folder, or one with this same sweep`,
    );
  if (!existsSync(folder)) return undefined;
  if (!statSync(folder).isDirectory()) throw refuse("is a file");
  if (!existsSync(join(folder, PLAN_FILE))) {
    const ignored = (name: string) => isLeftover(name) || [LOCK_FILE, "lost+found", ".DS_Store"].includes(name);
    const foreign = readdirSync(folder).find((name) => !ignored(name));
    if (foreign) throw refuse(`holds other files, such as ${foreign}`);
    return undefined;
  }
  const held = readCharter(folder);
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
    inspect(folder, wanted);
    try {
      mkdirSync(folder, { recursive: true });
    } catch (cause) {
      throw writeFailure(folder, cause);
    }
    const release = lockFolder(folder);
    try {
      const held = inspect(folder, wanted);
      if (!held) await writeWhole(join(folder, PLAN_FILE), encodePlanFile(wanted));
      const tables = wanted.transitions ? [PARTS_FOLDER, TRANSITIONS_FOLDER] : [PARTS_FOLDER];
      for (const place of [folder, ...tables.map((table) => join(folder, table))]) {
        mkdirSync(place, { recursive: true });
        for (const name of readdirSync(place).filter(isLeftover)) rmSync(join(place, name));
      }
      return new BundleWriter(folder, held ?? wanted, release);
    } catch (error) {
      release();
      throw error;
    }
  }

  /** Notes a file that has been written, for the manifest. */
  add(name: string, record: FileRecord): void {
    this.#files[name] = record;
  }

  async write(name: string, data: string | AsyncIterable<string>): Promise<void> {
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
