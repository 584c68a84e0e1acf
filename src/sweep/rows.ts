// Episodes' results, as columns.

import { keysOf } from "../config/parsing.js";
import { Outcome } from "../engine/generated/layout.js";

export const COLUMNS = {
  seed: Uint32Array,
  episode: Uint32Array,
  return: Float64Array,
  ticks: Int32Array,
  outcome: Int32Array,
  meals: Int32Array,
  bites: Int32Array,
  sightings: Int32Array,
  escapes: Int32Array,
  sleep_ticks: Int32Array,
  night_ticks: Int32Array,
  sheltered_night_ticks: Int32Array,
};

export type ColumnName = keyof typeof COLUMNS;
export const COLUMN_NAMES = keysOf(COLUMNS);

export type Columns = Record<ColumnName, Uint32Array | Int32Array | Float64Array>;

/** The same episodes under each condition in turn: all of the first condition's, then all of the second's. */
export type Rows = Columns & {
  /** The seed of the map drawn from a pool, or NaN. It follows from the episode, and so is no part of a digest. */
  map: Float64Array;
};

export const mapColumns = (make: (name: ColumnName) => Rows[ColumnName]): Columns =>
  Object.fromEntries(COLUMN_NAMES.map((name) => [name, make(name)])) as Columns;

export const newRows = (count: number): Rows => ({
  ...mapColumns((name) => new COLUMNS[name](count)),
  map: new Float64Array(count),
});

export const OUTCOMES = keysOf(Outcome);
export const CAUSES_OF_DEATH = ["predator", "starvation", "exhaustion", "sleep_debt"] as const;

export const survivalOf = (rows: Rows) =>
  new Float64Array(rows.outcome).map((outcome) => Number(outcome === Outcome.survived));

/** NaN for an episode that ended before its first night. */
export const nightShelterShareOf = (rows: Rows) =>
  new Float64Array(rows.sheltered_night_ticks).map((ticks, row) => ticks / (rows.night_ticks[row] as number));

/** Joins the rows of consecutive spans, keeping each condition's together. */
export function joinRows(pieces: readonly Rows[], conditions: number): Rows {
  if (pieces.length === 1 && pieces[0]) return pieces[0];
  const joined = newRows(pieces.reduce((count, { seed }) => count + seed.length, 0));
  let at = 0;
  for (let condition = 0; condition < conditions; condition++) {
    for (const piece of pieces) {
      const count = piece.seed.length / conditions;
      for (const name of [...COLUMN_NAMES, "map" as const])
        joined[name].set(piece[name].subarray(condition * count, (condition + 1) * count), at);
      at += count;
    }
  }
  return joined;
}
