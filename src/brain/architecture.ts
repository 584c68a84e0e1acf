// What a brain is made of. Every rung, variant and imported network is a value of this one type.

import * as z from "zod";
import { extensionsBehind } from "../config/extensions.js";
import { resolveLesion } from "../config/lesions.js";
import { LIMITS } from "../config/limits.js";
import { choice, flag, keysOf, list, real, section, text, whole } from "../config/parsing.js";
import { Activation, LayerKind, Reflex, Valence } from "../engine/generated/layout.js";
import { beneath, ConfigError } from "../errors.js";
import { registry } from "../registry/index.js";

export const VALENCES = keysOf(Valence);
export const ACTION_COUNT = registry.actions.length;

/** How many gates each kind of cell has. */
export const GATES = { gru: 3, lstm: 4 } as const;
export type Cell = keyof typeof GATES;
export const isCell = (kind: string | undefined): kind is Cell => kind !== undefined && kind in GATES;

const layers = list(
  section({
    /** Dense, if it is left out. */
    kind: choice(keysOf(LayerKind).filter((kind) => kind !== "dense")).optional(),
    units: whole(1, LIMITS.layerUnits),
    activation: choice(keysOf(Activation)).default("linear"),
    /** A layer norm's. */
    eps: real(1e-30, 1e6).optional(),
  }),
  1,
  LIMITS.layers,
  "layers",
);
const gates = list(real(0, 1), VALENCES.length, VALENCES.length, "gates");

export const architectureSchema = section({
  proposers: list(
    section({
      name: text().regex(/^[a-z]\w{0,63}$/),
      inputs: list(text(), 1, 1024, "interfaces or signals"),
      layers,
      recurrent: flag().default(false),
      reflex: choice(keysOf(Reflex)).default("none"),
      reflex_strength: real(0, 100).default(0),
      gates: gates.default(VALENCES.map(() => 1)),
      /** Gates that apply instead, while a signal exceeds another or a number. */
      other_gates: section({ gates, while: text(), exceeds: z.union([text(), real(-1, 1)]) }).optional(),
    }),
    1,
    16,
    "proposers",
  ),
  /** Without layers, the fixed sums decide. */
  arbitration: section({
    layers: layers.nullable(),
    multipliers: z.tuple([real(0, 100), real(0, 100)]),
    steers: flag(),
  })
    .nullable()
    .default(null),
  action_center: layers.nullable().default(null),
  motor_cortex: layers.nullable().default(null),
  /** Signals that are blanked before any part reads them. */
  lesion: list(text(), 0, 200, "signals").default([]),
});

export type Architecture = z.output<typeof architectureSchema>;
export type Layers = z.output<typeof layers>;

/** What each valence weighs: signals, and the cues of assembly/brain/brain.ts. The weights are BIONG's. */
const EVIDENCE = {
  threat: {
    predator_visible: 0.3,
    predator_certainty: 0.22,
    predator_motion_salience: 0.12,
    recent_contact: 0.14,
    recent_pain: 0.1,
    predator_smell_strength: 0.12,
  },
  hunger: {
    hunger: 0.38,
    on_food: 0.14,
    food_visible: 0.16,
    food_certainty: 0.1,
    food_smell_strength: 0.12,
    food_memory_freshness: 0.1,
  },
  sleep: {
    fatigue: 0.26,
    sleep_debt: 0.24,
    night: 0.14,
    on_shelter: 0.12,
    shelter_role_level: 0.12,
    shelter_recall: 0.12,
  },
  exploration: { calm: 0.46, safety: 0.18, day: 0.14, off_shelter: 0.1, anything_visible: 0.06, food_smell_pull: 0.06 },
};

export const EVIDENCE_ENTRIES = VALENCES.flatMap((valence) => Object.entries(EVIDENCE[valence]));

/** One of a brain's networks. */
export interface Module {
  name: string;
  inputCount: number;
  /** The first of its inputs, where those are signals. */
  signals?: readonly string[];
  layers: Layers;
}

export const contextOf = (stage: "action_center" | "motor_cortex") => registry.signalsOf([`${stage}_context`]);

/** In the order of their weights. */
export function modulesOf({ proposers, arbitration, action_center, motor_cortex }: Architecture): Module[] {
  const stage = (name: string, inputCount: number, layers?: Layers | null) =>
    layers ? { name, inputCount, layers } : [];
  return [
    ...proposers.map(({ name, inputs, layers, recurrent }) => ({
      name,
      signals: registry.signalsOf(inputs),
      inputCount: registry.signalsOf(inputs).length + (recurrent ? (layers[0]?.units ?? 0) : 0),
      layers,
    })),
    stage("arbiter", EVIDENCE_ENTRIES.length, arbitration?.layers),
    stage("action_center", ACTION_COUNT * proposers.length + contextOf("action_center").length, action_center),
    stage("motor_cortex", ACTION_COUNT + contextOf("motor_cortex").length, motor_cortex),
  ].flat();
}

/** Every interface and signal that its proposers name. */
export const namesReadBy = ({ proposers }: Architecture): string[] =>
  proposers.flatMap(({ inputs, other_gates: other }) =>
    [...inputs, other?.while ?? [], typeof other?.exceeds === "string" ? other.exceeds : []].flat(),
  );

export const extensionsOf = (architecture: Architecture) =>
  extensionsBehind([...namesReadBy(architecture), ...architecture.lesion]);

/** Whether a gradient goes back through time in any of them. */
export const hasCells = (modules: readonly Module[]) =>
  modules.some(({ layers }) => layers.some(({ kind }) => isCell(kind)));

/** A matrix's place among the weights: a row for each output, of a weight for each input and then the bias. */
export interface Block {
  /** Its layer's, such as "sleep_center.0". */
  name: string;
  module: string;
  kind: Layers[number]["kind"];
  /** PyTorch's, for the two matrices of a cell: on its inputs, and on its state. */
  suffix: "" | "_ih" | "_hh";
  /** Each output of a layer norm has one. */
  inputs: number;
  outputs: number;
  first: number;
  end: number;
}

export function blocksOf(modules: readonly Module[]): Block[] {
  let end = 0;
  return modules.flatMap(({ name, inputCount, layers }) =>
    layers.flatMap(({ kind, units }, index) => {
      const block = (suffix: Block["suffix"], inputs: number, outputs: number): Block => {
        const first = end;
        end += outputs * (inputs + 1);
        return { name: `${name}.${index}`, module: name, kind, suffix, inputs, outputs, first, end };
      };
      const inputs = layers[index - 1]?.units ?? inputCount;
      if (isCell(kind)) return [block("_ih", inputs, GATES[kind] * units), block("_hh", units, GATES[kind] * units)];
      return block("", kind === "layer_norm" ? 1 : inputs, units);
    }),
  );
}

export const countWeights = (modules: readonly Module[]) => blocksOf(modules).at(-1)?.end ?? 0;

function checkLayers({ name, inputCount, layers }: Module): void {
  for (const [index, { kind, units, activation, eps }] of layers.entries()) {
    const refuse = (key: string, problem: string) => new ConfigError([name, "layers", index, key], problem);
    const inputs = layers[index - 1]?.units ?? inputCount;
    if (kind === "layer_norm" && units !== inputs)
      throw refuse("units", `expected ${inputs}, as many as this layer norm has inputs, got ${units}`);
    if (kind !== "layer_norm" && eps !== undefined)
      throw refuse("eps", `expected none but in a layer norm, got ${eps}`);
    if (isCell(kind) && activation !== "linear")
      throw refuse("activation", `expected linear after a ${kind} layer, got ${activation}`);
  }
}

/** What the schema cannot see: that the parts fit together. */
export function checkArchitecture(architecture: Architecture): void {
  beneath(["lesion"], () => resolveLesion(architecture.lesion));
  const modules = modulesOf(architecture);
  modules.forEach(checkLayers);
  for (const { name, recurrent, layers } of architecture.proposers)
    if (recurrent && layers[0]?.kind)
      throw new ConfigError([name, "recurrent"], `expected a dense first layer, got a ${layers[0].kind} layer`);
  for (const [index, { name, layers }] of modules.entries()) {
    if (modules.findIndex((other) => other.name === name) < index)
      throw new ConfigError([name], "expected each module once, got this one twice");
    const isArbiter = layers === architecture.arbitration?.layers;
    const outputs = isArbiter ? VALENCES.length + architecture.proposers.length : ACTION_COUNT;
    if (layers.at(-1)?.units !== outputs)
      throw new ConfigError([name], `expected ${outputs} outputs, got ${layers.at(-1)?.units}`);
  }
  if (countWeights(modules) > LIMITS.weights)
    throw new ConfigError([], `expected at most ${LIMITS.weights} weights, got ${countWeights(modules)}`);
}
