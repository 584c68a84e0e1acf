// How often a stated 95% interval misses the value from all of the blocks together.
// BLOCKS=1000 measures it more closely, and prints the table of docs/statistics.md.

import { readFileSync } from "node:fs";
import { uniformInt } from "pure-rand/distribution/uniformInt";
import { mersenne } from "pure-rand/generator/mersenne";
import { expect, test } from "vitest";
import { COLUMN_NAMES, newRows } from "../dist/rollout/rows.js";
import { estimateDifference } from "../dist/stats/contrast.js";
import { estimateMean, sampleOf } from "../dist/stats/estimate.js";
import { meanOf } from "../dist/stats/moments.js";
import { SHARE } from "../dist/stats/scale.js";
import { MapTally } from "../dist/sweep/map-tally.js";
import { loadPlan } from "../dist/sweep/plan/load.js";
import { episodesIn, episodesOf } from "../dist/sweep/spans.js";
import { summarise } from "../dist/sweep/summary.js";
import { tallyRows } from "../dist/sweep/tally.js";

const BLOCKS = Number(process.env.BLOCKS ?? 300);
const SCALE = process.env.BLOCKS ? 10 : 1;
const random = mersenne(20270104);
const draw = (count, below) => Array.from({ length: count }, () => uniformInt(random, 0, below - 1));

function expectMisses(design, estimates, truth, [least, most] = [0, 0.1]) {
  const stated = estimates.filter(({ low }) => low !== null);
  const share = stated.filter(({ low, high }) => truth < low || truth > high).length / stated.length;
  if (process.env.BLOCKS)
    console.log(`${design}: ${(100 * share).toFixed(1)}% of ${stated.length} stated, in ${estimates.length} blocks`);
  expect(stated.length, design).toBeGreaterThan(estimates.length / 3);
  expect(stated.every(({ low, high }) => high > low)).toBe(true);
  expect(share, design).toBeGreaterThanOrEqual(least);
  expect(share, design).toBeLessThanOrEqual(most);
}

/** Plays a plan once. Its units then stand for the whole population, and blocks are drawn from them independently. */
async function population(config, episodesInUnit = 1) {
  const { plan, runner } = await loadPlan(config);
  const count = episodesOf(plan);
  const rows = runner.play(episodesIn(plan, { first: 0, end: count }));
  function summaryOf(picks, own = plan, mapOf = undefined) {
    const block = newRows(picks.length * own.conditions.length);
    for (const name of COLUMN_NAMES) {
      const [to, from] = [block[name], rows[name]];
      for (let row = 0; row < to.length; row++)
        to[row] = from[Math.floor(row / picks.length) * count + picks[row % picks.length]];
    }
    if (mapOf) block.map.set(picks.map((_, at) => mapOf(at)));
    const maps = new MapTally(own);
    if (mapOf) maps.add(block);
    return summarise(own, tallyRows(block, own), maps).conditions.at(-1);
  }
  const episodesOfUnits = (units) =>
    units.flatMap((unit) => Array.from({ length: episodesInUnit }, (_, at) => unit * episodesInUnit + at));
  const blocksOf = (units, blocks = BLOCKS) =>
    Array.from({ length: blocks }, () => summaryOf(episodesOfUnits(draw(units, count / episodesInUnit))));
  return { rows, summaryOf, blocksOf, whole: summaryOf([...Array(count).keys()]) };
}

const expectEffects = (design, blocks, whole, metric, bounds) =>
  expectMisses(
    `${design}, ${metric}`,
    blocks.map(({ effects }) => effects[metric]),
    whole.effects[metric].mean,
    bounds,
  );

test("paired episodes", async () => {
  const { blocksOf, whole } = await population({
    seeds: `0..${10_000 * SCALE - 1}`,
    grid: { noise: ["none", "medium"] },
  });
  for (const episodes of [10, 30]) {
    const blocks = blocksOf(episodes, 2 * BLOCKS);
    for (const metric of ["survival", "bites", "return"])
      expectEffects(`${episodes} paired episodes`, blocks, whole, metric);
  }
  const blocks = blocksOf(1000, 4 * BLOCKS);
  for (const metric of ["survival", "bites", "return"])
    expectEffects("1000 paired episodes", blocks, whole, metric, [0.03, 0.07]);
});

test("lives", async () => {
  const flags = readFileSync("examples/studies/wary-or-naive.yaml", "utf8").replace(
    /seeds: .*/,
    `seeds: 0..${800 * SCALE - 1}`,
  );
  const { blocksOf, whole } = await population((await import("yaml")).parse(flags), 20);
  const blocks = blocksOf(60);
  expect(blocks[0].effects.bites).toMatchObject({ unit: "life", units: 60 });
  for (const metric of ["survival", "bites", "return"]) expectEffects("60 lives", blocks, whole, metric);
  if (process.env.BLOCKS) expectEffects("1000 lives", blocksOf(1000), whole, "bites", [0.03, 0.07]);
}, 600_000);

test("maps", async () => {
  const count = 150 * SCALE;
  const { rows, summaryOf, whole } = await population({
    seeds: `0..${100 * count - 1}`,
    map: { pool: `0..${count - 1}` },
  });
  const onMap = Array.from({ length: count }, () => []);
  for (const [row, map] of rows.map.entries()) onMap[map].push(row);
  for (const [size, bounds] of [[10], [100], ...(process.env.BLOCKS ? [[1000, [0.03, 0.07]]] : [])]) {
    const { plan } = await loadPlan({ map: { pool: `0..${size - 1}` } });
    const blocks = Array.from({ length: size > 10 ? BLOCKS / 2 : BLOCKS }, () => {
      const drawn = draw(size, count).flatMap((map, place) => onMap[map].map((row) => [row, place]));
      return summaryOf(
        drawn.map(([row]) => row),
        plan,
        (at) => drawn[at][1],
      );
    });
    expect(blocks[0].metrics.return).toMatchObject({ unit: "map", units: size });
    for (const metric of ["survival", "return"]) {
      const truth = metric === "return" ? whole.mean_return : whole.survival_rate;
      expectMisses(
        `a pool of ${size} maps, ${metric}`,
        blocks.map(({ metrics }) => metrics[metric]),
        truth,
        bounds,
      );
    }
  }
}, 600_000);

// Each of 48 runs of 500,000 steps, scored on 1,000 holdout episodes.
test.each(Object.entries(JSON.parse(readFileSync("test/fixtures/training-runs.json", "utf8"))))(
  "training runs: %s",
  (name, runs) => {
    const scale = name === "survival" ? { range: SHARE } : {};
    const some = (count) =>
      sampleOf(
        draw(count, runs.length).map((run) => runs[run]),
        "training run",
      );
    const blocks = (estimate) => Array.from({ length: 4 * BLOCKS }, estimate);
    for (const count of [3, 5]) {
      expectMisses(
        `${count} runs, ${name}`,
        blocks(() => estimateMean(some(count), scale)),
        meanOf(runs),
      );
      expectMisses(
        `${count} runs against as many, ${name}`,
        blocks(() => estimateDifference(some(count), some(count), scale)),
        0,
        [0, 0.05],
      );
    }
    expectMisses(
      `1000 runs, ${name}`,
      blocks(() => estimateMean(some(1000), scale)),
      meanOf(runs),
      [0.03, 0.07],
    );
  },
);
