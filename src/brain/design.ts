// The choices that tell one brain from another, and the named variants: one change each from A4.

import * as z from "zod";
import { extensionsBehind } from "../config/extensions.js";
import { resolveLesion } from "../config/lesions.js";
import { LIMITS } from "../config/limits.js";
import { choice, flag, keysOf, list, parse, real, section, text, whole } from "../config/parsing.js";
import { beneath, ConfigError } from "../errors.js";
import { CANDIDATES, type CandidateName } from "../registry/extensions.js";
import { registry } from "../registry/index.js";
import {
  ACTION_COUNT,
  type Architecture,
  architectureSchema,
  countWeights,
  GATES,
  type Layers,
  modulesOf,
  VALENCES,
} from "./architecture.js";

/** BIONG's hidden widths and reflexes, and its gates under threat, hunger, sleep and exploration. */
const PROPOSERS = {
  visual_cortex: { units: 32, reflex: "visual", reflex_strength: 0.35, gates: [0.58, 0.74, 0.48, 0.96] },
  sensory_cortex: { units: 28, reflex: "sensory", reflex_strength: 0.45, gates: [0.68, 0.7, 0.56, 0.92] },
  hunger_center: { units: 26, reflex: "hunger", reflex_strength: 0.85, gates: [0.18, 1, 0.24, 0.55] },
  sleep_center: { units: 24, reflex: "sleep", reflex_strength: 1, gates: [0.14, 0.34, 1, 0.55] },
  alert_center: { units: 28, reflex: "alert", reflex_strength: 1.15, gates: [1, 0.32, 0.3, 0.42] },
  perception_center: { units: 36, gates: [0.5, 0.5, 0.5, 0.7] },
  homeostasis_center: { units: 28, gates: [0.2, 1, 1, 0.6] },
  threat_center: { units: 28, gates: [1, 0.3, 0.3, 0.5] },
};

const gatesOf = (name: keyof typeof PROPOSERS) => PROPOSERS[name].gates;

/** As in BIONG, a candidate inherits the gates of its valence. */
const INHERITANCE: Record<CandidateName, object> = {
  olfactory_center: {
    gates: gatesOf("hunger_center"),
    other_gates: { gates: gatesOf("alert_center"), while: "predator_smell_strength", exceeds: "food_smell_strength" },
  },
  nociceptive_center: { gates: gatesOf("alert_center") },
  arousal_center: {
    gates: gatesOf("sleep_center"),
    other_gates: { gates: gatesOf("visual_cortex"), while: "arousal_level", exceeds: 0.5 },
  },
  metabolic_regulation_center: { gates: gatesOf("hunger_center") },
  thermoregulation_center: { gates: gatesOf("sleep_center") },
};

const CANDIDATE_UNITS = 24;

type ProposerName = keyof typeof PROPOSERS;

export const A4 = ["visual_cortex", "sensory_cortex", "hunger_center", "sleep_center", "alert_center"] as const;

const RUNGS: Record<string, readonly ProposerName[]> = {
  A2: ["perception_center", "homeostasis_center", "threat_center"],
  A3: ["visual_cortex", "sensory_cortex", "homeostasis_center", "threat_center"],
  A4,
};

const MONOLITH_UNITS = 230;
const PLAIN_UNITS = 64;
const STAGE_UNITS = 32;

const proposerNames = list(choice(keysOf(PROPOSERS)), 0, 8, "proposers").default([]);

export const DESIGN_KEYS = {
  rung: choice(["plain", "A0", "A1", "A2", "A3", "A4"])
    .default("A4")
    .describe("From one network to five proposers. `plain` reads the 75 signals, and A0 their interfaces"),
  hidden: list(whole(1, LIMITS.layerUnits), 1, 8, "widths")
    .optional()
    .describe("Of the rung `plain`; one layer of 64 by default"),
  reads: list(text(), 0, 64, "interfaces or signals")
    .optional()
    .describe("More inputs, such as `retina`. A modular brain gets one more proposer for them"),
  candidate: choice(keysOf(CANDIDATES)).nullable().default(null).describe("One more proposer, which makes A4 into A5"),
  drop: proposerNames.describe("Proposers to leave out"),
  recurrent: proposerNames.describe("Proposers that also read their own hidden units of the step before"),
  memory: choice(keysOf(GATES))
    .nullable()
    .default(null)
    .describe("`gru` or `lstm`, as the hidden layer of the `recurrent` proposers, or of all if none is named"),
  interfaces: section(Object.fromEntries(A4.map((name) => [name, whole(1, 4).optional()])))
    .default({})
    .describe("For any of A4's proposers, the level of its interface, from 1 to 4"),
  lesion: list(text(), 0, 200, "senses or signals").default([]).describe("Senses or signals that it never has"),
  capacity: real(0.05, 16).default(1).describe("Multiplies hidden widths; BIONG's presets are 0.6, 1, 1.5 and 2"),
  size_matched: flag().default(false).describe("Narrows a monolith to as many weights as A4 has"),
  arbitration: choice(["learned", "fixed", "constrained"])
    .default("learned")
    .describe("`fixed` uses the sums alone; `constrained` steers in obvious cases"),
  multipliers: z
    .tuple([real(0, 1), real(1, 100)])
    .default([0.5, 1.5])
    .describe("The range of the arbiter's say in a gate"),
  prior_strength: real(0, 10).default(1).describe("How firmly a new arbiter imitates the fixed sums"),
  prior_weight: real(0, 10).default(0.01).describe("How hard training pulls it back toward them"),
  dropout: real(0, 0.9).default(0.05).describe("In training, each proposer's chance of silence on a step"),
  reflex_scale: real(0, 10).default(1).describe("The reflexes' strength when training starts"),
  credit: choice(["broadcast", "local"])
    .default("broadcast")
    .describe("`local` reaches proposers only through the action center"),
};

export const designSchema = section(DESIGN_KEYS);

export type Design = z.output<typeof designSchema>;
export type DesignConfig = z.input<typeof designSchema>;

export const VARIANTS: Record<string, DesignConfig> = {
  modular_full: {},
  plain_network: { rung: "plain" },
  true_monolithic_policy: { rung: "A0" },
  monolithic_policy: { rung: "A1" },
  true_monolithic_matched: { rung: "A0", size_matched: true },
  monolithic_matched: { rung: "A1", size_matched: true },
  three_center_modular: { rung: "A2" },
  four_center_modular: { rung: "A3" },
  ...Object.fromEntries(A4.map((name) => [`drop_${name}`, { drop: [name] }])),
  ...Object.fromEntries(
    A4.flatMap((name) =>
      [1, 2, 3].map((level) => [`${name.split("_")[0]}_v${level}`, { interfaces: { [name]: level } }]),
    ),
  ),
  ...Object.fromEntries(keysOf(CANDIDATES).map((candidate) => [`with_${candidate}`, { candidate }])),
  no_privileged_inputs: { lesion: registry.audit.filter(({ privileged }) => privileged).map(({ name }) => name) },
  no_module_dropout: { dropout: 0 },
  no_module_reflexes: { reflex_scale: 0 },
  reflex_scale_0_25: { reflex_scale: 0.25 },
  reflex_scale_0_50: { reflex_scale: 0.5 },
  reflex_scale_0_75: { reflex_scale: 0.75 },
  modular_recurrent: { recurrent: ["hunger_center", "sleep_center", "alert_center"] },
  modular_recurrent_all: { recurrent: [...A4] },
  fixed_arbitration_baseline: { arbitration: "fixed" },
  weaker_prior_arbitration: { prior_strength: 0.5 },
  minimal_arbitration: { prior_strength: 0, multipliers: [0.1, 2] },
  learned_arbitration_no_regularization: { prior_weight: 0 },
  constrained_arbitration: { arbitration: "constrained" },
  local_credit_only: { credit: "local" },
};

export const isMonolith = ({ rung }: Design) => !(rung in RUNGS);

export const hiddenLayer = (units: number, cell: Design["memory"]): Layers[number] =>
  cell ? { kind: cell, units, activation: "linear" } : { units, activation: "tanh" };

const oneHiddenLayer = (units: number, outputs: number, cell: Design["memory"] = null): Layers => [
  hiddenLayer(Math.max(1, Math.round(units)), cell),
  { units: outputs, activation: "clipped" },
];

/** The interface that a proposer reads at a level, and its share of the full one's signals. */
function interfaceAt(name: string, level: number): { inputs: [string]; share: number } {
  const own = level === 4 ? name : `${name.split("_")[0]}_v${level}`;
  return { inputs: [own], share: registry.signalsOf([own]).length / registry.signalsOf([name]).length };
}

function modularProposers(design: Design): unknown[] {
  const own = RUNGS[design.rung] ?? [];
  const kept = own.filter((name) => !design.drop.includes(name));
  if (kept.length === 0) throw new ConfigError(["drop"], "expected at least one proposer to be left, got none");
  const isNamed = (name: string | null) => design.recurrent.some((named) => named === name);
  const cellOf = (name: string | null) => (design.recurrent.length === 0 || isNamed(name) ? design.memory : null);
  const proposers = kept.map((name): object => {
    const { units, ...inborn } = PROPOSERS[name];
    const { inputs, share } = interfaceAt(name, design.interfaces[name] ?? 4);
    const layers = oneHiddenLayer(Math.ceil(units * share) * design.capacity, ACTION_COUNT, cellOf(name));
    return { name, inputs, layers, recurrent: isNamed(name) && !design.memory, ...inborn };
  });
  const { candidate: name } = design;
  const layers = oneHiddenLayer(CANDIDATE_UNITS * design.capacity, ACTION_COUNT, cellOf(name));
  return [
    ...proposers,
    ...(name ? [{ name, inputs: [name], layers, ...INHERITANCE[name] }] : []),
    ...(design.reads?.length ? [{ name: "extension_center", inputs: design.reads, layers }] : []),
  ];
}

function assemble(design: Design, proposers: unknown[]): Architecture {
  const read = beneath(["reads"], () =>
    extensionsBehind([...(design.reads ?? []), ...(design.candidate ? [design.candidate] : [])]),
  );
  const lesion = beneath(["lesion"], () => resolveLesion(design.lesion, read));
  if (design.rung === "A0" || design.rung === "plain") return parse(architectureSchema, { proposers, lesion });
  const stage = (outputs: number) => oneHiddenLayer(STAGE_UNITS * design.capacity, outputs);
  // A monolith's gate is always 1.
  const multipliers = design.rung === "A1" ? [1, 1] : design.multipliers;
  const layers = design.arbitration === "fixed" ? null : stage(VALENCES.length + proposers.length);
  return parse(architectureSchema, {
    proposers,
    lesion,
    arbitration: { layers, multipliers, steers: design.arbitration === "constrained" },
    action_center: stage(ACTION_COUNT),
    motor_cortex: stage(ACTION_COUNT),
  });
}

export function architectureOf(design: Design): Architecture {
  const named = { drop: design.drop, recurrent: design.recurrent, interfaces: keysOf(design.interfaces) };
  for (const [key, names] of Object.entries(named)) {
    const absent = names.find((name) => !RUNGS[design.rung]?.includes(name as ProposerName));
    if (absent) throw new ConfigError([key], `expected proposers of rung ${design.rung}, got ${absent}`);
  }
  if (design.hidden && design.rung !== "plain")
    throw new ConfigError(["hidden"], `expected the rung plain beside it, got ${design.rung}`);
  if (!isMonolith(design)) return assemble(design, modularProposers(design));
  if (design.candidate) throw new ConfigError(["candidate"], `expected a modular rung beside it, got ${design.rung}`);

  const reads = design.reads ?? [];
  if (design.rung === "plain") {
    if (design.size_matched) throw new ConfigError(["size_matched"], "expected the rung A0 or A1 beside it, got plain");
    const hidden = (design.hidden ?? [PLAIN_UNITS]).map((units, index, all) =>
      hiddenLayer(Math.max(1, Math.round(units * design.capacity)), index === all.length - 1 ? design.memory : null),
    );
    const layers = [...hidden, { units: ACTION_COUNT, activation: "clipped" }];
    return assemble(design, [{ name: "monolith", inputs: ["base", ...reads], layers }]);
  }
  const withUnits = (units: number) =>
    assemble(design, [
      {
        name: "monolith",
        inputs: [...keysOf(PROPOSERS), ...reads],
        layers: oneHiddenLayer(units, ACTION_COUNT, design.memory),
      },
    ]);
  if (!design.size_matched) return withUnits(MONOLITH_UNITS * design.capacity);
  const sizeOf = (architecture: Architecture) => countWeights(modulesOf(architecture));
  const wanted = sizeOf(architectureOf({ ...design, rung: "A4" }));
  // A cell's weights grow with the square of its units, so this is the root of a parabola through three sizes.
  const [one = 0, two = 0, three = 0] = [1, 2, 3].map((units) => sizeOf(withUnits(units)));
  const bend = (three - 2 * two + one) / 2;
  const slope = two - one - bend;
  return withUnits(1 + (2 * (wanted - one)) / (slope + Math.sqrt(slope ** 2 + 4 * bend * (wanted - one))));
}
