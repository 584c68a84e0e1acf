// What a saved file must agree with us about, and how to say where it does not.

import * as z from "zod";
import { quote, SalticidError } from "../errors.js";
import { canonicalJson, hashOf } from "./hash.js";
import { ACTIONS, INTERFACES } from "./interfaces.js";

/** The meaning of observations and actions, without any prose. */
export const contractSchema = z.object({
  schema_version: z.number(),
  actions: z.array(z.string()).readonly(),
  interfaces: z.array(
    z.object({
      name: z.string(),
      observation_key: z.string(),
      role: z.string(),
      version: z.number(),
      outputs: z.array(z.string()).readonly(),
      signals: z.array(z.object({ name: z.string(), min: z.number(), max: z.number() })).readonly(),
    }),
  ),
});

export type Contract = z.output<typeof contractSchema>;

export const CONTRACT: Contract = {
  schema_version: 1,
  actions: ACTIONS,
  interfaces: INTERFACES.map(({ parent: _, ...meaning }) => meaning),
};

export const FINGERPRINT = hashOf(CONTRACT);

function differenceInList(what: string, saved: readonly unknown[], ours: readonly unknown[]): string | undefined {
  for (let index = 0; index < Math.max(saved.length, ours.length); index++) {
    if (saved[index] !== ours[index])
      return `${what} ${index} is ${quote(saved[index])} there and ${quote(ours[index])} here`;
  }
}

function differenceInInterface(saved: Contract["interfaces"][number], ours: typeof saved): string | undefined {
  for (const key of ["observation_key", "role", "version"] as const) {
    if (saved[key] !== ours[key]) return `its ${key} is ${quote(saved[key])} there and ${quote(ours[key])} here`;
  }
  const signals = ({ signals }: typeof saved) => signals.map(({ name, min, max }) => `${name} (${min} to ${max})`);
  return (
    differenceInList("signal", signals(saved), signals(ours)) ?? differenceInList("output", saved.outputs, ours.outputs)
  );
}

function firstDifference(saved: Contract): string {
  for (const [index, ours] of CONTRACT.interfaces.entries()) {
    const theirs = saved.interfaces[index];
    if (theirs?.name !== ours.name)
      return `interface ${ours.name} is ${theirs ? `named ${theirs.name}` : "missing"} there`;
    const difference = differenceInInterface(theirs, ours);
    if (difference) return `in interface ${ours.name}, ${difference}`;
  }
  const extra = saved.interfaces[CONTRACT.interfaces.length];
  if (extra) return `interface ${extra.name} is missing here`;
  return (
    differenceInList("action", saved.actions, CONTRACT.actions) ??
    `the schema version is ${saved.schema_version} there and ${CONTRACT.schema_version} here`
  );
}

/** The policy is exact_match_required: signals are never remapped by guesswork. */
export function requireSameContract(saved: Contract, what: string): void {
  if (canonicalJson(saved) === canonicalJson(CONTRACT)) return;
  throw new SalticidError(
    "INCOMPATIBLE",
    `${what} was saved with other interfaces, and an exact match is required: ${firstDifference(saved)}`,
  );
}
