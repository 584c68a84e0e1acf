// The neurons' constants. The defaults are those of Shiu et al.

import type * as z from "zod";
import { LIMITS } from "../config/limits.js";
import { real, section } from "../config/parsing.js";
import { ConfigError } from "../errors.js";
import type { Graph } from "./graph.js";
import type { Drive } from "./simulator.js";

/** Of kicks to a driven neuron. */
export const USUAL_HERTZ = 150;

export const millivolts = real(-1e6, 1e6);
export const milliseconds = real(1e-6, 1e9);

export const PARAMETER_KEYS = {
  dt_ms: milliseconds.default(0.1).describe("One step"),
  rest_mv: millivolts.default(-52).describe("Where the voltage starts, and leaks back to"),
  reset_mv: millivolts.default(-52).describe("Where a spike leaves it"),
  threshold_mv: millivolts.default(-45).describe("A neuron above it spikes"),
  tau_membrane_ms: milliseconds.default(20).describe("Of the voltage's leak"),
  tau_synapse_ms: milliseconds.default(5).describe("Of the input's decay"),
  refractory_ms: real(0, 1e9).default(2.2).describe("Input is lost for this long after a spike, unless it is driven"),
  delay_ms: real(0, 1e9).default(1.8).describe("From a spike to its targets"),
  synapse_mv: millivolts.default(0.275).describe("What each synapse adds to the input"),
  kick_mv: millivolts.default(68.75).describe("What a kick adds to the voltage"),
};

export const parametersSchema = section(PARAMETER_KEYS).prefault({});
export type Parameters = z.output<typeof parametersSchema>;

/** FlyBrain's simple model. */
export interface SimpleParameters extends Pick<Parameters, "dt_ms" | "rest_mv" | "reset_mv" | "threshold_mv"> {
  tau_ms: number;
  synaptic_scale: number;
}

export function stepsIn(key: string, ms: number, dt: number, most: number = LIMITS.spikingSteps): number {
  const steps = Math.round(ms / dt);
  if (Math.abs(ms / dt - steps) <= 1e-9 * Math.max(1, steps) && steps <= most) return steps;
  throw new ConfigError([key], `expected a whole number of steps of ${dt} ms, and at most ${most}, got ${ms} ms`);
}

/** In Hz, by neuron. */
export function ratesUnder(drives: readonly Drive[]): Map<number, number> {
  const rates = new Map<number, number>();
  for (const { neurons, hertz } of drives)
    for (const [at, neuron] of neurons.entries())
      rates.set(neuron, (rates.get(neuron) ?? 0) + (typeof hertz === "number" ? hertz : (hertz[at] as number)));
  return rates;
}

/** Refuses drives that add up to more than the one kick that a step can give a neuron. */
export function checkDrives({ ids }: Graph, drives: readonly Drive[], dt: number): void {
  for (const [neuron, rate] of ratesUnder(drives))
    if (rate * dt > 1000)
      throw new ConfigError(
        [],
        `expected at most one kick a step, which is ${1000 / dt} Hz, got ${rate} Hz in all on neuron ${ids[neuron]}`,
      );
}

export function checkParameters(parameters: Parameters): Parameters {
  const { dt_ms, tau_membrane_ms, tau_synapse_ms } = parameters;
  if (tau_membrane_ms === tau_synapse_ms)
    throw new ConfigError(
      ["tau_synapse_ms"],
      `expected another value than tau_membrane_ms, got ${tau_synapse_ms} for both`,
    );
  for (const key of ["refractory_ms", "delay_ms"] as const) stepsIn(key, parameters[key], dt_ms, LIMITS.synapticSteps);
  for (const key of ["tau_membrane_ms", "tau_synapse_ms"] as const)
    if (parameters[key] / dt_ms > LIMITS.synapticSteps)
      throw new ConfigError(
        [key],
        `expected at most ${LIMITS.synapticSteps} steps of ${dt_ms} ms, got ${parameters[key]} ms`,
      );
  return parameters;
}
