// Finds each condition's median episode exactly, in two passes and bounded memory.

import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { type Bundle, partName } from "../bundle/bundle.js";
import { decodeColumns } from "../bundle/table.js";
import { episodesIn } from "../spans.js";
import type { ConditionSummary } from "../summary.js";
import type { Exemplar } from "../tally.js";

/** Over all conditions. */
const MOST_BINS = 2 ** 21;

/** `number` is the episode's number in the plan. */
async function forEachReturn(
  bundle: Bundle,
  visit: (condition: number, value: number, number: number) => void,
): Promise<void> {
  const conditions = bundle.spec.plan.conditions.length;
  for (const { folder, span } of bundle.parts) {
    const count = span.end - span.first;
    const rows = await decodeColumns(await readFile(join(folder, partName(span))), count * conditions, ["return"]);
    for (let row = 0; row < rows.return.length; row++)
      visit(Math.floor(row / count), rows.return[row] as number, span.first + (row % count));
  }
}

/** By return. Of an even number it is the lower middle one, and of equal returns the earliest. */
export async function findMedians(bundle: Bundle, conditions: readonly ConditionSummary[]): Promise<Exemplar[]> {
  const bins = Math.min(2 ** 16, Math.floor(MOST_BINS / conditions.length));
  const searches = conditions.map(({ worst, best, episodes }) => ({
    binOf: (value: number) => Math.floor(((value - worst.return) / (best.return - worst.return || 1)) * (bins - 1)),
    counts: new Float64Array(bins),
    /** How many of the candidates rank below the median. */
    below: Math.floor((episodes - 1) / 2),
    bin: 0,
    candidates: new Map<number, { count: number; number: number }>(),
  }));
  type Search = (typeof searches)[number];

  await forEachReturn(bundle, (condition, value) => {
    const { counts, binOf } = searches[condition] as Search;
    counts[binOf(value)] = (counts[binOf(value)] as number) + 1;
  });
  for (const search of searches) {
    while (search.below >= (search.counts[search.bin] as number)) search.below -= search.counts[search.bin++] as number;
  }
  await forEachReturn(bundle, (condition, value, number) => {
    const { bin, binOf, candidates } = searches[condition] as Search;
    if (binOf(value) !== bin) return;
    const met = candidates.get(value) ?? { count: 0, number };
    met.count++;
    candidates.set(value, met);
  });

  return searches.map(({ below, candidates }) => {
    let passed = 0;
    const [value, { number }] = [...candidates]
      .sort(([a], [b]) => a - b)
      .find(([, { count }]) => {
        passed += count;
        return passed > below;
      }) as [number, { number: number }];
    const { seed, episode } = episodesIn(bundle.spec.plan, { first: number, end: number + 1 });
    return { seed: seed[0] as number, episode: episode[0] as number, return: value };
  });
}
