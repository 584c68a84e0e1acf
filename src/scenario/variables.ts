// What a scenario's expressions can read at each step of an episode.

import type { Thought } from "../brain/thought.js";
import type { SlotHandle } from "../engine/arena.js";
import type { Group } from "../engine/field-types.js";
import { GROUPS } from "../engine/fields.js";
import { Cell, Slot, Terrain, View } from "../engine/generated/layout.js";
import type { Field } from "../engine/heap.js";
import { ConfigError } from "../errors.js";
import { registry } from "../registry/index.js";

export type Value = number | boolean | string;

/** One slot, after a step or its reset. */
export interface Moment {
  slot: SlotHandle;
  row: Float32Array;
  thought(): Thought | undefined;
}

/** A variable is a series of values, one for each moment, read some way back from the step in question. */
export interface Variable {
  series: string;
  read(moment: Moment): Value;
  at(step: number, delay: number): number;
}

const SHELTER: number[] = [Terrain.entrance, Terrain.inside, Terrain.deep];

const own =
  (field: Field) =>
  ({ heap, address }: SlotHandle) =>
    heap.read(address, field);
const through = (pointer: Field, field: Field) => (slot: SlotHandle) => slot.heap.read(own(pointer)(slot), field);
const isFilled = (group: Group) => (slot: SlotHandle) => group.count(slot) > 0;
const scalars = Object.entries(GROUPS.spider.fields).filter(
  ([name, { kind }]) => kind.width === 1 && name !== "scan_age",
);

const STATE: Record<string, (slot: SlotHandle) => Value> = {
  ...Object.fromEntries(
    scalars.map(([name, field]) => [name, (slot: SlotHandle) => field.get(slot, slot.address) as Value]),
  ),
  x: through(Slot.cell, Cell.x),
  y: through(Slot.cell, Cell.y),
  sheltered: (slot) => SHELTER.includes(through(Slot.cell, Cell.terrain)(slot)),
  night: (slot) => own(Slot.night)(slot) === 1,
  day_number: (slot) =>
    Math.floor(own(Slot.tick)(slot) / (slot.world.config.day_length + slot.world.config.night_length)),
  food_distance: own(Slot.foodDistance),
  predator_distance: own(Slot.predatorDistance),
  predator_in_view: (slot) => through(Slot.predatorView, View.visibleSignal)(slot) > 0,
  predator_mode: (slot) => GROUPS.predators.fields.mode.get(slot, GROUPS.predators.record(slot, 0)),
  remembers_predator: isFilled(GROUPS.predator_memory),
  traces_predator: isFilled(GROUPS.predator_trace),
};

type Reader = [name: string, read: Variable["read"]];

const SIGNALS = [
  ...registry.signals.map((name, column): Reader => [name, ({ row }) => row[column] as number]),
  ...registry.extensions.signals.map(
    ({ name, extension }, column): Reader => [
      name,
      ({ slot: { heap, kernel, world, address } }) => {
        if (!world.config.extensions[extension])
          throw new ConfigError(["world"], `expected extensions.${extension}, for ${name}`);
        return heap.read(kernel.innerOf(address) >>> 0, { offset: 4 * column, type: "f32" });
      },
    ],
  ),
];

const now = (step: number) => step;
const before = (step: number) => step - 1;
const STATE_TIMES = {
  "": now,
  "before.": before,
  "start.": () => 0,
  "observed.": (step: number, delay: number) => Math.max(0, step - delay),
};

const entry = (name: string, variable: Variable) => [name, variable] as const;

/** Where a signal has the name of a part of the state, `observed.` means the signal. */
const FIXED = new Map([
  ...Object.entries(STATE_TIMES).flatMap(([prefix, at]) =>
    Object.entries(STATE).map(([name, read]) =>
      entry(prefix + name, { series: name, read: ({ slot }) => read(slot), at }),
    ),
  ),
  ...Object.entries({ "observed.": now, "input.": before }).flatMap(([prefix, at]) =>
    SIGNALS.map(([name, read]) => entry(prefix + name, { series: `signal ${name}`, read, at })),
  ),
  ...(["valence", "dominant"] as const).map((name) =>
    entry(`brain.${name}`, { series: name, read: ({ thought }) => thought()?.[name] ?? "none", at: now }),
  ),
]);

export const VARIABLE_NAMES = [...FIXED.keys(), "brain.gate.PROPOSER", "brain.share.PROPOSER"];

/** By the proposer's own logits, before its gate. */
function chanceOf({ gate, gated_logits }: Thought["proposers"][string], action: number): number {
  const weights = gated_logits.map((logit) => Math.exp(logit / gate));
  return (weights[action] as number) / weights.reduce((sum, weight) => sum + weight);
}

/** Anything about a proposer that the policy lacks is NaN, which fails every comparison. */
export function findVariable(name: string): Variable | undefined {
  const [, quantity, proposer = "", actionName] = /^brain\.(gate|share|chance)\.(\w+)(?:\.(\w+))?$/.exec(name) ?? [];
  const action = (registry.actions as readonly string[]).indexOf(actionName ?? "");
  if (!quantity || (quantity === "chance" ? action < 0 : actionName)) return FIXED.get(name);
  const read = ({ thought }: Moment) => {
    const found = thought()?.proposers[proposer];
    return (
      (found && (quantity === "chance" ? chanceOf(found, action) : found[quantity as "gate" | "share"])) ?? Number.NaN
    );
  };
  return { series: name, read, at: now };
}
