// An experiment on a connectome, resolved against its graph.

import type * as z from "zod";
import { LIMITS } from "../../config/limits.js";
import { isRecord, keysOf, parse, respell, type section } from "../../config/parsing.js";
import { beneath, ConfigError } from "../../errors.js";
import { hashOf } from "../../registry/hash.js";
import type { Graph } from "../../spiking/graph.js";
import { type Anatomy, resolveAnatomy } from "../../spiking/mushroom.js";
import type { Drive, Kicks } from "../../spiking/network.js";
import { requireParallel, resolveGraph } from "../../spiking/node/sources.js";
import {
  checkDrives,
  checkParameters,
  type Parameters,
  type SimpleParameters,
  stepsIn,
  USUAL_HERTZ,
} from "../../spiking/parameters.js";
import { select, union, withRole } from "../../spiking/selector.js";
import type { SharedWiring } from "../../spiking/wiring.js";
import { type ExperimentRun, runsOf } from "./lesions.js";
import { type PHASE_KEYS, shiuSchema, simpleSchema } from "./schema.js";

/** Each starts from rest, with the same draws. Only what was learned carries over. */
export interface Phase {
  name: string;
  /** The steps of the phases before it. */
  start: number;
  steps: number;
  drive: Drive[];
  kicks: Kicks;
  recruited: Int32Array;
  learn: boolean;
}

export const drivenIn = ({ drive }: Phase) => union(drive.map(({ neurons }) => neurons));

export interface Experiment {
  title: string;
  graph: Graph;
  /** Of that graph, if threads share it. */
  wiring?: SharedWiring;
  parameters: Parameters | SimpleParameters;
  /** Those that any phase drives. */
  driven: Int32Array;
  phases: Phase[];
  learning: { anatomy: Anatomy; windowSteps: number } | null;
  runs: ExperimentRun[];
  readout: Int32Array;
  seed: number;
  trials: number;
  checkpointSteps: number;
  /** The config with every default, but without the path of a snapshot. */
  settings: Record<string, unknown>;
  fromSnapshot: boolean;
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
  const throughout = beneath(["driven"], () => select(graph, given.driven));
  let total = 0;
  const phaseOf = (own: z.output<ReturnType<typeof section<typeof PHASE_KEYS>>>, name: string): Phase => {
    const { steps = given.steps, kicks, reinforce, learn } = own;
    if (steps === undefined) throw new ConfigError(["steps"], "expected how many to play, got nothing");
    if (learning && steps % learning.windowSteps !== 0)
      throw new ConfigError(["steps"], `expected whole windows of ${learning.windowSteps} steps, got ${steps}`);
    const recruited = Int32Array.from(reinforce ? (anatomy?.[reinforce] ?? []) : []);
    if (reinforce && recruited.length === 0)
      throw new ConfigError(["reinforce"], `expected some learning.${reinforce} neurons, got none`);
    const drive = [
      ...own.drive.map(({ neurons, rate_hz }, at) => ({
        neurons: beneath(["drive", at, "neurons"], () => select(graph, neurons)),
        hertz: rate_hz,
      })),
      { neurons: recruited, hertz: USUAL_HERTZ },
      { neurons: union([throughout, beneath(["driven"], () => select(graph, own.driven))]), hertz: 0 },
    ];
    beneath([own.drive.length > 0 ? "drive" : "reinforce"], () => checkDrives(graph, drive, parameters.dt_ms));
    total += steps;
    beneath(["kicks"], () => requireParallel(kicks));
    const listed = kicks.step.map((step, at) => ({ step, neuron: kicks.neuron[at] as string | number }));
    return {
      name,
      start: total - steps,
      steps,
      drive,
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
  if (total > LIMITS.spikingSteps)
    throw new ConfigError(["phases"], `expected at most ${LIMITS.spikingSteps} steps in all, got ${total}`);
  const driven = union(phases.map(drivenIn));
  return { parameters, driven, phases, learning, seed, trials };
}

function simpleProtocol(graph: Graph, given: z.output<typeof simpleSchema>): Protocol {
  const { dt_ms, tau_ms, rest_mv, reset_mv, threshold_mv, synaptic_scale, steps, stimuli } = given;
  const listed = stimuli.map(({ neuron_id, ...rest }) => ({ neuron: neuron_id, ...rest }));
  const none = new Int32Array();
  const phases = [
    {
      name: "all",
      start: 0,
      steps,
      drive: [],
      kicks: kicksOf(graph, steps, listed, "stimuli"),
      recruited: none,
      learn: false,
    },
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

/** Fills in every default. The key `tau_ms` marks FlyBrain's simple model. */
export function parseExperiment(config: unknown) {
  const isSimple = isRecord(config) && keysOf(respell(config, ["tau_ms"])).includes("tau_ms");
  const given = isSimple ? parse(simpleSchema, config) : parse(shiuSchema, config);
  return { ...given, runs: given.runs.map(({ spikes: _, final: __, margin_mv: ___, ...run }) => run) };
}

/** Paths are relative to `folder`. */
export function resolveExperiment(config: unknown, folder: string): Experiment {
  const given = parseExperiment(config);
  const source = resolveGraph(given, folder);
  const { graph } = source;
  const protocol = "tau_ms" in given ? simpleProtocol(graph, given) : shiuProtocol(graph, given);
  const readout =
    given.readout === undefined ? withRole(graph, "motor") : beneath(["readout"], () => select(graph, given.readout));
  const types = "tau_ms" in given ? given.lesion_cell_types : [];
  if (types.length > 0) beneath(["lesion_cell_types"], () => select(graph, { type: types }));
  const byType = types.length > 0 ? [{ name: "lesioned", ablate: { type: types }, matched_control: false }] : [];
  const spared = protocol.phases.map((phase, at) =>
    union([drivenIn(phase), phase.kicks.neuron, at === 0 ? readout : []]),
  );
  const runs = runsOf(source, [...given.runs, ...byType], spared, protocol.seed);
  const { snapshot, ...settings } = given;
  return {
    title: given.title ?? given.name ?? "A connectome experiment",
    graph,
    ...protocol,
    runs,
    readout,
    checkpointSteps: given.checkpoint_steps,
    settings,
    fromSnapshot: snapshot !== undefined,
    hash: hashOf({ ...settings, graph: graph.digest }),
  };
}
