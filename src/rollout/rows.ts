// Episodes' results, as columns.

import { keysOf } from "../config/parsing.js";
import { Outcome } from "../engine/generated/layout.js";
import { measureOf, type PlanMeasures, STORED_MEASURES } from "./measures.js";

export const COLUMN_NAMES = ["seed", "episode", ...STORED_MEASURES] as const;
export type ColumnName = (typeof COLUMN_NAMES)[number];

export function typeOfColumn(name: ColumnName) {
  const type = measureOf(name).field?.type;
  return type === undefined ? Uint32Array : type === "f64" ? Float64Array : Int32Array;
}

export type Episodes = Pick<Columns, "seed" | "episode">;
export type Columns = Record<ColumnName, Uint32Array | Int32Array | Float64Array>;

/** The same episodes under each condition in turn: all of the first condition's, then all of the second's. */
export type Rows = Columns & {
  /** The seed of the map drawn from a pool, or NaN. It follows from the episode, and so is no part of a digest. */
  map: Float64Array;
  /** The plan's own measures. NaN marks an episode that has no value. */
  own: Record<string, Float64Array>;
};

export const mapColumns = (make: (name: ColumnName) => Rows[ColumnName]): Columns =>
  Object.fromEntries(COLUMN_NAMES.map((name) => [name, make(name)])) as Columns;

export const newRows = (count: number, { own }: Pick<PlanMeasures, "own"> = { own: [] }): Rows => ({
  ...mapColumns((name) => new (typeOfColumn(name))(count)),
  map: new Float64Array(count),
  own: Object.fromEntries(own.map(({ name }) => [name, new Float64Array(count)])),
});

/** What a bundle stores and a digest covers, in order. */
export const columnsOf = (rows: Rows, { built_in }: PlanMeasures) =>
  new Map<string, Columns[ColumnName]>([
    ...COLUMN_NAMES.filter((name) => !measureOf(name).field || built_in.includes(name)).map(
      (name) => [name, rows[name]] as const,
    ),
    ...Object.entries(rows.own),
  ]);

export const OUTCOMES = keysOf(Outcome);
export const CAUSES_OF_DEATH = ["predator", "starvation", "exhaustion", "sleep_debt"] as const;

/** NaN marks an episode that has no value. */
export function valuesOf(rows: Rows, metric: string): Float64Array {
  if (Object.hasOwn(rows.own, metric)) return rows.own[metric] as Float64Array;
  const { of } = measureOf(metric);
  if (!of) return new Float64Array(rows[metric as ColumnName]);
  const values = new Float64Array(rows.seed.length);
  let row = 0;
  for (const column = (name: string) => rows[name as ColumnName][row] as number; row < values.length; row++)
    values[row] = of(column);
  return values;
}

/** Joins the rows of consecutive spans, keeping each condition's together. */
export function joinRows(pieces: readonly Rows[], conditions: number): Rows {
  if (pieces.length === 1 && pieces[0]) return pieces[0];
  const joined = newRows(pieces.reduce((count, { seed }) => count + seed.length, 0));
  for (const name of Object.keys(pieces[0]?.own ?? {})) joined.own[name] = new Float64Array(joined.seed.length);
  const all = (rows: Rows) => [...COLUMN_NAMES.map((name) => rows[name]), rows.map, ...Object.values(rows.own)];
  let at = 0;
  for (let condition = 0; condition < conditions; condition++) {
    for (const piece of pieces) {
      const [count, columns] = [piece.seed.length / conditions, all(piece)];
      for (const [index, column] of all(joined).entries())
        column.set(columns[index]?.subarray(condition * count, (condition + 1) * count) ?? [], at);
      at += count;
    }
  }
  return joined;
}
