// What is done to a spider, or to its policy, at chosen moments of an episode.

import * as z from "zod";
import { beneath, ConfigError } from "../errors.js";
import { type ExtensionName, PRESSURES, type Pressure } from "../registry/extensions.js";
import { registry } from "../registry/index.js";
import { extensionsBehind } from "./extensions.js";
import { resolveLesion } from "./lesions.js";
import { LIMITS } from "./limits.js";
import { choice, expecting, list, mapping, real, section, text } from "./parsing.js";
import { stateChangeSchema } from "./start.js";

const oneOrMore = <T extends z.ZodType>(item: T, most: number, of: string) =>
  z.union([list(item, 1, most, of), item]).transform((given) => [given].flat() as z.output<T>[]);

const part = z.union([text(), z.int(), mapping("labels")], expecting("a module, hidden units or neurons"));
const amount = real(-1, 1).optional();

export const INTERVENTION_KEYS = {
  when: text()
    .optional()
    .describe("An expression over the variables of scenarios, read before each action. Always, without it"),
  lesion: oneOrMore(text(), 200, "senses or signals").optional().describe("Blanks senses or signals"),
  silence: oneOrMore(part, 100_000, "parts")
    .optional()
    .describe("Zeroes a brain's modules or hidden units, or silences a connectome's neurons"),
  set: stateChangeSchema.optional().describe("Writes named fields of the state, as `start` does"),
  force: choice(registry.actions).optional().describe("Takes this action in place of the policy's"),
  nudge: section(Object.fromEntries(PRESSURES.map((name) => [name, amount])) as Record<Pressure, typeof amount>)
    .optional()
    .describe("Adds from −1 to 1 to each named pressure's sum"),
};

export const KINDS = ["lesion", "silence", "set", "force", "nudge"] as const;

export const interventionsSchema = list(section(INTERVENTION_KEYS), 0, LIMITS.interventions, "interventions");

export type Intervention = z.output<typeof interventionsSchema>[number];
export type InterventionConfig = z.input<typeof interventionsSchema>[number];

const isGiven = (value: unknown) =>
  value !== undefined && (typeof value === "string" || Object.keys(value ?? {}).length > 0);

/** Spells out each lesion's signals, for a policy that reads `extensions`. */
export const resolveInterventions = (given: readonly Intervention[], extensions: readonly ExtensionName[]) =>
  given.map((own, index): Intervention => {
    if (!KINDS.some((kind) => isGiven(own[kind])))
      throw new ConfigError([index], `would change nothing; expected one of ${KINDS.join(", ")}`);
    const { lesion } = own;
    return lesion ? { ...own, lesion: beneath([index, "lesion"], () => resolveLesion(lesion, extensions)) } : own;
  });

/** Those whose signals they blank or ask about. */
export const extensionsOfInterventions = (interventions: readonly Intervention[]) =>
  extensionsBehind(
    interventions.flatMap(({ when = "", lesion = [] }) => [
      ...lesion,
      ...registry.extensions.signals.flatMap(({ name }) =>
        RegExp(`\\b(observed|input)\\.${name}\\b`).test(when) ? name : [],
      ),
    ]),
  );

/** In a few words, for a frame's events. */
export function describeIntervention({ lesion, silence, set, force, nudge }: Intervention): string {
  const briefly = (names: unknown[], what: string) =>
    names.length > 3 || names.some((name) => typeof name === "object") ? `${names.length} ${what}` : names.join(" ");
  const parts = [
    lesion && `lesion ${briefly(lesion, "signals")}`,
    silence && `silence ${briefly(silence, "parts")}`,
    set && `set ${briefly(Object.keys(set), "fields")}`,
    force && `force ${force}`,
    nudge && `nudge ${briefly(Object.keys(nudge), "pressures")}`,
  ];
  return parts.filter(Boolean).join(", ");
}
