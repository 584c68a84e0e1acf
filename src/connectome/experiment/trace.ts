// Chosen neurons' voltages, step by step, in the first trial of each run.

import { LIMITS } from "../../config/limits.js";
import { beneath, ConfigError } from "../../errors.js";
import { stepsIn } from "../../spiking/parameters.js";
import { select } from "../../spiking/selector.js";
import { sum } from "../../stats/moments.js";
import { stepsOf } from "./phases.js";
import type { ExperimentRun } from "./runs.js";
import type { Settings } from "./schema.js";
import type { Trial } from "./trial.js";

/** For each run, the neurons and the steps from one reading to the next. */
export type Trace = { neurons: Int32Array; every: number }[];

export interface Voltages {
  /** Indices and ids, in rising order. */
  neuron: number[];
  id: string[];
  /** Each reading is taken once that step has been played. */
  step: number[];
  /** By neuron, and then by reading. */
  v_mv: number[][];
}

export function resolveTrace(
  { neurons, every_ms }: NonNullable<Settings["trace"]>,
  runs: readonly ExperimentRun[],
): Trace {
  const trace = runs.map(({ model: { graph, parameters } }) => ({
    neurons: beneath(["neurons"], () => select(graph, neurons)),
    every: every_ms === undefined ? 1 : Math.max(1, stepsIn("every_ms", every_ms, parameters.dt_ms)),
  }));
  const readings = sum(
    trace.map((own, run) => own.neurons.length * Math.ceil(stepsOf(runs[run]?.phases ?? []) / own.every)),
  );
  if (readings <= LIMITS.tracedVoltages) return trace;
  throw new ConfigError(
    [],
    `expected at most ${LIMITS.tracedVoltages} voltages, got ${readings}; choose fewer neurons, or a longer every_ms`,
  );
}

/** Plays the run's first trial again, which gives the same spikes. */
export function traceRun(player: Trial, run: number): Voltages {
  const { neurons, every } = (player.experiment.trace as Trace)[run] as Trace[number];
  player.begin(run, 0);
  const { simulator } = player;
  const [step, v_mv] = [[] as number[], Array.from(neurons, (): number[] => [])];
  while (!player.finished) {
    for (const _ of player.playStretch(1 + ((every - (player.step % every)) % every)));
    if ((player.step - 1) % every !== 0) continue;
    step.push(player.step - 1);
    for (const [at, own] of v_mv.entries()) own.push(simulator.voltageOf(neurons[at] as number));
  }
  return { neuron: [...neurons], id: Array.from(neurons, (neuron) => String(simulator.graph.ids[neuron])), step, v_mv };
}
