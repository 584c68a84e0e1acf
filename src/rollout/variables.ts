// What a scenario's expressions can read at each step of an episode.

import { VALENCES } from "../brain/architecture.js";
import { architectureOf, designSchema, VARIANTS } from "../brain/design.js";
import type { Diagnostics } from "../brain/diagnostics.js";
import type { SlotHandle } from "../engine/arena.js";
import type { Group } from "../engine/field-types.js";
import { GROUPS } from "../engine/fields.js";
import { Cell, Slot, Terrain, View } from "../engine/generated/layout.js";
import type { Field } from "../engine/heap.js";
import { ConfigError, didYouMean, quote } from "../errors.js";
import { registry } from "../registry/index.js";
import { NUMBER, oneOf, TRUTH, type Type, type Value } from "./expression.js";

/** One slot, after a step or its reset. */
export interface Moment {
  slot: SlotHandle;
  row: Float32Array;
  diagnostics(): Diagnostics | undefined;
}

/** A variable is a series of values, one for each moment, read some way back from the step in question. */
export interface Variable {
  series: string;
  type: Type;
  read(moment: Moment): Value;
  at(step: number, delay: number): number;
}

/** By terrain. */
const IS_SHELTER = Object.keys(Terrain).map((name) => ["entrance", "inside", "deep"].includes(name));

const own =
  (field: Field) =>
  ({ slot }: Moment) =>
    slot.heap.read(slot.address, field);
const through =
  (pointer: Field, field: Field) =>
  ({ slot: { heap, address } }: Moment) =>
    heap.read(heap.read(address, pointer), field);
const isFilled =
  (group: Group) =>
  ({ slot }: Moment) =>
    group.count(slot) > 0;
const [terrainOf, tickOf, nightOf, sightOf] = [
  through(Slot.cell, Cell.terrain),
  own(Slot.tick),
  own(Slot.night),
  through(Slot.predatorView, View.visibleSignal),
];

const scalars = Object.entries(GROUPS.spider.fields).filter(
  ([name, { kind }]) => kind.width === 1 && name !== "scan_age",
);

const typeOf = ({ names }: { names?: readonly string[] }) =>
  !names ? NUMBER : names.includes("true") ? TRUTH : oneOf(names);
const { mode } = GROUPS.predators.fields;

const STATE: Record<string, [Type, Variable["read"]]> = {
  ...Object.fromEntries(
    scalars.map(([name, field]) => [
      name,
      [typeOf(field.kind), field.raw ? own(field.raw) : ({ slot }: Moment) => field.get(slot, slot.address) as Value],
    ]),
  ),
  x: [NUMBER, through(Slot.cell, Cell.x)],
  y: [NUMBER, through(Slot.cell, Cell.y)],
  sheltered: [TRUTH, (moment) => IS_SHELTER[terrainOf(moment)] as boolean],
  night: [TRUTH, (moment) => nightOf(moment) === 1],
  day_number: [
    NUMBER,
    (moment) =>
      Math.floor(tickOf(moment) / (moment.slot.world.config.day_length + moment.slot.world.config.night_length)),
  ],
  score: [NUMBER, ({ slot }) => slot.kernel.scoreOf(slot.address)],
  food_distance: [NUMBER, own(Slot.foodDistance)],
  predator_distance: [NUMBER, own(Slot.predatorDistance)],
  predator_in_view: [TRUTH, (moment) => sightOf(moment) > 0],
  predator_mode: [
    typeOf(mode.kind),
    ({ slot }) => (GROUPS.predators.count(slot) > 0 ? mode.get(slot, GROUPS.predators.record(slot, 0)) : "PATROL"),
  ],
  remembers_predator: [TRUTH, isFilled(GROUPS.predator_memory)],
  traces_predator: [TRUTH, isFilled(GROUPS.predator_trace)],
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
    Object.entries(STATE).map(([name, [type, read]]) => entry(prefix + name, { series: name, type, read, at })),
  ),
  ...Object.entries({ "observed.": now, "input.": before }).flatMap(([prefix, at]) =>
    SIGNALS.map(([name, read]) => entry(prefix + name, { series: `signal ${name}`, type: NUMBER, read, at })),
  ),
]);

export const VARIABLE_NAMES = [
  ...FIXED.keys(),
  "brain.valence",
  "brain.dominant",
  "brain.gate.PROPOSER",
  "brain.share.PROPOSER",
];

/** By the proposer's own logits, before its gate. */
function probabilityOf({ gate, gated_logits }: Diagnostics["proposers"][string], action: number): number {
  const weights = gated_logits.map((logit) => Math.exp(logit / gate));
  return (weights[action] as number) / weights.reduce((sum, weight) => sum + weight);
}

let proposerNames: string[] | undefined;

/** Those of every brain that can be trained, and the one of a network that was exported from Python. */
function allProposers(): string[] {
  const namesIn = (design: unknown) => architectureOf(designSchema.parse(design)).proposers.map(({ name }) => name);
  proposerNames ??= [...new Set([...Object.values(VARIANTS).flatMap(namesIn), "network"])];
  return proposerNames;
}

/** Anything about a proposer that the policy lacks is NaN, which fails every comparison. */
export function findVariable(name: string): Variable | undefined {
  if (name === "brain.valence" || name === "brain.dominant") {
    const key = name === "brain.valence" ? "valence" : "dominant";
    const type = oneOf([...(key === "valence" ? VALENCES : allProposers()), "none"]);
    return { series: key, type, read: (moment) => moment.diagnostics()?.[key] ?? "none", at: now };
  }
  const [, quantity, proposer = "", actionName] = /^brain\.(gate|share|chance)\.(\w+)(?:\.(\w+))?$/.exec(name) ?? [];
  const action = (registry.actions as readonly string[]).indexOf(actionName ?? "");
  if (!quantity || (quantity === "chance" ? action < 0 : actionName)) return FIXED.get(name);
  if (!allProposers().includes(proposer))
    throw new ConfigError([], `expected a proposer, got ${quote(proposer)}; ${didYouMean(proposer, allProposers())}`);
  const read = (moment: Moment) => {
    const found = moment.diagnostics()?.proposers[proposer];
    return (
      (found && (quantity === "chance" ? probabilityOf(found, action) : found[quantity as "gate" | "share"])) ??
      Number.NaN
    );
  };
  return { series: name, type: NUMBER, read, at: now };
}
