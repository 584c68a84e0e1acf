// The phases of a run: how long each lasts, and what is played into the network.

import type * as z from "zod";
import { LIMITS } from "../../config/limits.js";
import type { section } from "../../config/parsing.js";
import { beneath, ConfigError } from "../../errors.js";
import type { Graph } from "../../spiking/graph.js";
import { requireParallel } from "../../spiking/node/sources.js";
import { USUAL_HERTZ } from "../../spiking/parameters.js";
import { select, union } from "../../spiking/selector.js";
import type { Model, Stimulus, TimedDrive } from "../../spiking/simulation.js";
import type { Kicks } from "../../spiking/simulator.js";
import { type Clock, checkRates, isRandom, resolveDrives, throughout } from "../drives.js";
import type { PHASE_KEYS, RunSettings, Settings } from "./schema.js";

/** Each starts from rest, with the same draws. Only what was learned carries over. */
export interface Phase extends Stimulus {
  name: string;
  /** The steps of the phases before it. */
  start: number;
  steps: number;
  /** The part of `drive` that a run's own replaces. */
  ownDrives: number;
}

export const drivenIn = ({ drive }: Phase) => union(drive.map(({ neurons }) => neurons));

export const stepsOf = (phases: readonly Phase[]) => (phases.at(-1)?.start ?? 0) + (phases.at(-1)?.steps ?? 0);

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

export function clockOf({ parameters }: Model, steps: number): Clock {
  if ("kick_mv" in parameters) return { ...parameters, steps };
  throw new ConfigError([], "expected stimuli in FlyBrain's simple model, which has no drives");
}

/** `usualSteps` is for a caller who needs no `steps` to be given. */
export function phasesOf(model: Model, given: Settings, usualSteps?: number): Phase[] {
  const { graph, parameters, learning } = model;
  if ("tau_ms" in given) {
    const listed = given.stimuli.map(({ neuron_id, ...rest }) => ({ neuron: neuron_id, ...rest }));
    const kicks = kicksOf(graph, given.steps, listed, "stimuli");
    const stimulus = { drive: [], kicks, recruited: new Int32Array(), learn: false };
    return [{ name: "all", start: 0, steps: given.steps, ownDrives: 0, ...stimulus }];
  }
  const always = beneath(["driven"], () => select(graph, given.driven));
  let total = 0;
  const phaseOf = (own: z.output<ReturnType<typeof section<typeof PHASE_KEYS>>>, name: string): Phase => {
    const { steps = given.steps ?? usualSteps, kicks, reinforce, learn } = own;
    if (steps === undefined) throw new ConfigError(["steps"], "expected how many to play, got nothing");
    if (learning && usualSteps === undefined && steps % learning.windowSteps !== 0)
      throw new ConfigError(["steps"], `expected whole windows of ${learning.windowSteps} steps, got ${steps}`);
    const recruited = Int32Array.from(reinforce ? (learning?.anatomy[reinforce] ?? []) : []);
    if (reinforce && recruited.length === 0)
      throw new ConfigError(["reinforce"], `expected some learning.${reinforce} neurons, got none`);
    const drive = [
      ...beneath(["drive"], () => resolveDrives(graph, own.drive, clockOf(model, steps))),
      throughout(recruited, USUAL_HERTZ),
      throughout(union([always, beneath(["driven"], () => select(graph, own.driven))]), 0),
    ];
    beneath([own.drive.length > 0 ? "drive" : "reinforce"], () => checkRates(graph, drive, parameters.dt_ms));
    total += steps;
    beneath(["kicks"], () => requireParallel(kicks));
    const listed = kicks.step.map((step, at) => ({ step, neuron: kicks.neuron[at] as string | number }));
    const stimulus = { drive, kicks: kicksOf(graph, steps, listed, "kicks"), recruited, learn };
    return { name, start: total - steps, steps, ownDrives: own.drive.length, ...stimulus };
  };
  if (given.phases && (given.drive.length + given.kicks.step.length > 0 || given.reinforce || !given.learn))
    throw new ConfigError(["phases"], "expected drive, kicks, reinforce and learn in each phase, got some beside them");
  const phases = given.phases?.map((own, at) => beneath(["phases", at], () => phaseOf(own, own.name))) ?? [
    phaseOf(given, "all"),
  ];
  if (total > LIMITS.spikingSteps && usualSteps === undefined)
    throw new ConfigError(["phases"], `expected at most ${LIMITS.spikingSteps} steps in all, got ${total}`);
  return phases;
}

/** The phases with some drives added to each; or with those in place of each one's own. */
export function withDrives(
  { graph, parameters }: Model,
  phases: readonly Phase[],
  drivesOf: (phase: Phase) => TimedDrive[],
  replacesOwn = false,
): Phase[] {
  return phases.map((phase) => {
    const drive = replacesOwn
      ? [...drivesOf(phase), ...phase.drive.slice(phase.ownDrives)]
      : [...phase.drive, ...drivesOf(phase)];
    checkRates(graph, drive, parameters.dt_ms);
    return { ...phase, drive };
  });
}

export function phasesOfRun(
  model: Model,
  phases: Phase[],
  { drive, activate }: Pick<RunSettings, "drive" | "activate">,
) {
  if (drive && phases.length > 1)
    throw new ConfigError(
      ["drive"],
      "expected `activate` in an experiment with phases, which each have their own drive",
    );
  const apply = (key: string, base: Phase[], given: typeof drive) => {
    const drivesOf = ({ steps }: Phase) => resolveDrives(model.graph, given ?? [], clockOf(model, steps));
    return given ? beneath([key], () => withDrives(model, base, drivesOf, key === "drive")) : base;
  };
  return apply("activate", apply("drive", phases, drive), activate);
}

/** For each phase, whether no draw can reach it, so that all its trials are the same. */
export function fixedPhases({ parameters, learning }: Model, phases: readonly Phase[]): boolean[] {
  let learnedByChance = false;
  return phases.map(({ drive, learn }) => {
    const draws = drive.some((own) => isRandom(own, parameters.dt_ms));
    learnedByChance ||= draws && learn && learning !== null;
    return !draws && !learnedByChance;
  });
}
