// The ways in which a plan's conditions differ: each key of its grid, and its named conditions.

import { LIMITS } from "../../config/limits.js";
import { type Change, changesIn } from "../../config/overrides.js";
import { entriesOf, isRecord, plainNumbers, spelling } from "../../config/parsing.js";
import { parseRange } from "../../config/seeds.js";
import { beneath, ConfigError, didYouMean, quote } from "../../errors.js";
import { nameOfFile } from "../../policies/node/loader.js";

export type Label = string | number;

export interface Axis {
  key: string;
  levels: { label: Label; changes: Change[] }[];
  /** The real path of the file that a value of this key stands for, if it does. */
  fileOf?(value: unknown): string | undefined;
}

/** The key of the axis of named conditions. */
export const VARIANT = "variant";

/** The key of the axis of a sampled design. */
export const POINT = "point";

/** These two sections' keys explain themselves. */
export const shortKey = (key: string) => key.replace(/^(perception|thresholds)\./, "");

/** SQL and Spark would read a dot as a step into a structure. */
export const columnOf = (key: string) => shortKey(key).replaceAll(".", "_");

export function nameOf(axes: readonly { key: string }[], labels: readonly Label[]): string {
  return axes.map(({ key }, axis) => (key === VARIANT ? labels[axis] : `${shortKey(key)}=${labels[axis]}`)).join(", ");
}

function labelOf(value: unknown, position: number, depth = 0): Label {
  if (typeof value === "number") return value;
  if (value === null || depth > 4) return "none";
  const labelOfPart = (part: unknown) => labelOf(part, position, depth + 1);
  if (Array.isArray(value)) return value.map(labelOfPart).join("+") || "none";
  if (!isRecord(value)) return String(value);
  if ("terrain" in value) return `map ${position + 1}`;
  if (typeof value.name === "string") return value.name;
  return (
    entriesOf(value)
      .map(([key, part]) => `${key}:${labelOfPart(part)}`)
      .join(" ") || "none"
  );
}

/** Such as "0..1 by 0.25". Without a step, it is one in the last decimal place. */
function fractionalRange(text: string): number[] | undefined {
  const [, ...typed] =
    /^\s*(-?\d*\.?\d+)\s*\.\.\s*(-?\d*\.?\d+)(?:\s+(?:by|step)\s+(\d*\.?\d+))?\s*$/i.exec(text) ?? [];
  // Whole numbers of the last place, so that 0.1 + 0.2 is 0.3.
  const scale = 10 ** Math.max(...typed.map((part) => part?.split(".")[1]?.length ?? 0));
  const [first = 0, last = -1, step = 1] = typed.flatMap((part) => (part ? Math.round(Number(part) * scale) : []));
  const steps = (last - first) / step;
  if (!(steps >= 0 && steps < LIMITS.conditions)) return undefined;
  if (!Number.isInteger(steps))
    throw new ConfigError([], `expected a step that ends at ${typed[1]}, got ${quote(text)}`);
  return Array.from({ length: steps + 1 }, (_, index) => (first + index * step) / scale);
}

function valuesOf(given: unknown): unknown[] {
  const range = typeof given === "string" ? parseRange(given) : undefined;
  if (range && range[0] <= range[1] && range[1] - range[0] < LIMITS.conditions) {
    return Array.from({ length: range[1] - range[0] + 1 }, (_, index) => range[0] + index);
  }
  const fractions = typeof given === "string" && fractionalRange(given);
  if (fractions) return fractions;
  if (Array.isArray(given) && given.length > 0) return plainNumbers(given) as unknown[];
  throw new ConfigError(
    [],
    `expected a list of values, such as [a, b], or a range such as 0..3 or 0..1 by 0.25, got ${quote(given)}`,
  );
}

/** Files of one name are told apart by as many of their folders as it takes. */
function labelOfFile(file: string, namesakes: readonly string[]): string {
  const others = namesakes.filter((other) => other !== file);
  let folders = 0;
  while (others.some((other) => nameOfFile(other, folders) === nameOfFile(file, folders))) folders++;
  return nameOfFile(file, folders);
}

export function gridAxes(grid: object, findFile: (key: string, name: string) => string | undefined): Axis[] {
  const seen = new Set<string>();
  return changesIn(grid, ["grid"]).map(({ keys, value, origin: place }) => {
    const key = keys.join(".");
    if (seen.has(key)) throw new ConfigError(place, `"${key}" is given twice`);
    if (key === VARIANT)
      throw new ConfigError(place, "stands for the named conditions; expected them under conditions");
    seen.add(key);
    const fileOf = (level: unknown) => (typeof level === "string" ? findFile(key, level) : undefined);
    const values = beneath(place, () => valuesOf(value));
    const files = values.map(fileOf);
    const namesakes = new Map<string, string[]>();
    for (const file of files)
      if (file) namesakes.set(nameOfFile(file), [...(namesakes.get(nameOfFile(file)) ?? []), file]);
    const labels = new Set<string>();
    const levels = values.map((level, position) => {
      const [origin, file] = [[...place, position], files[position]];
      const label = file ? labelOfFile(file, namesakes.get(nameOfFile(file)) ?? []) : labelOf(level, position);
      if (labels.has(String(label)))
        throw new ConfigError(origin, `expected values that differ in name, got ${quote(label)} twice`);
      labels.add(String(label));
      return { label, changes: [{ keys, value: level, origin }] };
    });
    return { key, levels, fileOf };
  });
}

export function variantAxis(conditions: ReadonlyMap<string, object | null>): Axis {
  const levels = [...conditions].map(([label, changed]) => ({
    label,
    changes: changesIn(changed ?? {}, ["conditions", label]),
  }));
  return { key: VARIANT, levels };
}

/** Every combination of levels, as positions along each axis. The last axis varies fastest. */
export function cellsOf(axes: readonly Axis[]): number[][] {
  const count = axes.reduce((product, { levels }) => product * levels.length, 1);
  if (count > LIMITS.conditions)
    throw new ConfigError(["grid"], `expected at most ${LIMITS.conditions} conditions, got ${count}`);
  return axes.reduce<number[][]>(
    (cells, { levels }) => cells.flatMap((cell) => levels.map((_, level) => [...cell, level])),
    [[]],
  );
}

function findLevel({ levels, fileOf }: Axis, value: unknown): number {
  const labels = levels.map(({ label }) => String(label));
  const wanted = String(labelOf(value, 0));
  const file = fileOf?.(value);
  const level =
    [
      file ? levels.findIndex(({ changes }) => fileOf?.(changes[0]?.value) === file) : -1,
      labels.indexOf(wanted),
      labels.map(spelling).indexOf(spelling(wanted)),
      // YAML reads the name 0.10 as the number 0.1.
      labels.findIndex((label) => String(Number(label.replaceAll("_", ""))) === wanted),
    ].find((found) => found >= 0) ?? -1;
  if (level < 0)
    throw new ConfigError(
      [],
      `expected one of ${labels.slice(0, 12).join(", ")}, got ${quote(value)}; ${didYouMean(wanted, labels)}`,
    );
  return level;
}

/**
 * For each axis, the level that a cell's control has, or nothing where it has the cell's own.
 * Unless the plan says, the control is the condition named "control", or else the first.
 */
export function controlLevels(axes: readonly Axis[], control: string | object | undefined): (number | undefined)[] {
  const variants = axes.find(({ key }) => key === VARIANT);
  if (control === undefined) {
    // The points of a design are not compared with each other.
    if (!variants) return axes.map(({ key }) => (key === POINT ? undefined : 0));
    const named = variants.levels.findIndex(({ label }) => spelling(String(label)) === "control");
    return axes.map((axis) => (axis === variants ? Math.max(0, named) : undefined));
  }
  if (typeof control === "string" && !variants) {
    throw new ConfigError(
      ["control"],
      `expected values for keys of the grid, since no condition is named, got ${quote(control)}`,
    );
  }
  const levels = axes.map((): number | undefined => undefined);
  const chosen =
    typeof control === "string"
      ? [{ keys: [VARIANT], value: control, origin: ["control"] }]
      : changesIn(control, ["control"]);
  for (const { keys, value, origin } of chosen) {
    const axis = axes.find(({ key }) => key === keys.join("."));
    if (!axis)
      throw new ConfigError(
        origin,
        `expected a key of the grid (${axes.map(({ key }) => key).join(", ") || "it has none"})`,
      );
    if (levels[axes.indexOf(axis)] !== undefined) throw new ConfigError(origin, `"${axis.key}" is given twice`);
    levels[axes.indexOf(axis)] = beneath(origin, () => findLevel(axis, value));
  }
  return levels;
}
