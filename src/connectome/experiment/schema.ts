// An experiment on a connectome, as users write it.

import * as z from "zod";
import { LIMITS } from "../../config/limits.js";
import {
  choice,
  expecting,
  flag,
  isRecord,
  keysOf,
  label,
  list,
  mapping,
  parse,
  respell,
  section,
  text,
  whole,
} from "../../config/parsing.js";
import { learningSchema } from "../../spiking/mushroom.js";
import { GRAPH_KEYS } from "../../spiking/node/sources.js";
import { milliseconds, millivolts, parametersSchema } from "../../spiking/parameters.js";
import { type Selector, selectorSchema } from "../../spiking/selector.js";
import { DRIVE_KEYS, drivesSchema } from "../drives.js";
import { LESION_KEYS } from "../lesions.js";
import { NULL_MODELS } from "../null-models.js";

const steps = whole(1, LIMITS.spikingSteps);
const step = whole(0, LIMITS.spikingSteps);
const seed = whole(0, LIMITS.seed);
const id = z.union([text(), whole(0, Number.MAX_SAFE_INTEGER)]);
const ignored = z.unknown().optional();

export const PHASE_KEYS = {
  steps: steps.optional(),
  drive: drivesSchema.default([]),
  driven: selectorSchema.optional(),
  kicks: section({ step: z.array(step), neuron: z.array(id) }).default({ step: [], neuron: [] }),
  reinforce: choice(["reward", "punishment"]).optional(),
  learn: flag().default(true),
};

export const runSchema = section({
  name: label(),
  drive: drivesSchema.optional(),
  activate: drivesSchema.optional(),
  ...LESION_KEYS,
  matched_control: z
    .union([flag(), whole(1, LIMITS.controlDraws)], expecting(`true, false or 1 to ${LIMITS.controlDraws} draws`))
    .default(false),
  null_model: choice(keysOf(NULL_MODELS)).optional(),
  null_seed: seed.optional(),
  // A recorded case's expected results.
  spikes: ignored,
  final: ignored,
  margin_mv: ignored,
});

const screenSchema = section({
  silence: selectorSchema.optional(),
  activate: selectorSchema.optional(),
  by: text().default("neuron"),
  top: whole(1, LIMITS.neurons).optional(),
  phase: label().optional(),
  ...DRIVE_KEYS,
});

export type ScreenConfig = z.output<typeof screenSchema>;

/** Whether a selector was meant, or several by name, is known only with the graph. */
const readoutSchema = z.union([selectorSchema, z.record(z.string(), selectorSchema)]);

const traceKeys = section({ neurons: selectorSchema, every_ms: milliseconds.optional() });
const hasNeurons = (given: unknown) => isRecord(given) && "neurons" in respell(given, ["neurons"]);
const traceSchema = z.preprocess(
  (given: z.input<typeof traceKeys> | Selector) => (hasNeurons(given) ? given : { neurons: given }),
  traceKeys,
);

const COMMON_KEYS = {
  version: z.literal(1).optional(),
  title: text().optional(),
  // What a recorded case says of itself.
  name: text().optional(),
  recorded_with: ignored,
  ...GRAPH_KEYS,
  readout: readoutSchema.optional(),
  runs: list(runSchema, 0, LIMITS.conditions, "runs").default([]),
  grid: mapping("keys, each with a list of values").optional(),
  screen: screenSchema.optional(),
  trace: traceSchema.optional(),
  checkpoint_steps: steps.default(10_000),
};

export const shiuSchema = section({
  ...COMMON_KEYS,
  ...PHASE_KEYS,
  parameters: parametersSchema,
  phases: list(section({ name: text(), ...PHASE_KEYS }), 1, 10_000, "phases").optional(),
  learning: learningSchema.optional(),
  window_ms: milliseconds.default(50),
  seed: seed.default(0),
  trials: whole(1, LIMITS.trials).default(1),
});

export const simpleSchema = section({
  ...COMMON_KEYS,
  dataset_id: text().optional(),
  snapshot_path: text().optional(),
  seed: seed.optional(),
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

/** Fills in every default. The key `tau_ms` marks FlyBrain's simple model. */
export function parseExperiment(config: unknown) {
  const isSimple = isRecord(config) && keysOf(respell(config, ["tau_ms"])).includes("tau_ms");
  const given = isSimple ? parse(simpleSchema, config) : parse(shiuSchema, config);
  return { ...given, runs: given.runs.map(({ spikes: _, final: __, margin_mv: ___, ...run }) => run) };
}

export type Settings = ReturnType<typeof parseExperiment>;
export type RunSettings = Settings["runs"][number];
