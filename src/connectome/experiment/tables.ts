// Spikes and rates, in Parquet.

import { readFileSync } from "node:fs";
import { parquetRead } from "hyparquet";
import { parquetWriteBuffer } from "hyparquet-writer";
import { type Graph, labelAt } from "../../spiking/graph.js";
import type { Spikes } from "../../spiking/network.js";
import { damagedFile } from "../../store/files.js";
import { schemaOf, type TableColumn } from "../../store/parquet.js";
import type { Experiment } from "./experiment.js";
import type { TrialPlace } from "./layout.js";

export const encodeTable = (table: TableColumn[]) =>
  new Uint8Array(
    parquetWriteBuffer({
      schema: schemaOf(table),
      columnData: table.map(({ name, data }) => ({ name, data })),
      statistics: false,
    }),
  );

/** pandas and R join signed ids to unsigned ones through floats, and published tables have signed ones. */
const neuronColumns = ({ ids }: Graph, neurons: Int32Array): TableColumn[] => [
  { name: "neuron", type: "whole", data: neurons },
  {
    name: "id",
    type: (ids.at(-1) ?? 0n) < 2n ** 63n ? "long" : "unsigned_long",
    data: Array.from(neurons, (neuron) => ids[neuron]),
  },
];

/** The spikes all lie in one phase. */
export function spikesTable(
  experiment: Experiment,
  { run, trial }: TrialPlace,
  { step, neuron }: Spikes,
): TableColumn[] {
  const { graph, parameters, runs, phases } = experiment;
  const phase = phases.findLastIndex(({ start }) => start <= (step[0] ?? 0));
  return [
    { name: "run", type: "text", data: Array(step.length).fill(runs[run]?.name) },
    { name: "trial", type: "whole", data: new Int32Array(step.length).fill(trial) },
    { name: "phase", type: "text", data: Array(step.length).fill(phases[phase]?.name) },
    { name: "phase_index", type: "whole", data: new Int32Array(step.length).fill(phase) },
    { name: "step", type: "whole", data: step },
    { name: "time_ms", type: "real", data: Float64Array.from(step, (at) => at * parameters.dt_ms) },
    ...neuronColumns(graph, neuron),
  ];
}

/** `totals` has the spikes of all trials, by run, phase and neuron. A neuron has no row for a phase without a spike. */
export function ratesTable(experiment: Experiment, totals: readonly Map<number, number>[][]): TableColumn[] {
  const { graph, runs, phases, trials, parameters } = experiment;
  const rows = totals.flatMap((byPhase, run) =>
    byPhase.flatMap((own, phase) =>
      [...own].sort(([a], [b]) => a - b).map(([neuron, spikes]) => ({ run, phase, neuron, spikes })),
    ),
  );
  const seconds = phases.map(({ steps }) => trials * ((steps * parameters.dt_ms) / 1000));
  return [
    { name: "run", type: "text", data: rows.map(({ run }) => runs[run]?.name) },
    { name: "phase", type: "text", data: rows.map(({ phase }) => phases[phase]?.name) },
    { name: "phase_index", type: "whole", data: Int32Array.from(rows, ({ phase }) => phase) },
    ...neuronColumns(
      graph,
      Int32Array.from(rows, ({ neuron }) => neuron),
    ),
    ...(["name", "type", "role"] as const).map(
      (name): TableColumn => ({ name, type: "text", data: rows.map(({ neuron }) => labelAt(graph, name, neuron)) }),
    ),
    {
      name: "rate_hz",
      type: "real",
      data: Float64Array.from(rows, ({ spikes, phase }) => spikes / (seconds[phase] as number)),
    },
  ];
}

/** A table without rows may lack any column. */
export type Columns = Record<string, unknown[] | undefined>;

/** Reads all the columns, or those named. */
export async function readColumns(path: string, names?: string[]): Promise<Columns> {
  const columns: Columns = {};
  try {
    await parquetRead({
      file: new Uint8Array(readFileSync(path)).buffer,
      ...(names && { columns: names }),
      onChunk({ columnName, columnData, rowStart }) {
        const column = columns[columnName] ?? [];
        columns[columnName] = column;
        for (let row = 0; row < columnData.length; row++) column[rowStart + row] = columnData[row];
      },
    });
  } catch (cause) {
    throw damagedFile(path, cause);
  }
  return columns;
}

export const spikesIn = ({ step = [], neuron = [] }: Columns): Spikes => ({
  step: Int32Array.from(step as number[]),
  neuron: Int32Array.from(neuron as number[]),
});

export const readSpikes = async (path: string) => spikesIn(await readColumns(path, ["step", "neuron"]));

/** The name of the first of the expected columns that a file has otherwise. */
export const oddColumn = (found: Columns, expected: readonly Pick<TableColumn, "name" | "data">[]) =>
  expected.find(({ name, data }) => {
    const own = found[name] ?? [];
    return own.length !== data.length || own.some((value, row) => value !== data[row]);
  })?.name;
