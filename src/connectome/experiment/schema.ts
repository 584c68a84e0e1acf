// An experiment on a connectome, as users write it.

import * as z from "zod";
import { LIMITS } from "../../config/limits.js";
import { choice, flag, list, real, section, text, whole } from "../../config/parsing.js";
import { learningSchema } from "../../spiking/mushroom.js";
import { GRAPH_KEYS } from "../../spiking/node/sources.js";
import { milliseconds, millivolts, parametersSchema, USUAL_HERTZ } from "../../spiking/parameters.js";
import { selectorSchema } from "../../spiking/selector.js";

const steps = whole(1, LIMITS.spikingSteps);
const step = whole(0, LIMITS.spikingSteps);
const id = z.union([text(), whole(0, Number.MAX_SAFE_INTEGER)]);
const ignored = z.unknown().optional();

export const PHASE_KEYS = {
  steps: steps.optional(),
  drive: z.array(section({ neurons: selectorSchema, rate_hz: real(0, 1e9).default(USUAL_HERTZ) })).default([]),
  driven: selectorSchema.optional(),
  kicks: section({ step: z.array(step), neuron: z.array(id) }).default({ step: [], neuron: [] }),
  reinforce: choice(["reward", "punishment"]).optional(),
  learn: flag().default(true),
};

export const runSchema = section({
  name: text(),
  silence: selectorSchema.optional(),
  ablate: selectorSchema.optional(),
  scale: section({ edge: z.array(whole(0, LIMITS.edges)), factor: z.array(real(-1e6, 1e6)) }).nullish(),
  cut: section({ from: selectorSchema.optional(), to: selectorSchema.optional() }).optional(),
  matched_control: flag().default(false),
  // A recorded case's expected results.
  spikes: ignored,
  final: ignored,
  margin_mv: ignored,
});

const COMMON_KEYS = {
  version: z.literal(1).optional(),
  title: text().optional(),
  // What a recorded case says of itself.
  name: text().optional(),
  recorded_with: ignored,
  ...GRAPH_KEYS,
  readout: selectorSchema.optional(),
  runs: list(runSchema, 0, LIMITS.conditions, "runs").default([]),
  checkpoint_steps: steps.default(10_000),
};

export const shiuSchema = section({
  ...COMMON_KEYS,
  ...PHASE_KEYS,
  parameters: parametersSchema,
  phases: list(section({ name: text(), ...PHASE_KEYS }), 1, 10_000, "phases").optional(),
  learning: learningSchema.optional(),
  window_ms: milliseconds.default(50),
  seed: whole(0, LIMITS.seed).default(0),
  trials: whole(1, LIMITS.trials).default(1),
});

export const simpleSchema = section({
  ...COMMON_KEYS,
  steps,
  dt_ms: milliseconds,
  tau_ms: milliseconds,
  rest_mv: millivolts,
  reset_mv: millivolts,
  threshold_mv: millivolts,
  synaptic_scale: millivolts,
  stimuli: z.array(section({ step, neuron_id: id, current: millivolts })).default([]),
  lesion_cell_types: z.array(text()).default([]),
});

export type ExperimentConfig = z.input<typeof shiuSchema> | z.input<typeof simpleSchema>;
