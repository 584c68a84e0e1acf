// Lists and ranges of seeds.

import { ConfigError, quote } from "../errors.js";
import { LIMITS } from "./limits.js";

/** First and last, inclusive. */
export type Range = [first: number, last: number];

/** Reads "7" or "0..9_999"; gives nothing for any other text. */
export function parseRange(text: string): Range | undefined {
  const [, first, last = first] = /^\s*(\d[\d_]*)\s*(?:\.\.\s*(\d[\d_]*)\s*)?$/.exec(text) ?? [];
  return first && last ? [Number(first.replaceAll("_", "")), Number(last.replaceAll("_", ""))] : undefined;
}

function toRange(part: unknown): Range {
  const range = typeof part === "string" || typeof part === "number" ? parseRange(String(part)) : undefined;
  if (!range || range[0] > range[1] || range[1] > LIMITS.seed || /^\s*0\d/.test(String(part))) {
    throw new ConfigError(
      [],
      `expected a seed from 0 to ${LIMITS.seed}, or a rising range such as 0..9999, got ${quote(part)}`,
    );
  }
  return range;
}

/** Sorted and joined, so that the same seeds always have the same form. */
export function parseSeeds(given: string | number | readonly (string | number)[]): Range[] {
  const parts = [given].flat().flatMap<unknown>((part) => {
    if (typeof part !== "string") return [part];
    // Or "0..9,999" would be ten seeds and the seed 999.
    if (/\.\.\s*\d{1,3}(,\d{3})+\s*$/.test(part)) {
      throw new ConfigError(
        [],
        `${quote(part)} is ambiguous; write thousands as 9999 or 9_999, and put a space after a list's commas`,
      );
    }
    return part.split(/[,;]/);
  });
  const joined: Range[] = [];
  for (const [first, last] of parts.map(toRange).sort(([a], [b]) => a - b)) {
    const previous = joined.at(-1);
    if (previous && first <= previous[1]) throw new ConfigError([], `expected each seed once, got ${first} twice`);
    if (previous && first === previous[1] + 1) previous[1] = last;
    else joined.push([first, last]);
  }
  if (joined.length === 0) throw new ConfigError([], "expected at least one seed, got none");
  return joined;
}

/** Typed alone, a whole number of hundreds is more likely how many seeds than which one. */
export function refuseCount(given: unknown): void {
  const count = typeof given === "string" ? Number(given.replaceAll("_", "")) : given;
  if (typeof count !== "number" || count <= 0 || count % 100 !== 0) return;
  const spellings = `0..${count - 1} for that many, or ${count}..${count} for that one`;
  throw new ConfigError([], `${count} could be a count of seeds or one seed; expected ${spellings}`);
}

export const countSeeds = (seeds: readonly Range[]) =>
  seeds.reduce((count, [first, last]) => count + last - first + 1, 0);

/** As many as there are, up to `count`. */
export const firstSeeds = (seeds: readonly Range[], count: number) =>
  seeds.flatMap(([first, last], at): Range[] => {
    const left = count - countSeeds(seeds.slice(0, at));
    return left > 0 ? [[first, Math.min(last, first + left - 1)]] : [];
  });

export const formatSeeds = (seeds: readonly Range[]) =>
  seeds.map(([first, last]) => (first === last ? first : `${first}..${last}`)).join(", ");
