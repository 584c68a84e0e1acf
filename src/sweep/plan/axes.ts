// The ways in which a plan's conditions differ: each key of its grid, and its named conditions.

import { LIMITS } from "../../config/limits.js";
import { type Change, flattenKeys } from "../../config/overrides.js";
import { isRecord, spelling } from "../../config/parsing.js";
import { parseRange } from "../../config/seeds.js";
import { beneath, ConfigError, didYouMean, quote } from "../../errors.js";

export type Label = string | number;

export interface Axis {
  key: string;
  levels: { label: Label; changes: Change[] }[];
}

/** The key of the axis of named conditions. */
export const VARIANT = "variant";

/** These two sections' keys explain themselves. */
export const shortKey = (key: string) => key.replace(/^(perception|thresholds)\./, "");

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
    Object.entries(value)
      .map(([key, part]) => `${key}:${labelOfPart(part)}`)
      .join(" ") || "none"
  );
}

function valuesOf(given: unknown): unknown[] {
  const range = typeof given === "string" ? parseRange(given) : undefined;
  if (range && range[0] <= range[1] && range[1] - range[0] < LIMITS.conditions) {
    return Array.from({ length: range[1] - range[0] + 1 }, (_, index) => range[0] + index);
  }
  if (Array.isArray(given) && given.length > 0) return given;
  throw new ConfigError([], `expected a list of values, such as [a, b], or a range such as 0..3, got ${quote(given)}`);
}

export function gridAxes(grid: Record<string, unknown>): Axis[] {
  const seen = new Set<string>();
  return beneath(["grid"], () => flattenKeys(grid)).map(({ keys, path, value }) => {
    const key = keys.join(".");
    if (seen.has(key)) throw new ConfigError(["grid", ...path], `"${key}" is given twice`);
    seen.add(key);
    const labels = new Set<string>();
    const levels = beneath(["grid", ...path], () => valuesOf(value)).map((level, position) => {
      const origin = ["grid", ...path, position];
      const label = labelOf(level, position);
      if (labels.has(String(label)))
        throw new ConfigError(origin, `expected values that differ in name, got ${quote(label)} twice`);
      labels.add(String(label));
      return { label, changes: [{ keys, value: level, origin }] };
    });
    return { key, levels };
  });
}

export function variantAxis(conditions: Record<string, Record<string, unknown> | null>): Axis {
  const levels = Object.entries(conditions).map(([label, changed]) => ({
    label,
    changes: beneath(["conditions", label], () => flattenKeys(changed ?? {})).map(({ keys, path, value }) => ({
      keys,
      value,
      origin: ["conditions", label, ...path],
    })),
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

function findLevel({ levels }: Axis, value: unknown): number {
  const labels = levels.map(({ label }) => String(label));
  const wanted = String(labelOf(value, 0));
  const level = labels.includes(wanted) ? labels.indexOf(wanted) : labels.map(spelling).indexOf(spelling(wanted));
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
export function controlLevels(
  axes: readonly Axis[],
  control: string | Record<string, unknown> | undefined,
): (number | undefined)[] {
  const variants = axes.find(({ key }) => key === VARIANT);
  if (control === undefined) {
    if (!variants) return axes.map(() => 0);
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
  const chosen = typeof control === "string" ? [{ keys: [VARIANT], path: [], value: control }] : flattenKeys(control);
  for (const { keys, path, value } of chosen) {
    const axis = axes.find(({ key }) => key === keys.join("."));
    if (!axis)
      throw new ConfigError(
        ["control", ...path],
        `expected a key of the grid (${axes.map(({ key }) => key).join(", ") || "it has none"})`,
      );
    levels[axes.indexOf(axis)] = beneath(["control", ...path], () => findLevel(axis, value));
  }
  return levels;
}
