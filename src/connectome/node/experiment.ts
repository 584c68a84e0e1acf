// An experiment on a connectome, resolved against its graph.

import { resolve } from "node:path";
import type * as z from "zod";
import { LIMITS } from "../../config/limits.js";
import { isRecord, keysOf, parse, respell, type section } from "../../config/parsing.js";
import { beneath, ConfigError } from "../../errors.js";
import { hashOf } from "../../registry/hash.js";
import type { Graph } from "../graph.js";
import { type Anatomy, resolveAnatomy } from "../mushroom.js";
import type { Kicks } from "../network.js";
import { checkParameters, type Parameters, type SimpleParameters, stepsIn, USUAL_HERTZ } from "../parameters.js";
import { select, union, withRole } from "../selector.js";
import { isIntact, type Run, runsOf } from "./lesions.js";
import { type PHASE_KEYS, shiuSchema, simpleSchema } from "./schema.js";
import { requireParallel, resolveGraph } from "./sources.js";

/** Each starts from rest, with the same draws. Only what was learned carries over. */
export interface Phase {
  name: string;
  steps: number;
  drive: { neurons: Int32Array; hertz: number }[];
  kicks: Kicks;
  recruited: Int32Array;
  learn: boolean;
}

export interface Experiment {
  title: string;
  graph: Graph;
  parameters: Parameters | SimpleParameters;
  driven: Int32Array;
  phases: Phase[];
  learning: { anatomy: Anatomy; windowSteps: number } | null;
  runs: Run[];
  /** The index of the run without a lesion. */
  intact: number;
  readout: Int32Array;
  seed: number;
  trials: number;
  checkpointSteps: number;
  /** With every default, and a snapshot's whole path. It is itself a valid experiment. */
  config: Record<string, unknown>;
  /** Of that and of the graph, wherever its file lies. */
  hash: string;
}

function kicksOf(
  graph: Graph,
  end: number,
  given: { step: number; neuron: string | number; current?: number }[],
  path: string,
): Kicks {
  const known = new Map<string | number, Int32Array>();
  const all = given.flatMap((kick, at) => {
    if (kick.step >= end) throw new ConfigError([path, at], `expected a step below ${end}, got ${kick.step}`);
    if (!known.has(kick.neuron))
      known.set(
        kick.neuron,
        beneath([path, at], () => select(graph, kick.neuron)),
      );
    return Array.from(known.get(kick.neuron) ?? [], (neuron) => ({ ...kick, neuron }));
  });
  all.sort((a, b) => a.step - b.step);
  const column = (key: "step" | "neuron") => Int32Array.from(all, (kick) => kick[key]);
  return {
    step: column("step"),
    neuron: column("neuron"),
    current: Float64Array.from(all, ({ current = 0 }) => current),
  };
}

type Protocol = Pick<Experiment, "parameters" | "driven" | "phases" | "learning" | "seed" | "trials">;

function shiuProtocol(graph: Graph, given: z.output<typeof shiuSchema>): Protocol {
  const parameters = beneath(["parameters"], () => checkParameters(given.parameters));
  const { learning: mushroom, seed, trials } = given;
  const anatomy = mushroom && beneath(["learning"], () => resolveAnatomy(graph, mushroom));
  const learning = anatomy ? { anatomy, windowSteps: stepsIn("window_ms", given.window_ms, parameters.dt_ms) } : null;
  const phaseOf = (own: z.output<ReturnType<typeof section<typeof PHASE_KEYS>>>, name: string): Phase => {
    const { steps = given.steps, kicks, reinforce, learn } = own;
    if (steps === undefined) throw new ConfigError(["steps"], "expected how many to play, got nothing");
    if (learning && steps % learning.windowSteps !== 0)
      throw new ConfigError(["steps"], `expected whole windows of ${learning.windowSteps} steps, got ${steps}`);
    const recruited = Int32Array.from(reinforce ? (anatomy?.[reinforce] ?? []) : []);
    if (reinforce && recruited.length === 0)
      throw new ConfigError(["reinforce"], `expected some learning.${reinforce} neurons, got none`);
    const drive = own.drive.map(({ neurons, rate_hz }, at) => {
      if (rate_hz * parameters.dt_ms > 1000)
        throw new ConfigError(["drive", at, "rate_hz"], `expected at most one kick a step, got ${rate_hz} Hz`);
      return { neurons: beneath(["drive", at, "neurons"], () => select(graph, neurons)), hertz: rate_hz };
    });
    beneath(["kicks"], () => requireParallel(kicks));
    const listed = kicks.step.map((step, at) => ({ step, neuron: kicks.neuron[at] as string | number }));
    return {
      name,
      steps,
      drive: [...drive, { neurons: recruited, hertz: USUAL_HERTZ }],
      kicks: kicksOf(graph, steps, listed, "kicks"),
      recruited,
      learn,
    };
  };
  if (given.phases && (given.drive.length + given.kicks.step.length > 0 || given.reinforce || !given.learn))
    throw new ConfigError(["phases"], "expected drive, kicks, reinforce and learn in each phase, got some beside them");
  const phases = given.phases?.map((own, at) => beneath(["phases", at], () => phaseOf(own, own.name))) ?? [
    phaseOf(given, "all"),
  ];
  const total = phases.reduce((sum, phase) => sum + phase.steps, 0);
  if (total > LIMITS.spikingSteps)
    throw new ConfigError(["phases"], `expected at most ${LIMITS.spikingSteps} steps in all, got ${total}`);
  const listed = beneath(["driven"], () => select(graph, given.driven));
  const driven = union([listed, ...phases.flatMap(({ drive }) => drive.map(({ neurons }) => neurons))]);
  return { parameters, driven, phases, learning, seed, trials };
}

function simpleProtocol(graph: Graph, given: z.output<typeof simpleSchema>): Protocol {
  const { dt_ms, tau_ms, rest_mv, reset_mv, threshold_mv, synaptic_scale, steps, stimuli } = given;
  const listed = stimuli.map(({ neuron_id, ...rest }) => ({ neuron: neuron_id, ...rest }));
  const none = new Int32Array();
  const phases = [
    { name: "all", steps, drive: [], kicks: kicksOf(graph, steps, listed, "stimuli"), recruited: none, learn: false },
  ];
  return {
    parameters: { dt_ms, tau_ms, rest_mv, reset_mv, threshold_mv, synaptic_scale },
    driven: none,
    phases,
    learning: null,
    seed: 0,
    trials: 1,
  };
}

/** The key `tau_ms` marks FlyBrain's simple model. Paths are relative to `folder`. */
export function resolveExperiment(config: unknown, folder: string): Experiment {
  const isSimple = isRecord(config) && keysOf(respell(config, ["tau_ms"])).includes("tau_ms");
  const given = isSimple ? parse(simpleSchema, config) : parse(shiuSchema, config);
  const source = resolveGraph(given, folder);
  const { graph } = source;
  const protocol = "tau_ms" in given ? simpleProtocol(graph, given) : shiuProtocol(graph, given);
  const readout =
    given.readout === undefined ? withRole(graph, "motor") : beneath(["readout"], () => select(graph, given.readout));
  const asked = given.runs.map(({ spikes: _, final: __, margin_mv: ___, ...run }) => run);
  const types = "tau_ms" in given ? given.lesion_cell_types : [];
  if (types.length > 0) beneath(["lesion_cell_types"], () => select(graph, { type: types }));
  const byType = types.length > 0 ? [{ name: "lesioned", ablate: { type: types }, matched_control: false }] : [];
  const spared = union([protocol.driven, readout, ...protocol.phases.map(({ kicks }) => kicks.neuron)]);
  const runs = runsOf(source, [...asked, ...byType], spared, protocol.seed);
  const { snapshot, ...settings } = { ...given, runs: asked };
  return {
    title: given.title ?? given.name ?? "A connectome experiment",
    graph,
    ...protocol,
    runs,
    intact: runs.findIndex(isIntact),
    readout,
    checkpointSteps: given.checkpoint_steps,
    config: { ...settings, ...(snapshot !== undefined && { snapshot: resolve(folder, snapshot) }) },
    hash: hashOf({ ...settings, graph: graph.digest }),
  };
}
