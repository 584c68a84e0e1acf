// A plan's `sample`: points spread over ranges of its keys.

import * as z from "zod";
import { LIMITS } from "../../config/limits.js";
import { type Change, changesIn } from "../../config/overrides.js";
import { choice, expecting, mapping, parse, section, whole } from "../../config/parsing.js";
import { beneath, ConfigError, quote } from "../../errors.js";
import { saltelliRows } from "../../stats/sensitivity.js";
import { pointsInCube } from "../../stats/sobol.js";
import { type Axis, POINT } from "./axes.js";

const METHODS = ["sobol", "random"] as const;

export const SAMPLE_KEYS = {
  method: choice(METHODS).default("sobol").describe("`sobol` is Saltelli's design, and gives sensitivity indices"),
  points: whole(2, LIMITS.conditions)
    .default(256)
    .describe("With `sobol`, each makes two more conditions than there are keys"),
  ranges: mapping("keys, each with its least and greatest value").describe(
    "Keys, each with its least and greatest value",
  ),
  seed: whole(0, LIMITS.seed).default(0).describe("Decides the points"),
};

export interface SampleConfig {
  method?: (typeof METHODS)[number];
  points?: number;
  ranges: Record<string, unknown>;
  seed?: number;
}

export const sampledDesignSchema = z.object({ kind: z.enum(METHODS), points: z.int(), keys: z.array(z.string()) });
export type SampledDesign = z.output<typeof sampledDesignSchema>;

const end = z.number(expecting("a number"));
const endsSchema = z.tuple([end, end], expecting("a least and a greatest value, such as [0, 1]"));

/** `takes` says whether the plan would accept a change. */
function rangeOf({ keys, value, origin }: Change, takes: (change: Change) => boolean) {
  const [, ...typed] = /^\s*(-?\d+)\s*\.\.\s*(-?\d+)\s*$/.exec(String(value)) ?? [];
  const [low, high] = beneath(origin, () => parse(endsSchema, typed.length > 0 ? typed.map(Number) : value));
  if (!(low < high)) throw new ConfigError(origin, `expected the least value and then a greater, got ${quote(value)}`);
  const isWhole =
    typed.length > 0 || ([low, high].every(Number.isInteger) && !takes({ keys, value: low + 0.5, origin }));
  return (share: number): Change => ({
    keys,
    value: isWhole ? low + Math.floor(share * (high - low + 1)) : low + share * (high - low),
    origin,
  });
}

export function sampleAxis(config: unknown, takes: (change: Change) => boolean): { axis: Axis; design: SampledDesign } {
  if (typeof config === "boolean")
    throw new ConfigError(
      ["sample"],
      "expected a method, points and ranges; for a brain's actions, write sample_actions",
    );
  const { method, points, ranges, seed } = beneath(["sample"], () => parse(section(SAMPLE_KEYS), config));
  const given = changesIn(ranges, ["sample", "ranges"]);
  const keys = given.map((range) => range.keys.join("."));
  const twice = given[keys.findIndex((key, index) => keys.indexOf(key) < index)];
  if (twice) throw new ConfigError(twice.origin, "is given twice");
  if (keys.length === 0 || keys.length > LIMITS.factors)
    throw new ConfigError(["sample", "ranges"], `expected 1 to ${LIMITS.factors} keys, got ${keys.length}`);
  const each = method === "sobol" ? keys.length + 2 : 1;
  if (points * each > LIMITS.conditions) {
    const problem = `expected at most ${Math.floor(LIMITS.conditions / each)}, for ${LIMITS.conditions} conditions, got ${points}`;
    throw new ConfigError(["sample", "points"], problem);
  }
  const scales = given.map((range) => rangeOf(range, takes));
  const rows =
    method === "sobol"
      ? pointsInCube(method, points, 2 * keys.length, seed).flatMap(saltelliRows)
      : pointsInCube(method, points, keys.length, seed);
  const levels = rows.map((row, label) => ({ label, changes: scales.map((scale, key) => scale(row[key] as number)) }));
  return { axis: { key: POINT, levels }, design: { kind: method, points, keys } };
}
