// Spikes and rates, in Parquet.

import { readFileSync } from "node:fs";
import { parquetReadObjects } from "hyparquet";
import { parquetWriteBuffer } from "hyparquet-writer";
import { schemaOf, type TableColumn } from "../../sweep/bundle/table.js";
import { type Graph, labelAt } from "../graph.js";
import type { Spikes } from "../network.js";
import type { Experiment } from "./experiment.js";

const encode = (table: TableColumn[]) =>
  new Uint8Array(
    parquetWriteBuffer({
      schema: schemaOf(table),
      columnData: table.map(({ name, data }) => ({ name, data })),
      statistics: false,
    }),
  );

const neuronColumns = ({ ids }: Graph, neurons: Int32Array): TableColumn[] => [
  { name: "neuron", type: "whole", data: neurons },
  { name: "id", type: "id", data: Array.from(neurons, (neuron) => ids[neuron]) },
];

export const encodeSpikes = ({ graph, parameters }: Experiment, run: string, trial: number, { step, neuron }: Spikes) =>
  encode([
    { name: "run", type: "text", data: Array(step.length).fill(run) },
    { name: "trial", type: "whole", data: new Int32Array(step.length).fill(trial) },
    { name: "step", type: "whole", data: step },
    { name: "time_ms", type: "real", data: Float64Array.from(step, (at) => at * parameters.dt_ms) },
    ...neuronColumns(graph, neuron),
  ]);

/** `totals` has each run's spikes by neuron, over all trials. A neuron that never spiked has no row. */
export function encodeRates(
  { graph, runs }: Experiment,
  totals: readonly Map<number, number>[],
  seconds: number,
): Uint8Array {
  const rows = totals.flatMap((own, run) =>
    [...own].sort(([a], [b]) => a - b).map(([neuron, spikes]) => ({ run, neuron, spikes })),
  );
  return encode([
    { name: "run", type: "text", data: rows.map(({ run }) => runs[run]?.name) },
    ...neuronColumns(
      graph,
      Int32Array.from(rows, ({ neuron }) => neuron),
    ),
    ...(["name", "type", "role"] as const).map(
      (name): TableColumn => ({ name, type: "text", data: rows.map(({ neuron }) => labelAt(graph, name, neuron)) }),
    ),
    { name: "rate_hz", type: "real", data: Float64Array.from(rows, ({ spikes }) => spikes / seconds) },
  ]);
}

export const readSpikes = (path: string, most: number) =>
  parquetReadObjects({
    file: new Uint8Array(readFileSync(path)).buffer,
    columns: ["time_ms", "neuron"],
    rowEnd: most,
  }) as Promise<{ time_ms: number; neuron: number }[]>;
