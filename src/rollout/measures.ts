// The built-in measures of an episode, each declared once. Rows, files, summaries and reports all follow from this.

import type { World } from "../config/world.js";
import { Outcome, Slot } from "../engine/generated/layout.js";
import type { Field } from "../engine/heap.js";
import { COUNT, type Scale, SHARE } from "../stats/scale.js";
import type { MeasureConfig } from "./measure-schema.js";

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
  /** Only in a sweep that has a goal. */
  score: { title: "Score", field: Slot.score, scale: { range: SHARE }, digits: 3 },
} satisfies Record<string, Measure>;

type Having<Key> = {
  [Name in keyof typeof MEASURES]: (typeof MEASURES)[Name] extends Key ? Name : never;
}[keyof typeof MEASURES];

export type Metric = Having<{ title: string }>;
export type StoredMeasure = Having<{ field: Field }>;

export const STORED_MEASURES = Object.keys(MEASURES).filter(
  (name) => "field" in MEASURES[name as Metric],
) as StoredMeasure[];

const KINDS = {
  number: {},
  count: { range: COUNT },
  share: { range: SHARE },
  truth: { range: SHARE, binary: true },
} satisfies Record<string, Scale>;

export type MeasureKind = keyof typeof KINDS;

/** What one sweep measures. A bundle stores this, so it opens whatever is built in later. */
export interface PlanMeasures {
  built_in: string[];
  own: { name: string; kind: MeasureKind }[];
  /** Of its own, and of all that they name. */
  definitions: Record<string, MeasureConfig>;
}

export const USUAL_MEASURES: PlanMeasures = {
  built_in: Object.keys(MEASURES).filter((name) => name !== "score"),
  own: [],
  definitions: {},
};

export const usualMeasuresIn = (conditions: readonly { world: World }[]): PlanMeasures =>
  conditions.some(({ world }) => world.goal) ? { ...USUAL_MEASURES, built_in: Object.keys(MEASURES) } : USUAL_MEASURES;

export function measureOf(name: string, { own }: Pick<PlanMeasures, "own"> = USUAL_MEASURES): Measure {
  const kind = own.find((measure) => measure.name === name)?.kind;
  if (kind) return { title: name.replaceAll("_", " "), scale: KINDS[kind] };
  return Object.hasOwn(MEASURES, name) ? MEASURES[name as Metric] : {};
}

/** Those that are summarised. */
export const metricsOf = ({ built_in, own }: PlanMeasures) => [
  ...built_in.filter((name) => measureOf(name).title),
  ...own.map(({ name }) => name),
];
