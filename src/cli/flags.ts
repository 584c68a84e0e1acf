// Turns flags' text into values.

import { LIMITS } from "../config/limits.js";
import { splitKey } from "../config/overrides.js";
import { parse, whole } from "../config/parsing.js";
import { beneath, ConfigError, messageOf, quote } from "../errors.js";
import type { Change } from "../sweep/plan/axes.js";

export interface WorldFlags {
  set?: string[];
  policy?: string;
  lesion?: string[];
}

/** Text that is no number stays text, for the schema to quote. */
export const numeric = (text: string | undefined): unknown =>
  text && /^[\d.][\d_.e]*$/.test(text) ? Number(text.replaceAll("_", "")) : text;

export function wholeFlag<Given extends string | undefined>(name: string, text: Given, min: number, max: number) {
  const value = text === undefined ? undefined : beneath([`--${name}`], () => parse(whole(min, max), numeric(text)));
  return value as Given extends string ? number : undefined;
}

export const threadsFlag = (text: string | undefined) => wholeFlag("threads", text, 1, LIMITS.threads);

async function parseSetting(setting: string): Promise<Change> {
  const [, key, text] = /^([^=]+)=(.+)$/s.exec(setting) ?? [];
  if (!key || !text) throw new ConfigError(["--set"], `expected key=value, such as noise=low, got ${quote(setting)}`);
  const origin = [`--set ${key}`];
  const keys = beneath(origin, () => splitKey(key));
  const yaml = await import("yaml");
  try {
    const value: unknown = yaml.parse(text, { prettyErrors: false, logLevel: "error" });
    // A list of names may be typed without its brackets.
    const isNameList = typeof value === "string" && ["predators", "lesion"].includes(keys.join("."));
    return { keys, value: isNameList ? value.split(",") : value, origin };
  } catch (error) {
    throw new ConfigError(origin, `expected a YAML or JSON value, got ${quote(text)} (${messageOf(error)})`);
  }
}

export async function changesOf({ set = [], policy, lesion }: WorldFlags): Promise<Change[]> {
  const changes = await Promise.all(set.map(parseSetting));
  if (policy !== undefined) changes.push({ keys: ["policy"], value: policy, origin: ["--policy"] });
  if (lesion)
    changes.push({ keys: ["lesion"], value: lesion.flatMap((names) => names.split(",")), origin: ["--lesion"] });
  return changes;
}
