// The extensions' state, by name. A slot whose world lacks one has none of its records.

import { LIMITS } from "../config/limits.js";
import { EXTENSIONS, type ExtensionName, INNER_SIGNALS, PRESSURES } from "../registry/extensions.js";
import type { SlotHandle } from "./arena.js";
import {
  count,
  flag,
  floats,
  type Group,
  type NamedField,
  named,
  pendingCount,
  plain,
  share,
  stepsOf,
  word,
} from "./field-types.js";
import { Candidates, Control, Drive, Previous, Retina, Salience, Slot } from "./generated/layout.js";
import type { Field } from "./heap.js";
import { type Kind, number, numbers } from "./kinds.js";

const has = ({ world }: SlotHandle, name: ExtensionName) => Number(world.config.extensions[name] !== undefined);
const hasAny = (slot: SlotHandle) => Number(EXTENSIONS.some((name) => has(slot, name)));
const single = (field: Field, min = 0, max = 1) => plain(field, number("f32", min, max));
const entry = (mode: number) => share({ offset: 8 * mode, type: "f64" });
const DRIVES = Object.keys(Drive).length;

/** The kernel looks a predator up by this. */
const predatorIndex: Kind<number> = {
  ...number("u8", 0, LIMITS.predators - 1),
  expected: "the position of one of the world's predators",
  allows: (index, { predators }) => index < predators.length,
};

export const INNER_GROUPS = {
  life: { fields: { episodes_lived: word(Slot.episodesLived) }, count: hasAny, record: ({ address }) => address },
  /** As last returned. */
  inner: {
    fields: { signals: floats({ offset: 0 }, INNER_SIGNALS.length, -1, 1) },
    count: hasAny,
    record: ({ kernel, address }) => kernel.innerOf(address) >>> 0,
  },
  previous_percept: {
    fields: {
      health: single(Previous.health),
      hunger: single(Previous.hunger),
      fatigue: single(Previous.fatigue),
      food_smell_strength: single(Previous.foodSmell),
      predator_smell_dx: single(Previous.predatorSmellX, -1),
      predator_smell_dy: single(Previous.predatorSmellY, -1),
      night: single(Previous.night),
      menace: single(Previous.menace),
    },
    count: hasAny,
    record: ({ kernel, address }) => kernel.previousOf(address) >>> 0,
  },
  /** One for each predator; those of one name share the first's. */
  aversions: {
    fields: { collision: entry(0), strike: entry(1) },
    count: (slot) => has(slot, "aversion") * slot.world.config.predators.length,
    record: ({ kernel, address }, index) => kernel.aversionsOf(address, index) >>> 0,
  },
  pending_saliences: {
    fields: {
      salience: single(Salience.salience),
      inherent: single(Salience.inherent),
      aversion: single(Salience.aversion),
      identity: plain(Salience.identity, predatorIndex),
      seen: flag(Salience.seen),
      identities_feared: count(Salience.feared, LIMITS.predators),
    },
    count: (slot) => has(slot, "aversion") * pendingCount(slot),
    record: (slot, index) =>
      slot.kernel.keptSalienceOf(slot.address, stepsOf(slot) + 1 - pendingCount(slot) + index) >>> 0,
  },
  control: {
    fields: {
      pressures: floats(Control.pressures, PRESSURES.length, 0, 1),
      baselines: floats(Control.baselines, PRESSURES.length, 0, 1),
      costs: floats(Control.costs, DRIVES, 0, 1),
      counts: floats(Control.counts, DRIVES, 0, 2 ** 24),
      values: floats(Control.values, DRIVES, 0, 1),
      recent_meals: single(Control.recentMeals, 0, 21),
      bout_start_level: single(Control.boutStartLevel, -1),
      bout_steps: count(Control.boutSteps, 4),
      drive: named(Control.drive, Drive),
    },
    count: (slot) => has(slot, "control"),
    record: ({ kernel, address }) => kernel.controlOf(address) >>> 0,
  },
  candidates: {
    fields: {
      damage_rate: single(Candidates.damageRate),
      day_night_transition: single(Candidates.transition),
      threat_induced_arousal: single(Candidates.threatArousal),
      activity_level: single(Candidates.activity),
      pain_x: single(Candidates.painX, -30, 30),
      pain_y: single(Candidates.painY, -30, 30),
      pain_age: count(Candidates.painAge, 31),
    },
    count: (slot) => has(slot, "a5"),
    record: ({ kernel, address }) => kernel.candidatesOf(address) >>> 0,
  },
} satisfies Record<string, Group>;

/** For each channel, 128 bits as four words. */
const retinaBits: NamedField<number[]> = {
  kind: numbers("u32", Retina.$bytes / 4, 0, LIMITS.seed),
  get: ({ heap }, record) => Array.from(heap.array(Uint32Array, Retina.$bytes / 4, record)),
  set: ({ heap }, record, words) => heap.array(Uint32Array, Retina.$bytes / 4, record).set(words),
};

export const RETINA_GROUPS = {
  /** As last returned. */
  retina: {
    fields: { bits: retinaBits },
    count: (slot) => has(slot, "retina"),
    record: ({ kernel, address }) => kernel.retinaOf(address) >>> 0,
  },
  pending_retinas: {
    fields: { bits: retinaBits },
    count: (slot) => has(slot, "retina") * pendingCount(slot),
    record: (slot, index) =>
      slot.kernel.keptRetinaOf(slot.address, stepsOf(slot) + 1 - pendingCount(slot) + index) >>> 0,
  },
} satisfies Record<string, Group>;

/** Snapshots of format 1 have none. */
export const INBOX_GROUPS = {
  inbox: { ...INNER_GROUPS.control, fields: { nudges: floats(Control.inbox, PRESSURES.length, -(2 ** 24), 2 ** 24) } },
} satisfies Record<string, Group>;

export const SPREAD_GROUPS = {
  /** For each predator, what spreads to it from the fears of kinds that its world lacks. */
  spread_aversions: {
    fields: { value: entry(0) },
    count: ({ world: { config } }) => (config.extensions.aversion?.generalise ? config.predators.length : 0),
    record: ({ kernel, address, world }, index) =>
      (kernel.aversionsOf(address, world.config.predators.length) >>> 0) + 8 * index,
  },
} satisfies Record<string, Group>;

export const HARMLESS_GROUPS = {
  /** The place of its name among the predators' different names. */
  harmless: {
    fields: { kind: count(Slot.harmlessKind, LIMITS.predators - 1) },
    count: ({ world }) => Number(world.config.harmless_kind ?? false),
    record: ({ address }) => address,
  },
} satisfies Record<string, Group>;
