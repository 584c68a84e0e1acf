// Sensory lesions: signals that a policy is not allowed to read.

import { ConfigError, didYouMean, quote } from "../errors.js";
import { type AnySignalName, registry } from "../registry/index.js";
import type { SignalName } from "../registry/signals.js";
import { spelling } from "./parsing.js";

const matching = (pattern: RegExp) => registry.signals.filter((signal) => pattern.test(signal));

/** Sight is what writes the traces and the memories of places, so blindness takes those too. */
export const SENSES: Record<string, readonly SignalName[]> = {
  vision: matching(/^(food|shelter|predator)_(?!smell)|^visual_|^dominant_/),
  smell: matching(/_smell_|^olfactory_|^dominant_/),
  memory: matching(/_memory_|_trace_/),
  daylight: ["day", "night", "light"],
  pain: ["recent_pain", "recent_contact"],
  interoception: ["health", "hunger", "fatigue", "sleep_debt", "sleep_phase_level", "rest_streak_norm"],
  proprioception: matching(/^heading_|^last_move_|^momentum$|^foveal_scan_age$/),
};

/** What a signal reads when there is nothing to report. */
export const blankOf = (signal: AnySignalName): number =>
  Number(signal.endsWith("_age") || signal === "dominant_predator_none");

/** The signals that a list of senses and signals covers, in row order. */
export function resolveLesion(names: readonly string[]): AnySignalName[] {
  const signals = [...registry.signals, ...registry.extensions.signals.map(({ name }) => name)];
  const known = [...Object.keys(SENSES), ...signals, "none"];
  const covered = names.map(spelling).flatMap((name, index) => {
    if (known.includes(name)) return SENSES[name] ?? name;
    const expected = `a signal or a sense (${Object.keys(SENSES).join(", ")})`;
    throw new ConfigError([index], `expected ${expected}, got ${quote(names[index])}; ${didYouMean(name, known)}`);
  });
  return signals.filter((signal) => covered.includes(signal));
}
