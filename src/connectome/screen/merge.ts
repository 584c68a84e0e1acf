// Joins the shards of a screen into the folder that one run would have written.

import { parse, section } from "../../config/parsing.js";
import { SalticidError } from "../../errors.js";
import { folderSchema, RUN_OPTIONS } from "../../jobs/options.js";
import { openFinished } from "../../store/manifest.js";
import { readDescription, readSummary, resolveStored } from "../experiment/description.js";
import { playInto } from "../experiment/folder.js";
import { EXPERIMENT } from "../experiment/layout.js";
import { type PlayOptions, playRunsAlone } from "../experiment/play.js";
import type { ProbeCounts } from "./probes.js";
import { readProbes } from "./store.js";

const refuse = (reason: string) => new SalticidError("BAD_ARGUMENT", `cannot merge: ${reason}`);

export async function mergeScreens(folders: readonly string[], options: PlayOptions & { out: string }) {
  const { out } = parse(section({ ...RUN_OPTIONS, out: folderSchema }), options);
  const [first = ""] = folders;
  const model = readDescription(first);
  const holders = new Map<number, string>();
  for (const folder of folders) {
    await openFinished(folder, EXPERIMENT);
    const { hash, labels_digest, shard } = readDescription(folder);
    if (!shard) throw refuse(`${folder} is no shard of a screen`);
    if (hash !== model.hash || labels_digest !== model.labels_digest || shard.count !== model.shard?.count)
      throw refuse(`${folder} holds a different screen from ${first}, or another division of it`);
    if (holders.has(shard.index))
      throw refuse(`${holders.get(shard.index)} and ${folder} are both shard ${shard.index}`);
    holders.set(shard.index, folder);
  }
  const count = model.shard?.count ?? 0;
  for (let index = 1; index <= count; index++)
    if (!holders.has(index)) throw refuse(`shard ${index}/${count} is missing`);

  // Every shard played the intact runs, so those show whether all their kernels agree with this one.
  const experiment = resolveStored(first, model);
  const { digest } = (await playRunsAlone(experiment, options)).summary;
  const odd = folders.find((folder) => readSummary(folder).digest !== digest);
  if (odd) throw refuse(`${odd} has other spikes in its intact run than this machine gives`);
  const known = new Map<number, ProbeCounts>();
  for (const folder of folders)
    for (const [index, counts] of await readProbes(folder, experiment)) known.set(index, counts);
  return playInto(out, experiment, options, { known });
}
