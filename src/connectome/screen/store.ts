// Probes' results in a folder: a small file for each while the work goes on, and one table at its end.

import { join } from "node:path";
import * as z from "zod";
import { parse } from "../../config/parsing.js";
import { recordsToCsv } from "../../store/csv.js";
import { readAs } from "../../store/files.js";
import type { OutputFolder } from "../../store/folder.js";
import type { TableColumn } from "../../store/parquet.js";
import type { Experiment } from "../experiment/experiment.js";
import { CHECKPOINTS_FOLDER, PROBES_FILE } from "../experiment/layout.js";
import type { ScreenEntry } from "../experiment/result.js";
import type { Summariser } from "../experiment/summary.js";
import { readColumns } from "../experiment/tables.js";
import { lossesOf, type Played } from "./findings.js";
import type { ProbeCounts } from "./probes.js";

/** Where the results of probes that were already played are found, and new ones kept. */
export interface ProbeStore {
  find(index: number): Promise<ProbeCounts | undefined>;
  keep(index: number, counts: ProbeCounts): Promise<unknown>;
}

const countColumns = ({ runs }: Experiment) => [
  "readout_spikes",
  ...(runs[0]?.populations ?? []).map(({ name }) => `spikes_of_${name}`),
];

/** A row for each trial that was played. */
export function probesTable(experiment: Experiment, played: readonly Played[], intact: Summariser): TableColumn[] {
  const rows = played.flatMap((probe) => {
    const losses = lossesOf(probe, intact);
    return probe.trials.map((trial, at) => ({
      probe,
      trial,
      counts: probe.counts[at] as number[],
      loss: losses[trial] as number,
    }));
  });
  const numbers = (name: string, of: (row: (typeof rows)[number]) => number): TableColumn => ({
    name,
    type: "real",
    data: Float64Array.from(rows, of),
  });
  return [
    { name: "probe", type: "whole", data: Int32Array.from(rows, ({ probe }) => probe.index) },
    { name: "name", type: "text", data: rows.map(({ probe }) => probe.name) },
    { name: "run", type: "text", data: rows.map(({ probe }) => experiment.runs[probe.run]?.name) },
    { name: "trial", type: "whole", data: Int32Array.from(rows, ({ trial }) => trial) },
    numbers("lesion_effect", ({ loss }) => loss),
    ...countColumns(experiment).map((name, position) => numbers(name, ({ counts }) => counts[position] as number)),
  ];
}

/** The ranking, for a spreadsheet. A long id gets a prefix, or it would be read as a number and rounded. */
export function screenCsv(screen: readonly ScreenEntry[]): string {
  const rows = screen.map(({ id: _, readouts = [], lesion_effect_interval, name, ...entry }, at) => ({
    rank: at + 1,
    name: /^\d{16,}$/.test(name) ? `id ${name}` : name,
    ...entry,
    low: lesion_effect_interval?.[0],
    high: lesion_effect_interval?.[1],
    ...Object.fromEntries(
      readouts.flatMap((own) => [
        [`lesion_effect_on_${own.name}`, own.lesion_effect],
        [`q_on_${own.name}`, own.q],
      ]),
    ),
  }));
  return recordsToCsv(rows);
}

/** By probe, from a folder's table. */
export async function readProbes(folder: string, experiment: Experiment): Promise<Map<number, ProbeCounts>> {
  const columns = await readColumns(join(folder, PROBES_FILE));
  const [found, names] = [new Map<number, ProbeCounts>(), countColumns(experiment)];
  for (const [row, probe] of (columns.probe ?? []).entries())
    found.getOrInsert(probe as number, []).push(names.map((name) => columns[name]?.[row] as number));
  return found;
}

export const storeOf = (known: ReadonlyMap<number, ProbeCounts>): ProbeStore => ({
  find: async (index) => known.get(index),
  keep: async () => {},
});

/** `known` are those that shards played. */
export async function storeIn(
  folder: OutputFolder,
  experiment: Experiment,
  known?: ReadonlyMap<number, ProbeCounts>,
): Promise<ProbeStore> {
  const tabled =
    known ?? ((await folder.isIntact(PROBES_FILE)) ? await readProbes(folder.path, experiment) : undefined);
  const nameOf = (index: number) => `${CHECKPOINTS_FOLDER}/probe-${index}.json`;
  const read = (name: string) =>
    readAs(join(folder.path, name), (bytes) => parse(z.array(z.array(z.number())), JSON.parse(String(bytes))));
  return {
    find: async (index) =>
      tabled?.get(index) ?? ((await folder.isIntact(nameOf(index))) ? read(nameOf(index)) : undefined),
    keep: (index, counts) => folder.write(nameOf(index), JSON.stringify(counts)),
  };
}
