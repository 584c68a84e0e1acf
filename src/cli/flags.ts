// Turns flags' text into values.

import { LIMITS } from "../config/limits.js";
import { type Change, splitKey } from "../config/overrides.js";
import { parse, whole } from "../config/parsing.js";
import { beneath, ConfigError, messageOf, quote } from "../errors.js";

const TEXT_FLAGS = ["policy", "seeds", "variant", "task"] as const;
const NUMBER_FLAGS = ["reflexes", "episodes", "steps", "runs", "level"] as const;
const LIST_FLAGS = ["lesion", "curriculum"] as const;

/** Those that change a config. Each but `set` stands for the key of its name. */
export type WorldFlags = { [Name in (typeof TEXT_FLAGS | typeof NUMBER_FLAGS)[number]]?: string } & {
  [Name in (typeof LIST_FLAGS)[number] | "set"]?: string[];
};

/** Text that is no number stays text, for the schema to quote. */
export const numeric = (text: string | undefined): unknown =>
  text && /^(\d[\d_]*\.?[\d_]*|\.\d+)(e[-+]?\d+)?$/i.test(text) ? Number(text.replaceAll("_", "")) : text;

export function wholeFlag<Given extends string | undefined>(name: string, text: Given, min: number, max: number) {
  const value = text === undefined ? undefined : beneath([`--${name}`], () => parse(whole(min, max), numeric(text)));
  return value as Given extends string ? number : undefined;
}

export const threadsFlag = (text: string | undefined) => wholeFlag("threads", text, 1, LIMITS.threads);

/** An address in the environment stays out of the list of processes, and its password with it. */
export function queueFlag(given: string | true | undefined) {
  const queue = given === true ? process.env.SALTICID_QUEUE : given;
  if (given === true && !queue)
    throw new ConfigError(["--queue"], "expected the address of a Redis server, here or in SALTICID_QUEUE");
  return { queue, onNotice: (notice: string) => console.error(`salticid: ${notice}`) };
}

async function parseSetting(setting: string): Promise<Change> {
  const [, key, text] = /^([^=]+)=(.+)$/s.exec(setting) ?? [];
  if (!key || !text) throw new ConfigError(["--set"], `expected key=value, such as noise=low, got ${quote(setting)}`);
  const origin = [`--set ${key}`];
  const keys = beneath(origin, () => splitKey(key));
  const { mistakeIn, parseYaml, valueOfYaml } = await import("../config/node/yaml.js");
  try {
    const document = parseYaml(text);
    const mistake = mistakeIn(document);
    if (mistake) throw new Error(mistake.problem);
    const value = valueOfYaml(document);
    // A list of names may be typed without its brackets.
    const isNameList = typeof value === "string" && ["predators", "lesion", "withhold"].includes(keys.join("."));
    return { keys, value: isNameList ? value.split(",") : value, origin };
  } catch (error) {
    throw new ConfigError(origin, `expected a YAML or JSON value, got ${quote(text)} (${messageOf(error)})`);
  }
}

export const changeOf = (name: string, value: unknown): Change[] =>
  value === undefined ? [] : [{ keys: [name], value, origin: [`--${name}`] }];

export async function changesOf(flags: WorldFlags): Promise<Change[]> {
  return [
    ...(await Promise.all((flags.set ?? []).map(parseSetting))),
    ...TEXT_FLAGS.flatMap((name) => changeOf(name, flags[name])),
    ...NUMBER_FLAGS.flatMap((name) => changeOf(name, numeric(flags[name]))),
    ...LIST_FLAGS.flatMap((name) =>
      changeOf(
        name,
        flags[name]?.flatMap((names) => names.split(",")),
      ),
    ),
  ];
}
