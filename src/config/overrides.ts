// The one way of laying settings over each other: flags, a grid's cells, named conditions and variants.
//
// A config gives defaults, which any change replaces. Changes that are made together must all hold: the more specific
// goes on top of the broader, lesions add up, and two values for one key are refused.

import { beneath, ConfigError, type KeyPath, quote } from "../errors.js";
import { EXTENSIONS } from "../registry/extensions.js";
import { canonicalJson } from "../registry/hash.js";
import { entriesOf, isRecord, plainNumbers, recordFrom, spelling } from "./parsing.js";
import { NOISE_PRESETS, PREDATOR_PRESETS } from "./presets.js";
import { REWARD_PRESETS } from "./rewards.js";
import { TASKS } from "./tasks.js";

const DEEPEST = 8;

/** The sections that a preset's name may stand for, each with all the keys that a preset fills. */
const PRESET_SECTIONS = new Map<string, object>([
  ["noise", NOISE_PRESETS.none],
  ["reward", REWARD_PRESETS.classic],
]);

/** Lists of names, to which each change adds its own. */
const CUMULATIVE = ["lesion", "drop", "recurrent", "withhold"];

export interface Change {
  keys: string[];
  value: unknown;
  /** Where it was asked for: a flag, or a place in a config. */
  origin: KeyPath;
}

/** A change that the program makes itself needs no origin. */
export type Setting = Pick<Change, "keys" | "value"> & Partial<Change>;

/** Whether one of two paths lies at or under the other. */
export const overlap = (a: KeyPath, b: KeyPath) =>
  a.slice(0, b.length).every((key, depth) => spelling(String(key)) === spelling(String(b[depth])));

/** "world.noise.visual" and "noise.visual" name the same key; so do "predators[0]" and "predators.00". */
export function splitKey(key: string): string[] {
  const keys = key
    .replace(/\[(\d+)\]/g, ".$1")
    .split(".")
    .map((part) => spelling(part).replace(/^0+(?=\d+$)/, ""));
  if (keys.length > DEEPEST || keys.includes(""))
    throw new ConfigError([], `expected a key such as noise.preset, got ${quote(key)}`);
  return keys[0] === "world" && keys.length > 1 ? keys.slice(1) : keys;
}

const hasKeys = (value: unknown): value is object => isRecord(value) && entriesOf(value).length > 0;

/** A change for each value in a set of keys, which may be nested or dotted. `origin` is where the set stands. */
export function changesIn(values: object, origin: KeyPath = [], above: readonly string[] = []): Change[] {
  return entriesOf(values).flatMap(([key, value]) => {
    const place = [...origin, key];
    const keys = beneath(place, () => splitKey([...above, key].join(".")));
    const isSection = hasKeys(value) && !(keys.join() === "map" && "terrain" in value);
    return isSection ? changesIn(value, place, keys) : [{ keys, value, origin: place }];
  });
}

/** One form for each meaning: a change for each single value, and `noise: low` for `noise.preset: low`. */
function normalise({ keys, value, origin = keys }: Setting): Change[] {
  const parts = hasKeys(value) && keys.at(-1) !== "map" ? changesIn(value, origin, keys) : [{ keys, value, origin }];
  return parts.map((part) => {
    const [section = "", key] = part.keys.slice(-2);
    const isPreset = key === "preset" && PRESET_SECTIONS.has(section) && typeof part.value === "string";
    return isPreset ? { ...part, keys: part.keys.slice(0, -1) } : part;
  });
}

const childOf = (mapping: object, key: string) => entriesOf(mapping).find(([own]) => spelling(own) === key);

/** What a shorthand stands for, once a key reaches inside it; nothing if `value` is no shorthand. */
function expand(name: string, value: unknown): object | undefined {
  if (value === true) return {};
  if (typeof value !== "string") return undefined;
  if (PRESET_SECTIONS.has(name)) return { preset: value };
  return childOf(PREDATOR_PRESETS, spelling(value))?.[1] as object | undefined;
}

const givesAll = (given: unknown, wanted: unknown): boolean =>
  isRecord(wanted)
    ? isRecord(given) && Object.entries(wanted).every(([key, part]) => givesAll(childOf(given, key)?.[1], part))
    : given !== undefined;

/** A copy of `config`, which stands under the key `name`, with one value set. */
function withValue(config: unknown, keys: readonly string[], value: unknown, name = ""): unknown {
  const [key, ...rest] = keys;
  if (key === undefined) {
    if (!isRecord(config) || name === "map") return value;
    // Switching a section on, or choosing its preset, keeps the values in it.
    if (value === true && [...EXTENSIONS, "goal", "plume"].includes(name)) return config;
    if (isRecord(value)) return config;
    if (typeof value !== "string" || !PRESET_SECTIONS.has(name)) return value;
    if (givesAll(config, PRESET_SECTIONS.get(name)))
      throw new ConfigError([], `would change nothing, as every value of ${name} is given; expected one or the other`);
    return withValue(config, ["preset"], value);
  }
  const current = expand(name, config) ?? config ?? (name === "predators" ? ["lizard"] : {});
  if (Array.isArray(current)) {
    if (name === "world") return current.map((world) => withValue(world, keys, value));
    if (!/^\d+$/.test(key) || Number(key) > current.length)
      throw new ConfigError([], `expected a position from 0 to ${current.length} in ${name}, got ${quote(key)}`);
    return current.toSpliced(Number(key), 1, withValue(current[Number(key)], rest, value, key));
  }
  const mapping = isRecord(current) ? current : {};
  const [written = key, old] = childOf(mapping, key) ?? [];
  return recordFrom(new Map(entriesOf(mapping)).set(written, withValue(old, rest, value, key)));
}

/** Whether setting `keys` inside `value` would undo what it says, rather than add detail to it. */
function contradicts(value: unknown, [key, ...rest]: readonly string[], name: string): boolean {
  if (key === undefined) return true;
  if (Array.isArray(value)) {
    if (name === "world") return value.some((world) => contradicts(world, [key, ...rest], ""));
    return contradicts(value[Number(key)], rest, key);
  }
  if (!isRecord(value)) return !expand(name, value) || (key === "name" && rest.length === 0);
  const child = childOf(value, key);
  return child !== undefined && contradicts(child[1], rest, key);
}

const isCumulative = ({ keys }: Change) => CUMULATIVE.includes(keys.at(-1) ?? "");
const sameKey = (a: Change, b: Change) => a.keys.length === b.keys.length && overlap(a.keys, b.keys);
const textOf = ({ value }: Change) => canonicalJson(plainNumbers(value));

/** From the broadest to the most specific, and each key once. */
function reconcile(changes: readonly Change[]): Change[] {
  const settled: Change[] = [];
  for (const change of changes.toSorted((a, b) => a.keys.length - b.keys.length)) {
    const twin = settled.find((other) => sameKey(other, change));
    if (twin && isCumulative(change)) {
      const names = new Set([twin.value ?? [], change.value ?? []].flat());
      settled[settled.indexOf(twin)] = { ...twin, value: [...names] };
    } else if (!twin || textOf(twin) !== textOf(change)) {
      const rival = settled.find(
        ({ keys, value }) =>
          overlap(keys, change.keys) && contradicts(value, change.keys.slice(keys.length), keys.at(-1) ?? ""),
      );
      if (rival) {
        const problem = `would undo ${rival.origin.join(".")}; expected ${change.keys.join(".")} in one or the other`;
        throw new ConfigError(change.origin, problem);
      }
      settled.push(change);
    }
  }
  return settled;
}

/**
 * A copy of `config` with every change made. If the config keeps its world, or a list of them, under `world`, give its
 * `ownKeys`: a change to any other key is then a change to each world.
 */
export function withChanges(config: unknown, changes: readonly Setting[], ownKeys?: object): unknown {
  // What is no set of keys is left for its schema to refuse.
  if (!isRecord(config)) return config;
  const route = (change: Change) =>
    !ownKeys || Object.hasOwn(ownKeys, change.keys[0] ?? "") ? change : { ...change, keys: ["world", ...change.keys] };
  return reconcile(changes.flatMap(normalise).map(route)).reduce<unknown>(
    (changed, { keys, value, origin }) => beneath(origin, () => withValue(changed, keys, value)),
    config,
  );
}

/**
 * For each of several conditions, its own changes and the `shared` ones, which are flags. A condition that sets the very
 * key of a flag keeps its value, so that its name stays true. A flag that none would take is refused.
 */
export function shareChanges(shared: readonly Change[], conditions: readonly (readonly Change[])[]): Change[][] {
  const parts = shared.flatMap(normalise);
  const taken = conditions.map((own) => {
    const set = own.flatMap(normalise);
    return parts.filter((part) => isCumulative(part) || !set.some((change) => sameKey(change, part)));
  });
  const lost = parts.find((part) => !taken.some((own) => own.includes(part)));
  if (lost) throw new ConfigError(lost.origin, "would change nothing, as every condition sets that key itself");
  return conditions.map((own, index) => [...(taken[index] ?? []), ...own]);
}

/**
 * A resolved world spells out what its presets and its task stood for. That must give way to a new one, and all
 * of it to a task of the benchmark. * Each layer of changes gives defaults for the next.
 */
export function changeResolved(world: object, ...layers: (readonly Setting[])[]): unknown {
  const changes = layers.flat().flatMap(normalise);
  const chooses = (name: string) =>
    changes.some(({ keys, value }) => typeof value === "string" && keys.join() === name);
  if (changes.some(({ keys, value }) => keys.join() === "task" && Object.hasOwn(TASKS, spelling(String(value)))))
    return layers.reduce<unknown>((changed, layer) => withChanges(changed, layer), {});
  const stale = [...[...PRESET_SECTIONS.keys()].filter(chooses), ...(chooses("task") ? ["max_ticks"] : [])];
  const kept = Object.fromEntries(Object.entries(world).filter(([key]) => !stale.includes(key)));
  const opened = chooses("task") ? withValue(kept, ["reward", "rest_hunger_relief"], undefined) : kept;
  return layers.reduce((changed, layer) => withChanges(changed, layer), opened);
}

const withoutHeading = (path: KeyPath) => (path[0] === "world" ? path.slice(1) : path);

/** The change that a mistake lies in, as a mistake at that change's origin. */
export function blameChange(changes: readonly Change[], { path, problem }: ConfigError): ConfigError | undefined {
  const own = withoutHeading(path);
  // The most specific change that holds the mistake, or else one that lies inside it.
  const closeness = ({ keys }: Change) => (keys.length <= own.length ? keys.length : 0);
  const suspects = changes.filter(({ keys }) => own.length > 0 && overlap(keys, own));
  const cause = suspects.sort((a, b) => closeness(a) - closeness(b)).at(-1);
  return cause && new ConfigError([...cause.origin, ...own.slice(cause.keys.length)], problem);
}
