// Holds a folder for a sweep, and finishes it as a bundle.

import { existsSync, rmSync } from "node:fs";
import { join } from "node:path";
import { countSeeds, firstSeeds, formatSeeds } from "../../config/seeds.js";
import { isCode } from "../../policies/code.js";
import { FINGERPRINT } from "../../registry/contract.js";
import { OutputFolder } from "../../store/folder.js";
import { MANIFEST_FILE } from "../../store/manifest.js";
import { toJson } from "../../store/stored-json.js";
import { runsCode } from "../chunk.js";
import type { Shard } from "../spans.js";
import type { Summary } from "../summary.js";
import {
  BUNDLE,
  type BundleManifest,
  CSV_FILE,
  modelName,
  PLAN_FILE,
  partName,
  readSpec,
  SUMMARY_FILE,
  spansOf,
  TABLES,
} from "./bundle.js";
import { differenceInPlans, encodePlanFile, type SweepSpec } from "./plan-file.js";
import { describeOutdated, outdatedIn } from "./revisions.js";

export type BundleFolder = OutputFolder<SweepSpec>;

const formatShard = (shard: Shard | null) => shard && `${shard.index}/${shard.count}`;

const tablesOf = ({ plan, transitions }: SweepSpec) => {
  const has = { episodes: true, transitions, actions: runsCode(plan).includes(true), occupancy: plan.occupancy };
  return TABLES.filter((table) => has[table]);
};

const partsOf = (spec: SweepSpec) =>
  tablesOf(spec).flatMap((table) => spansOf(spec).map((span) => partName(span, table)));

const modelsOf = ({ plan }: SweepSpec) =>
  new Map(Object.entries(plan.models).map(([hash, bytes]) => [modelName(hash, isCode(bytes)), bytes]));

export interface FolderOptions {
  /** Whether the run is asked for that file. */
  csv?: boolean | undefined;
  /** Whether the folder may hold just the first of the seeds. */
  extend?: boolean | undefined;
}

export function useBundleFolder<T>(
  path: string,
  wanted: SweepSpec,
  { csv, extend }: FolderOptions,
  work: (folder: BundleFolder) => Promise<T>,
): Promise<T> {
  function inspect(refuse: (reason: string) => Error): SweepSpec {
    const held = readSpec(path, wanted.plan.models);
    const { seeds } = held.plan;
    const grows = formatSeeds(firstSeeds(wanted.plan.seeds, countSeeds(seeds))) === formatSeeds(seeds);
    const apartFromSeeds = differenceInPlans(held, { ...wanted, plan: { ...wanted.plan, seeds } });
    const difference = extend && grows ? apartFromSeeds : differenceInPlans(held, wanted);
    const hint = apartFromSeeds
      ? ""
      : grows
        ? " (to add the rest, give extend)"
        : extend
          ? " (extend adds only later seeds)"
          : "";
    if (difference) throw refuse(`holds a different plan: ${difference}${hint}`);
    if (held.activity !== wanted.activity && held.transitions)
      throw refuse(`holds this data set ${held.activity ? "with" : "without"} its activity`);
    if (formatShard(held.shard) !== formatShard(wanted.shard))
      throw refuse(held.shard ? `holds shard ${formatShard(held.shard)}` : "holds the whole sweep");
    if (held.transitions !== wanted.transitions)
      throw refuse(`holds this sweep ${held.transitions ? "with" : "without"} its transitions`);
    const [outdated] = held.revision < wanted.revision ? outdatedIn(held) : [];
    if (outdated && existsSync(join(path, MANIFEST_FILE)))
      throw refuse(`holds results to keep apart (${describeOutdated(outdated)})`);
    return held;
  }
  const recognises = (name: string, bytes: Buffer) =>
    name === SUMMARY_FILE ? /^\{\n "title": .*\n "seeds": /.test(bytes.toString()) : name !== CSV_FILE;
  const writes = [SUMMARY_FILE, ...modelsOf(wanted).keys(), ...(csv ? [CSV_FILE] : [])];
  return OutputFolder.use(path, { kind: BUNDLE, inspect, writes, recognises }, work);
}

export async function beginBundle(folder: BundleFolder, spec: SweepSpec): Promise<void> {
  const { held, path } = folder;
  // The parts of an unfinished sweep that a mend has overtaken go first, or the new plan would vouch for them.
  if (held && held.revision < spec.revision)
    for (const name of partsOf(held)) rmSync(join(path, name), { force: true });
  await folder.write(PLAN_FILE, encodePlanFile(spec));
  for (const table of tablesOf(spec)) folder.makeSubfolder(table);
  for (const [name, bytes] of modelsOf(spec)) await folder.write(name, bytes);
}

export async function finishBundle(
  folder: BundleFolder,
  spec: SweepSpec,
  { summary, runs, csv }: { summary: Summary; runs: BundleManifest["runs"]; csv: boolean | undefined },
): Promise<void> {
  await folder.write(SUMMARY_FILE, toJson(summary));
  const fields: Omit<BundleManifest, "format" | "version" | "files"> = {
    fingerprint: FINGERPRINT,
    seeds: summary.seeds,
    episodes_per_seed: spec.plan.episodes,
    shard: formatShard(spec.shard),
    episodes: summary.episodes,
    steps: summary.steps,
    digest: summary.digest,
    runs,
  };
  await folder.finish(fields, [...modelsOf(spec).keys(), ...partsOf(spec), ...(csv ? [CSV_FILE] : []), SUMMARY_FILE]);
}
