// Changing one value of a config, as `--set` and the cells of a grid do.

import { ConfigError, type KeyPath, quote } from "../errors.js";
import { isRecord, respell, spelling } from "./parsing.js";
import { PREDATOR_PRESETS } from "./presets.js";

const DEEPEST = 8;

export interface Change {
  keys: string[];
  value: unknown;
  /** Where it was asked for: a flag, or a place in a plan. */
  origin: KeyPath;
}

/** Whether one of two paths lies at or under the other. */
export const overlap = (a: KeyPath, b: KeyPath) =>
  a.slice(0, b.length).every((key, depth) => spelling(String(key)) === spelling(String(b[depth])));

/** "world.noise.visual" and "noise.visual" name the same key; so do "predators[0]" and "predators.0". */
export function splitKey(key: string): string[] {
  const keys = key
    .replace(/\[(\d+)\]/g, ".$1")
    .split(".")
    .map(spelling);
  if (keys.length > DEEPEST || keys.includes(""))
    throw new ConfigError([], `expected a key such as noise.preset, got ${quote(key)}`);
  return keys[0] === "world" && keys.length > 1 ? keys.slice(1) : keys;
}

/** Spells nested keys out, down to the values that are set whole. */
export function flattenKeys(values: object, path: string[] = []): { keys: string[]; path: string[]; value: unknown }[] {
  return Object.entries(values).flatMap(([key, value]) => {
    const keys = splitKey([...path, key].join("."));
    const isSection =
      isRecord(value) && Object.keys(value).length > 0 && !(keys.join() === "map" && "terrain" in value);
    return isSection ? flattenKeys(value, [...path, key]) : [{ keys, path: [...path, key], value }];
  });
}

/** What a shorthand stands for, once a key reaches inside it. */
function expand(name: string, value: unknown): unknown {
  if (name === "predators") return value ?? ["lizard"];
  if (typeof value !== "string") return value;
  if (name === "noise" || name === "reward") return { preset: value };
  return Object.entries(PREDATOR_PRESETS).find(([preset]) => preset === spelling(value))?.[1] ?? value;
}

/** A copy of `config` with one value set. Choosing a preset keeps the overrides beside it, in either order. */
export function withValue(config: unknown, keys: readonly string[], value: unknown, name = ""): unknown {
  const [key, ...rest] = keys;
  if (key === undefined) {
    if (isRecord(value) && name !== "map" && config !== undefined) {
      return Object.entries(value).reduce<unknown>(
        (merged, [inner, part]) => withValue(merged, [spelling(inner)], part, name),
        config,
      );
    }
    const choosesPreset = typeof value === "string" && isRecord(config) && (name === "noise" || name === "reward");
    return choosesPreset ? withValue(config, ["preset"], value) : value;
  }
  const current = expand(name, config);
  if (Array.isArray(current)) {
    if (!/^\d+$/.test(key) || Number(key) > current.length) {
      throw new ConfigError([], `expected a position from 0 to ${current.length} in ${name}, got ${quote(key)}`);
    }
    return current.toSpliced(Number(key), 1, withValue(current[Number(key)], rest, value, key));
  }
  const record = isRecord(current) ? respell(current, [key]) : {};
  return { ...record, [key]: withValue(Object.hasOwn(record, key) ? record[key] : undefined, rest, value, key) };
}

export const withChanges = (config: unknown, changes: readonly Pick<Change, "keys" | "value">[]): unknown =>
  changes.reduce((changed, { keys, value }) => withValue(changed, keys, value), config);

/** A resolved world spells out what its presets and its task stood for. That must give way to a new one. */
export function changeResolved(world: object, changes: readonly Pick<Change, "keys" | "value">[]): unknown {
  const chooses = (name: string) =>
    changes.some(({ keys, value }) => typeof value === "string" && [name, `${name}.preset`].includes(keys.join(".")));
  const stale = [...["noise", "reward"].filter(chooses), ...(chooses("task") ? ["max_ticks"] : [])];
  const kept = Object.fromEntries(Object.entries(world).filter(([key]) => !stale.includes(key)));
  const opened = chooses("task") ? withValue(kept, ["reward", "rest_hunger_relief"], undefined) : kept;
  return withChanges(opened, changes);
}
