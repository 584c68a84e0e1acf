// Drives as users write them, and as a simulation takes them.

import * as z from "zod";
import { real, section } from "../config/parsing.js";
import { beneath, ConfigError } from "../errors.js";
import type { Graph } from "../spiking/graph.js";
import { checkDrives, milliseconds, millivolts, stepsIn, USUAL_HERTZ } from "../spiking/parameters.js";
import { select, selectorSchema } from "../spiking/selector.js";
import { drivesAt, type TimedDrive } from "../spiking/simulation.js";

export const DRIVE_KEYS = {
  rate_hz: real(0, 1e9).optional(),
  start_ms: real(0, 1e12).optional(),
  end_ms: real(0, 1e12).optional(),
  period_ms: milliseconds.optional(),
  pulse_mv: millivolts.optional(),
};

type Timing = z.output<ReturnType<typeof section<typeof DRIVE_KEYS>>>;

const withUsualRate = <Given extends Timing>(given: Given) =>
  (given.period_ms ?? given.pulse_mv) === undefined ? { ...given, rate_hz: given.rate_hz ?? USUAL_HERTZ } : given;

export const drivesSchema = z.array(section({ neurons: selectorSchema, ...DRIVE_KEYS }).transform(withUsualRate));

/** `steps` is how long it could act for. */
export interface Clock {
  dt_ms: number;
  kick_mv: number;
  steps: number;
}

export const throughout = (neurons: Int32Array, hertz: number): TimedDrive => ({
  neurons,
  hertz,
  start: 0,
  end: Number.POSITIVE_INFINITY,
});

export function resolveDrive(given: Timing, neurons: Int32Array, { dt_ms, kick_mv, steps }: Clock): TimedDrive {
  const { rate_hz = 0, start_ms = 0, end_ms, period_ms, pulse_mv } = withUsualRate(given);
  const start = stepsIn("start_ms", start_ms, dt_ms);
  const end = end_ms === undefined ? Number.POSITIVE_INFINITY : stepsIn("end_ms", end_ms, dt_ms);
  if (start >= Math.min(end, steps)) {
    const limit = Number((Math.min(end, steps) * dt_ms).toPrecision(12));
    throw new ConfigError(["start_ms"], `expected a time before the end, at ${limit} ms, got ${start_ms}`);
  }
  if (period_ms === undefined) {
    if (pulse_mv === undefined) return { neurons, hertz: rate_hz, start, end };
    throw new ConfigError(["period_ms"], "expected the time from one pulse to the next, got nothing");
  }
  if (given.rate_hz !== undefined)
    throw new ConfigError(["rate_hz"], "expected a rate for Poisson kicks or a period_ms for pulses, got both");
  const pulses = { period: Math.max(1, stepsIn("period_ms", period_ms, dt_ms)), millivolts: pulse_mv ?? kick_mv };
  return { neurons, hertz: 0, start, end, pulses };
}

export const resolveDrives = (graph: Graph, given: z.output<typeof drivesSchema>, clock: Clock) =>
  given.map(({ neurons, ...timing }, at) =>
    beneath([at], () =>
      resolveDrive(
        timing,
        beneath(["neurons"], () => select(graph, neurons)),
        clock,
      ),
    ),
  );

/** Rates are highest where some drive starts. */
export function checkRates(graph: Graph, drives: readonly TimedDrive[], dt: number): void {
  for (const step of new Set(drives.map(({ start }) => start))) checkDrives(graph, drivesAt(drives, step), dt);
}

/** Whether its kicks are drawn, and so differ between trials. */
export const isRandom = ({ hertz, neurons }: TimedDrive, dt: number) =>
  neurons.length > 0 && hertz > 0 && hertz * dt < 1000;
