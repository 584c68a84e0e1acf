// Sensory lesions: signals that a policy is not allowed to read.

import { ConfigError, didYouMean, quote } from "../errors.js";
import type { ExtensionName } from "../registry/extensions.js";
import { type AnySignalName, registry } from "../registry/index.js";
import { RETINA_AUDIT, RETINA_CHANNELS, type RetinaChannel } from "../registry/retina.js";
import { SENSE_NAMES } from "../registry/signals.js";
import { spelling } from "./parsing.js";

/** The retina is blanked by whole channels. */
export type Lesioned = AnySignalName | RetinaChannel;

const CANDIDATES: { name: Lesioned; senses: readonly string[]; extension?: ExtensionName }[] = [
  ...registry.audit,
  ...registry.extensions.signals,
  ...RETINA_AUDIT.map((channel) => ({ ...channel, extension: "retina" as const })),
];

/** Sets of signals that are no sense of their own. */
const GROUPS: Record<string, (name: string) => boolean> = {
  retina: (name) => RETINA_CHANNELS.some((channel) => channel === name),
  predators: (name) => /predator|^escape_memory|^threat|^smell_ambiguity/.test(name),
};

export const LESION_GROUPS = [...SENSE_NAMES, ...Object.keys(GROUPS)];

const signalsOfGroup = (group: string, extensions: readonly ExtensionName[]): Lesioned[] =>
  CANDIDATES.filter(
    ({ name, senses, extension }) =>
      (!extension || extensions.includes(extension)) && (senses.includes(group) || GROUPS[group]?.(name)),
  ).map(({ name }) => name);

/** The base signals of each sense. */
export const SENSES = Object.fromEntries(SENSE_NAMES.map((sense) => [sense, signalsOfGroup(sense, [])]));

/** What a signal reads when there is nothing to report. */
export const blankOf = (signal: Lesioned): number =>
  Number(signal.endsWith("_age") || signal === "dominant_predator_none");

/** The signals that a list of senses and signals covers, in row order. A sense reaches into `extensions`. */
export function resolveLesion(names: readonly string[], extensions: readonly ExtensionName[] = []): Lesioned[] {
  const signals = CANDIDATES.map(({ name }) => name);
  const known = [...LESION_GROUPS, ...signals, "none"];
  const covered = names.map(spelling).flatMap((name, index) => {
    if (known.includes(name)) return [name, ...signalsOfGroup(name, extensions)];
    const expected = `a signal or a sense (${LESION_GROUPS.join(", ")})`;
    throw new ConfigError([index], `expected ${expected}, got ${quote(names[index])}; ${didYouMean(name, known)}`);
  });
  return signals.filter((signal) => covered.includes(signal));
}

/** As `resolveLesion`, but only those that a world with these extensions has. */
export const resolveWithin = (names: readonly string[], extensions: readonly ExtensionName[]) =>
  resolveLesion(names, extensions).filter((signal) => {
    const { extension } = CANDIDATES.find(({ name }) => name === signal) ?? {};
    return !extension || extensions.includes(extension);
  });
