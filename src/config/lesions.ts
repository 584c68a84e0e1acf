// Sensory lesions: signals that a policy is not allowed to read.

import { ConfigError, didYouMean, quote } from "../errors.js";
import type { ExtensionName } from "../registry/extensions.js";
import { type AnySignalName, registry } from "../registry/index.js";
import { SENSE_NAMES } from "../registry/signals.js";
import { spelling } from "./parsing.js";

const signalsOfSense = (sense: string, extensions: readonly ExtensionName[]): AnySignalName[] =>
  [...registry.audit, ...registry.extensions.signals.filter(({ extension }) => extensions.includes(extension))]
    .filter(({ senses }) => senses.some((own) => own === sense))
    .map(({ name }) => name);

/** The base signals of each sense. */
export const SENSES = Object.fromEntries(SENSE_NAMES.map((sense) => [sense, signalsOfSense(sense, [])]));

/** What a signal reads when there is nothing to report. */
export const blankOf = (signal: AnySignalName): number =>
  Number(signal.endsWith("_age") || signal === "dominant_predator_none");

/** The signals that a list of senses and signals covers, in row order. A sense reaches into `extensions`. */
export function resolveLesion(names: readonly string[], extensions: readonly ExtensionName[] = []): AnySignalName[] {
  const signals = [...registry.signals, ...registry.extensions.signals.map(({ name }) => name)];
  const known = [...SENSE_NAMES, ...signals, "none"];
  const covered = names.map(spelling).flatMap((name, index) => {
    if (known.includes(name)) return [name, ...signalsOfSense(name, extensions)];
    const expected = `a signal or a sense (${SENSE_NAMES.join(", ")})`;
    throw new ConfigError([index], `expected ${expected}, got ${quote(names[index])}; ${didYouMean(name, known)}`);
  });
  return signals.filter((signal) => covered.includes(signal));
}
