// The per-episode table that users read, in Parquet and in CSV.

import { parquetMetadata, parquetRead } from "hyparquet";
import { parquetWriteBuffer } from "hyparquet-writer";
import { Outcome } from "../../engine/generated/layout.js";
import { measureOf, type PlanMeasures } from "../../rollout/measures.js";
import { type ColumnName, columnsOf, newRows, OUTCOMES, type Rows, valuesOf } from "../../rollout/rows.js";
import { orNull } from "../../stats/estimate.js";
import { toCsv } from "../../store/csv.js";
import { requireSameColumns, schemaOf, type TableColumn } from "../../store/parquet.js";
import { digestOf, formatDigest } from "../digest.js";
import { columnOf, VARIANT } from "../plan/axes.js";
import type { Condition, Plan } from "../plan/plan.js";
import { hasPools } from "../units.js";

/** Those that have columns of their own kind. */
const FIRST_MEASURES = ["survival", "return", "ticks", "outcome"];

const DIGEST_KEY = "salticid.digest";

function mapRows<T>(values: ArrayLike<number>, convert: (value: number) => T): T[] {
  const converted = new Array<T>(values.length);
  for (let row = 0; row < values.length; row++) converted[row] = convert(values[row] as number);
  return converted;
}

/** Format 1 had no column of maps. */
export function tableOf(rows: Rows, plan: Plan, hasMaps = true): TableColumn[] {
  const episodes = rows.seed.length / plan.conditions.length;
  const perCondition = (read: (condition: Condition) => unknown) => {
    const values = new Array(rows.seed.length);
    for (const [index, condition] of plan.conditions.entries())
      values.fill(read(condition), index * episodes, (index + 1) * episodes);
    return values;
  };
  const axes = plan.axes.flatMap(({ key, labels }, axis): TableColumn | [] => {
    if (key === VARIANT && plan.axes.length === 1) return [];
    const numeric = labels.every((label) => typeof label === "number");
    const type = labels.every((label) => label === (Number(label) | 0)) ? "whole" : numeric ? "real" : "text";

    return {
      name: columnOf(key),
      type,
      data: perCondition(({ labels }) => (numeric ? labels[axis] : String(labels[axis]))),
    };
  });
  const sampled = Object.keys(plan.conditions[0]?.sampled ?? {}).map((key): TableColumn => {
    const isWhole = plan.conditions.every(({ sampled: own }) => own?.[key] === (Number(own?.[key]) | 0));
    return { name: columnOf(key), type: isWhole ? "whole" : "real", data: perCondition((own) => own.sampled?.[key]) };
  });
  const later = [...plan.measures.built_in, ...Object.keys(rows.own)].filter((name) => !FIRST_MEASURES.includes(name));
  const measured = later.map((name): TableColumn => {
    const stored = measureOf(name).field && rows[name as ColumnName];
    if (stored) return { name, type: stored instanceof Float64Array ? "real" : "whole", data: stored };
    return { name, type: "real", optional: true, data: mapRows(valuesOf(rows, name), orNull) };
  });
  return [
    { name: "condition", type: "text", data: perCondition(({ name }) => name) },
    ...axes,
    ...sampled,
    // The writer cannot take values past 2³¹ from a typed array.
    { name: "seed", type: "unsigned", data: mapRows(rows.seed, Number) },
    { name: "episode", type: "unsigned", data: mapRows(rows.episode, Number) },
    ...(hasMaps && hasPools(plan)
      ? [{ name: "map_seed", type: "unsigned" as const, optional: true, data: mapRows(rows.map, orNull) }]
      : []),
    { name: "return", type: "real", data: rows.return },
    { name: "ticks", type: "whole", data: rows.ticks },
    { name: "survived", type: "flag", data: mapRows(rows.outcome, (outcome) => outcome === Outcome.survived) },
    {
      name: "cause_of_death",
      type: "text",
      optional: true,
      data: mapRows(rows.outcome, (outcome) => (outcome === Outcome.survived ? null : OUTCOMES[outcome])),
    },
    ...measured,
  ];
}

export function encodeParquet(rows: Rows, plan: Plan): Uint8Array {
  const table = tableOf(rows, plan);
  const buffer = parquetWriteBuffer({
    schema: schemaOf(table),
    columnData: table.map(({ name, data }) => ({ name, data, statistics: name === "seed" })),
    rowGroupSize: rows.seed.length,
    kvMetadata: [{ key: DIGEST_KEY, value: formatDigest(digestOf(rows, plan)) }],
  });
  return new Uint8Array(buffer);
}

const toArrayBuffer = (bytes: Uint8Array) => new Uint8Array(bytes).buffer;

/** Reads just the columns named, and leaves the others zero. */
export async function decodeColumns(
  bytes: Uint8Array,
  count: number,
  names: readonly string[],
  measures?: PlanMeasures,
): Promise<Rows> {
  const file = toArrayBuffer(bytes);
  const metadata = parquetMetadata(file);
  if (Number(metadata.num_rows) !== count) throw new Error(`it has ${metadata.num_rows} rows, expected ${count}`);
  const rows = newRows(count, measures);
  await parquetRead({
    file,
    metadata,
    columns: names.map((name) => (name === "outcome" ? "cause_of_death" : name)),
    onChunk: ({ columnName, columnData, rowStart }) => {
      if (Object.hasOwn(rows.own, columnName))
        return rows.own[columnName]?.set(
          Float64Array.from(columnData, (value) => value ?? Number.NaN),
          rowStart,
        );
      if (columnName !== "cause_of_death")
        return rows[columnName as ColumnName].set(columnData as ArrayLike<number>, rowStart);
      for (const [row, cause] of columnData.entries())
        rows.outcome[rowStart + row] = OUTCOMES.indexOf(cause ?? "survived");
    },
  });
  return rows;
}

/** Throws unless the rows are the ones that were written. */
export async function decodeParquet(bytes: Uint8Array, count: number, plan: Plan): Promise<Rows> {
  const rows = await decodeColumns(
    bytes,
    count,
    [...columnsOf(newRows(0, plan.measures), plan.measures).keys()],
    plan.measures,
  );
  const written = parquetMetadata(toArrayBuffer(bytes)).key_value_metadata?.find(
    ({ key }) => key === DIGEST_KEY,
  )?.value;
  if (written !== formatDigest(digestOf(rows, plan))) throw new Error("its rows do not match their digest");
  return rows;
}

/** Throws unless the columns that follow from the rows, such as the conditions' names, do. */
export async function auditParquet(bytes: Uint8Array, rows: Rows, plan: Plan, hasMaps: boolean): Promise<void> {
  const derived = tableOf(rows, plan, hasMaps).filter(({ name }) => !columnsOf(rows, plan.measures).has(name));
  await requireSameColumns(toArrayBuffer(bytes), derived);
}

export function encodeCsv(rows: Rows, plan: Plan, header: boolean, hasMaps = true): string {
  const table = tableOf(rows, plan, hasMaps);
  const records = Array.from(rows.seed, (_, row) => table.map(({ data }) => data[row]));
  return toCsv(header ? [table.map(({ name }) => name), ...records] : records);
}
