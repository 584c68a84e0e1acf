// Spikes and rates, in Parquet.

import { readFileSync } from "node:fs";
import { parquetRead } from "hyparquet";
import { parquetWriteBuffer } from "hyparquet-writer";
import { type Graph, labelAt } from "../../spiking/graph.js";
import type { Spikes } from "../../spiking/spikes.js";
import { damagedFile } from "../../store/files.js";
import { schemaOf, type TableColumn } from "../../store/parquet.js";
import { nearlyEqual } from "../../store/verification.js";
import type { Experiment } from "./experiment.js";
import type { TrialPlace } from "./layout.js";
import type { TypeRate } from "./result.js";
import type { ExperimentRun } from "./runs.js";
import type { Summariser } from "./summary.js";
import type { Voltages } from "./trace.js";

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
    // A grid may make a circuit larger. Its ids are its indices.
    data: Array.from(neurons, (neuron) => ids[neuron] ?? BigInt(neuron)),
  },
];

const phasesIn = (runs: readonly ExperimentRun[]) =>
  runs.flatMap(({ name, phases }, run) =>
    phases.map((own, phase) => ({ run, phase, runName: name, phaseName: own.name })),
  );

const placeColumns = (rows: readonly Omit<ReturnType<typeof phasesIn>[number], "run">[]): TableColumn[] => [
  { name: "run", type: "text", data: rows.map(({ runName }) => runName) },
  { name: "phase", type: "text", data: rows.map(({ phaseName }) => phaseName) },
  { name: "phase_index", type: "whole", data: Int32Array.from(rows, ({ phase }) => phase) },
];

/** The spikes all lie in one phase. */
export function spikesTable(
  experiment: Experiment,
  { run, trial }: TrialPlace,
  { step, neuron }: Spikes,
): TableColumn[] {
  const { runs } = experiment;
  const {
    model: { graph, parameters },
    phases,
  } = runs[run] as ExperimentRun;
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
export function ratesTable(
  { graph, runs, trials }: Experiment,
  totals: readonly Map<number, number>[][],
): TableColumn[] {
  const rows = phasesIn(runs).flatMap(({ run, phase, ...place }) => {
    const { model, phases } = runs[run] as ExperimentRun;
    const seconds = trials * (((phases[phase]?.steps ?? 0) * model.parameters.dt_ms) / 1000);
    const own = [...(totals[run]?.[phase] ?? [])].sort(([a], [b]) => a - b);
    return own.map(([neuron, spikes]) => ({ ...place, phase, graph: model.graph, neuron, rate_hz: spikes / seconds }));
  });
  return [
    ...placeColumns(rows),
    ...neuronColumns(
      graph,
      Int32Array.from(rows, ({ neuron }) => neuron),
    ),
    ...(["name", "type", "role"] as const).map(
      (name): TableColumn => ({ name, type: "text", data: rows.map((row) => labelAt(row.graph, name, row.neuron)) }),
    ),
    { name: "rate_hz", type: "real", data: Float64Array.from(rows, ({ rate_hz }) => rate_hz) },
  ];
}

/** A type has no row for a phase without a spike. */
export function typesTable({ runs }: Experiment, summariser: Summariser): TableColumn[] {
  const rows = phasesIn(runs).flatMap((place) =>
    summariser.typesOf(place.run, [place.phase]).map((own) => ({ ...place, ...own })),
  );
  const column = (name: keyof TypeRate, type: TableColumn["type"], optional = false): TableColumn => ({
    name,
    type,
    optional,
    data: rows.map((row) => row[name]),
  });
  return [
    ...placeColumns(rows),
    column("type", "text"),
    column("neurons", "whole"),
    column("active_neurons", "whole"),
    column("rate_hz", "real"),
    column("low", "real", true),
    column("high", "real", true),
  ];
}

/** `traces` are by run. */
export function tracesTable({ graph, runs }: Experiment, traces: readonly Voltages[]): TableColumn[] {
  const column = <T>(of: (run: ExperimentRun, neuron: number, step: number) => T) =>
    traces.flatMap(({ neuron, step }, run) =>
      neuron.flatMap((own) => step.map((at) => of(runs[run] as ExperimentRun, own, at))),
    );
  return [
    { name: "run", type: "text", data: column(({ name }) => name) },
    { name: "step", type: "whole", data: Int32Array.from(column((_, __, step) => step)) },
    {
      name: "time_ms",
      type: "real",
      data: Float64Array.from(column(({ model }, _, step) => step * model.parameters.dt_ms)),
    },
    ...neuronColumns(graph, Int32Array.from(column((_, neuron) => neuron))),
    { name: "v_mv", type: "real", data: Float64Array.from(traces.flatMap(({ v_mv }) => v_mv.flat())) },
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
    return (
      own.length !== data.length || own.some((value, row) => value !== data[row] && !nearlyEqual(value, data[row]))
    );
  })?.name;
