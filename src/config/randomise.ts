// Settings that are drawn anew for each episode. The kernel draws among whole worlds, so these become a list of them.

import { uniformInt } from "pure-rand/distribution/uniformInt";
import { mersenne } from "pure-rand/generator/mersenne";
import { ConfigError, quote } from "../errors.js";
import { type Change, changesIn } from "./overrides.js";

/** They decide the shape of a batch or of its results. A pool already draws maps. */
const FIXED = ["map", "max_ticks", "extensions", "start", "task", "level", "split", "randomise"];

/** Rounded up to as many for each map. */
const MOST_WORLDS = 512;

const RANGE = /^\s*(-?\d*\.?\d+)\s*\.\.\s*(-?\d*\.?\d+)\s*$/;

interface Choice extends Pick<Change, "keys" | "origin"> {
  /** Infinite for a range of fractions. */
  count: number;
  /** The value that far through its own, from 0 up to 1. */
  at(share: number): unknown;
}

function choiceOf({ keys, value, origin }: Change): Choice {
  if (FIXED.includes(keys[0] ?? "")) throw new ConfigError(origin, `expected a key other than ${FIXED.join(", ")}`);
  if (Array.isArray(value) && value.length > 0)
    return { keys, origin, count: value.length, at: (share) => value[Math.floor(share * value.length)] };
  const [, first, last] = (typeof value === "string" && RANGE.exec(value)) || [];
  const [low, high] = [Number(first), Number(last)];
  if (!(low <= high))
    throw new ConfigError(origin, `expected a list, or a rising range such as 2..6 or 0.0..0.3, got ${quote(value)}`);
  if (`${first}${last}`.includes("."))
    return { keys, origin, count: Infinity, at: (share) => low + share * (high - low) };
  return { keys, origin, count: high - low + 1, at: (share) => low + Math.floor(share * (high - low + 1)) };
}

export const choicesIn = (randomise: object): Choice[] => changesIn(randomise, ["randomise"]).map(choiceOf);

/** The numbers below `count`. */
export function shuffled(count: number, seed: number): Int32Array {
  const random = mersenne(seed | 0);
  const order = new Int32Array(count);
  for (let item = 0; item < count; item++) {
    const place = uniformInt(random, 0, item);
    order[item] = order[place] as number;
    order[place] = item;
  }
  return order;
}

/**
 * The changes of each world that an episode may get. World i is on map i modulo `maps`. Every combination is on every
 * map if that makes few enough worlds. Otherwise they are a Latin hypercube, so each key's values are evenly spread.
 */
export function drawsOf(randomise: object, maps: number): Change[][] {
  const choices = choicesIn(randomise);
  const combinations = choices.reduce((product, { count }) => product * count, 1);
  const each = Math.min(combinations, Math.ceil(MOST_WORLDS / maps));
  const orders = each < combinations ? choices.map((_, index) => shuffled(each * maps, index)) : undefined;
  return Array.from({ length: each * maps }, (_, world) => {
    let rest = Math.floor(world / maps);
    return choices.map(({ keys, origin, count, at }, index) => {
      const share = orders ? ((orders[index]?.[world] ?? 0) + 0.5) / (each * maps) : ((rest % count) + 0.5) / count;
      rest = Math.floor(rest / count);
      return { keys, origin, value: at(share) };
    });
  });
}
