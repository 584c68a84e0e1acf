// The built-in measures of an episode, each declared once. Rows, files, summaries and reports all follow from this.

import { Outcome, Slot } from "../engine/generated/layout.js";
import type { Field } from "../engine/heap.js";
import { COUNT, type Scale, SHARE } from "../stats/estimate.js";

export interface Measure {
  /** The kernel copies this field of the slot into a column when an episode ends. */
  field?: Field;
  /** Or else it follows from other columns. NaN marks an episode that has none. */
  of?(column: (name: string) => number): number;
  /** Without a title it is only a column, and is not summarised. */
  title?: string;
  scale?: Scale;
  /** After the point; 2 by default. */
  digits?: number;
}

const count = (title: string, field: Field, digits = 2) => ({ title, field, scale: { range: COUNT }, digits });

/** A digest covers the columns in this order. */
export const MEASURES = {
  survival: {
    title: "Survival",
    of: (column) => Number(column("outcome") === Outcome.survived),
    scale: { range: SHARE, binary: true },
  },
  return: { title: "Return", field: Slot.episodeReturn },
  ticks: count("Ticks lived", Slot.steps, 1),
  outcome: { field: Slot.outcome },
  meals: count("Meals", Slot.meals),
  bites: count("Bites", Slot.bites),
  sightings: count("Sightings", Slot.sightings),
  escapes: count("Escapes", Slot.escapes),
  sleep_ticks: count("Ticks asleep", Slot.sleepTicks, 1),
  night_ticks: { field: Slot.nightTicks },
  sheltered_night_ticks: { field: Slot.shelteredNightTicks },
  night_shelter_share: {
    title: "Night in shelter",
    of: (column) => column("sheltered_night_ticks") / column("night_ticks"),
    scale: { range: SHARE },
  },
} satisfies Record<string, Measure>;

type Having<Key> = {
  [Name in keyof typeof MEASURES]: (typeof MEASURES)[Name] extends Key ? Name : never;
}[keyof typeof MEASURES];

export type Metric = Having<{ title: string }>;
export type StoredMeasure = Having<{ field: Field }>;

export const measureOf = (name: string): Measure => (MEASURES as Record<string, Measure>)[name] ?? {};

const having = (key: keyof Measure) => Object.keys(MEASURES).filter((name) => measureOf(name)[key]);
export const METRICS = having("title") as Metric[];
export const STORED_MEASURES = having("field") as StoredMeasure[];
