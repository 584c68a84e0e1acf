import { readFileSync } from "node:fs";
import { join } from "node:path";
import { report, sweep, verify } from "salticid";
import { describe, expect, test } from "vitest";
import { saltelliRows, sensitivityOf } from "../dist/stats/sensitivity.js";
import { pointsInCube } from "../dist/stats/sobol.js";
import { cli, contentsOf, fileWith, scratch } from "./support";

const ONE = { threads: 1 };

test("Sobol's points put one in each slice of every axis, and differ by seed", () => {
  const points = pointsInCube("sobol", 256, 40, 0);
  for (let axis = 0; axis < 40; axis++)
    expect(new Set(points.map((point) => Math.floor(256 * point[axis]))).size).toBe(256);
  expect(new Set(points.map(([x, y]) => `${Math.floor(8 * x)} ${Math.floor(8 * y)}`)).size).toBe(64);
  expect(pointsInCube("sobol", 256, 40, 0)).toEqual(points);
  expect(pointsInCube("sobol", 256, 40, 1)).not.toEqual(points);
});

describe("the indices of Ishigami's function", () => {
  const ishigami = (row) => {
    const [x, y, z] = row.map((share) => Math.PI * (2 * share - 1));
    return Math.sin(x) + 7 * Math.sin(y) ** 2 + 0.1 * z ** 4 * Math.sin(x);
  };
  const TRUTH = { first: [0.3139, 0.4424, 0], total: [0.5576, 0.4424, 0.2437] };

  test.each([
    ["sobol", 64, 0],
    ["random", 256, 0],
    ["random", 256, 2],
  ])("are covered, from %s points (%i) with a noise of %d", (method, count, spread) => {
    const runs = Array.from({ length: 200 }, (_, seed) => {
      const noise = pointsInCube("random", count, 5, 1e6 + seed);
      const results = pointsInCube(method, count, 6, seed).map((point, at) =>
        saltelliRows(point).map((row, place) => ishigami(row) + spread * Math.sqrt(12) * (noise[at][place] - 0.5)),
      );
      return sensitivityOf(results, 3, spread ** 2);
    });
    for (const [order, truths] of Object.entries(TRUTH))
      for (const [key, truth] of truths.entries()) {
        const misses = runs.filter((run) => run[key][order].low > truth || run[key][order].high < truth);
        expect(misses.length / runs.length).toBeLessThanOrEqual(0.09);
      }
  });
});

describe("a sample", () => {
  const policy = () =>
    fileWith(
      "idle.js",
      "export const params = { unused: 1, turn: 0.5 }; export default ({ params, random }) => () => (random() < params.turn ? 5 : 4);",
    );
  const ranges = {
    "reward.base_hunger_cost": [0.002, 0.05],
    vision_range: [1, 8],
    "params.unused": [0, 2],
    "params.turn": [0, 0.1],
  };

  test("by Sobol finds the key that matters, and is a bundle like any other", async () => {
    const out = scratch();
    const plan = { policy: policy(), seeds: "0..3", max_ticks: 60, sample: { points: 32, ranges } };
    const { sensitivity, conditions } = await sweep(plan, { ...ONE, out, csv: true });
    expect(conditions).toHaveLength(32 * 6);
    expect(sensitivity.return["reward.base_hunger_cost"].total.low).toBeGreaterThan(0.5);
    expect(sensitivity.return["params.unused"].total.mean).toBe(0);
    const valuesOf = (key) => new Set(conditions.map(({ labels }) => labels[key]));
    expect(valuesOf("vision_range")).toEqual(new Set([1, 2, 3, 4, 5, 6, 7, 8]));
    expect(valuesOf("params.unused").size).toBe(64);
    expect(readFileSync(join(out, "episodes.csv"), "utf8")).toMatch(
      /^condition,point,reward_base_hunger_cost,vision_range,params_unused,/,
    );
    expect(await verify(out, ONE)).toMatchObject({ ok: true });
    expect(readFileSync(await report(out), "utf8")).toContain("With interactions");
  });

  test("at random pairs named conditions at each point", async () => {
    const sample = { method: "random", points: 3, ranges: { food_count: "1..6" } };
    const { conditions, sensitivity } = await sweep(
      { seeds: "0..9", sample, conditions: { a: null, b: { lesion: "smell" } } },
      ONE,
    );
    expect(conditions.map(({ control }) => control)).toEqual([0, 1, 2].flatMap((point) => [null, `point=${point}, a`]));
    expect(sensitivity).toBeUndefined();
  });

  test.each([
    ["vison_range: [1, 8]", /yaml:4.*vison_range.*vision_range/],
    ["vision_range: [8, 1]", /yaml:4.*least value/],
    ["vision_range: [1, 80]", /yaml:4.*vision_range/],
    ["vision_range: 3", /yaml:4.*such as \[0, 1\]/],
    ["params.gain: [0, 1]", /yaml:4.*no such parameter/],
  ])("with the range %s is refused", (line, message) =>
    expect(sweep(fileWith("plan.yaml", `sample:\n  points: 4\n  ranges:\n    ${line}\n`))).rejects.toThrow(message),
  );
});

test("a grid takes fractional ranges, with exact decimals", async () => {
  const labelsOf = async (range) =>
    (await sweep({ seeds: 0, grid: { gust_depth: range } }, ONE)).conditions.map(({ labels }) => labels.gust_depth);
  expect(await labelsOf("0.1..0.4")).toEqual([0.1, 0.2, 0.3, 0.4]);
  expect(await labelsOf("0..1 by 0.25")).toEqual([0, 0.25, 0.5, 0.75, 1]);
  await expect(labelsOf("0..1 by 0.3")).rejects.toThrow(/step that ends at 1/);
});

describe("extend", () => {
  const plan = { grid: { noise: ["none", "low"] }, max_ticks: 30, occupancy: true };
  const options = { ...ONE, csv: true, transitions: true };

  test("ends with the digest and rows of a run that had the seeds from the start", async () => {
    const [out, fresh] = [scratch(), scratch()];
    await sweep({ ...plan, seeds: "0..599" }, { ...options, out });
    const grown = await sweep({ ...plan, seeds: "0..899, 2000..2009" }, { ...options, out, extend: true });
    const whole = await sweep({ ...plan, seeds: "0..899, 2000..2009" }, { ...options, out: fresh });
    expect([grown.digest, grown.conditions]).toEqual([whole.digest, whole.conditions]);
    expect(grown.resumed_episodes).toBeGreaterThan(1000);
    expect(readFileSync(join(out, "episodes.csv")).equals(readFileSync(join(fresh, "episodes.csv")))).toBe(true);
    expect(await verify(out, { ...ONE, sample: 10 })).toMatchObject({ ok: true });
  });

  test("refuses anything but later seeds, and is needed for those", async () => {
    const out = scratch();
    await sweep({ seeds: "5..9" }, { out });
    const before = contentsOf(out);
    await expect(sweep({ seeds: "5..19" }, { out })).rejects.toThrow(/give extend/);
    for (const seeds of ["0..19", "5..7"])
      await expect(sweep({ seeds }, { out, extend: true })).rejects.toThrow(/only later seeds/);
    await expect(sweep({ seeds: "5..19", noise: "low" }, { out, extend: true })).rejects.toThrow(/different plan/);
    expect(contentsOf(out)).toEqual(before);
  });
});

describe("precision", () => {
  test.each([
    [{ survival: 0.01 }, { conditions: { intact: null, blind: { lesion: "vision" } } }],
    [{ score: 0.02 }, { task: "scan", policy: "random", goal: { meals: 1 } }],
  ])("%j is reached by every mean and effect, without many seeds to spare", async (precision, plan) => {
    const { conditions } = await sweep(plan, { ...ONE, precision });
    const [[measure, wanted]] = Object.entries(precision);
    const estimates = conditions.flatMap(({ metrics, effects }) => [metrics[measure], effects?.[measure] ?? []].flat());
    const widest = Math.max(...estimates.map(({ low, high }) => (high - low) / 2));
    expect(widest).toBeLessThanOrEqual(wanted);
    expect(widest).toBeGreaterThan(0.6 * wanted);
  });

  test.each([
    [["--precision=survivl=0.1"], /survivl.*survival/],
    [["--precision=survival"], /measure=half-width/],
    [["--precision=survival=0.1", "--seeds=0..9"], /only the first/],
    [["--precision=meals=0.001", "--set=map={pool: 0..4, walls: 0.3}"], /maps alone/],
  ])("%j is refused", (flags, message) => expect(cli("sweep", "--threads=1", ...flags).stderr).toMatch(message));
});
