import { readFileSync } from "node:fs";
import { join } from "node:path";
import { attribute, merge, report, sweep, verify } from "salticid";
import { expect, test } from "vitest";
import { cli, cliJson, fileWith, scratch } from "./support";

const ONE = { threads: 1 };
const meansOf = (items, measure) =>
  Object.fromEntries(items.map(({ name, names, effects }) => [name ?? names.join("+"), effects[measure].mean]));

test("values and interactions are those worked out by hand from an ordinary sweep", async () => {
  const [plan, over] = [{ seeds: "0..199", policy: "trained" }, ["vision", "smell", "sleep_center"]];
  const silent = [{ silence: "sleep_center" }];
  const conditions = {
    vsm: null,
    sm: { lesion: "vision" },
    vm: { lesion: "smell" },
    m: { lesion: ["vision", "smell"] },
    vs: { interventions: silent },
    s: { lesion: "vision", interventions: silent },
    v: { lesion: "smell", interventions: silent },
    none: { lesion: ["vision", "smell"], interventions: silent },
  };
  const swept = (await sweep({ ...plan, conditions }, ONE)).conditions;
  const { vsm, sm, vm, m, vs, s, v, none } = Object.fromEntries(
    swept.map(({ name, mean_return }) => [name, mean_return]),
  );
  const { factors, interactions, total } = await attribute(plan, { ...ONE, over });
  const near = (value) => expect.closeTo(value, 10);
  expect(meansOf(factors, "return")).toEqual({
    vision: near((v - none) / 3 + (vs - s) / 6 + (vm - m) / 6 + (vsm - sm) / 3),
    smell: near((s - none) / 3 + (vs - v) / 6 + (sm - m) / 6 + (vsm - vm) / 3),
    sleep_center: near((m - none) / 3 + (vm - v) / 6 + (sm - s) / 6 + (vsm - vs) / 3),
  });
  expect(meansOf(interactions, "return")["vision+smell"]).toEqual(near((vs - v - s + none + vsm - vm - sm + m) / 2));
  expect(total.return.mean).toEqual(near(vsm - none));
});

/** It turns on the spot, which `turned` counts, only if it senses something. Any of these is above zero when intact. */
const planted = (test) => ({
  policy: fileWith("planted.js", `export default () => (s) => (${test} ? "ORIENT_UP" : "STAY");`),
  seeds: "0..39",
  max_ticks: 3,
  measures: { turned: "recent_orients > 0" },
});

test("it finds the one sense that a policy uses, and shares the credit between two that stand in for each other", async () => {
  const over = ["vision", "smell", "interoception"];
  const one = await attribute(planted("s.food_smell_strength > 0"), { ...ONE, over });
  expect(meansOf(one.factors, "turned")).toEqual({ vision: 0, smell: expect.closeTo(1, 12), interoception: 0 });
  const either = await attribute(planted("s.food_smell_strength > 0 || s.hunger > 0"), { ...ONE, over });
  expect(meansOf(either.factors, "turned")).toEqual({ vision: 0, smell: 0.5, interoception: 0.5 });
  expect(meansOf(either.interactions, "turned")).toEqual({
    "vision+smell": 0,
    "vision+interoception": 0,
    "smell+interoception": -1,
  });
  // One lesion at a time shows nothing.
  expect(either.conditions.find(({ name }) => name === "without smell").effects.turned.mean).toBe(0);
});

test("past ten factors it samples orders, whose values still add up and find the cause", async () => {
  const plan = { ...planted("s.food_smell_strength > 0 && s.hunger > 0 && s.health > 0"), seeds: "0..3" };
  const { factors, permutations, total, interactions } = await attribute(plan, {
    ...ONE,
    over: "signals",
    permutations: 16,
  });
  const used = factors.filter(({ effects }) => effects.turned.mean !== 0);
  expect([factors.length, permutations, interactions]).toEqual([75, 16, []]);
  expect(used.map(({ name }) => name).sort()).toEqual(["food_smell_strength", "health", "hunger"]);
  expect(used.reduce((sum, { effects }) => sum + effects.turned.mean, 0)).toBeCloseTo(total.turned.mean, 12);
  for (const { effects } of used)
    expect([effects.turned.low < 1 / 3, effects.turned.high > 1 / 3]).toEqual([true, true]);
});

test("its bundle is the same from shards, verifies, and is drawn with its caveat", async () => {
  const [plan, folder] = [{ task: "scan", policy: "reference", seeds: "0..59" }, scratch()];
  const options = { ...ONE, over: ["vision", "memory", "modules"] };
  const whole = await attribute(plan, options);
  const shards = ["1/2", "2/2"].map((shard, at) => ({ shard, out: join(folder, String(at)) }));
  for (const shard of shards) await attribute(plan, { ...options, ...shard });
  const out = join(folder, "merged");
  const merged = await merge(
    shards.map((shard) => shard.out),
    { ...ONE, out },
  );
  expect([merged.digest, merged.factors]).toEqual([whole.digest, whole.factors]);
  expect(whole.factors[0].effects.score.unit).toBe("map");
  expect(await verify(out, ONE)).toMatchObject({ ok: true });
  expect(readFileSync(await report(out), "utf8")).toMatch(/Only training without the part[\s\S]*<svg/);
});

test("the command attributes the seven senses by default", () => {
  const { factors, conditions } = cliJson("attribute", "--seeds=0..9", "--threads=1");
  expect([factors.length, conditions.length]).toEqual([7, 128]);
  expect(cli("attribute", "--seeds=0..9", "--over=vision,smell").stdout).toMatch(/all together/);
});

test.each([
  [{}, { over: "modules" }, /over: expected a brain/],
  [{ policy: "trained" }, { over: ["vision", "alert_centre"] }, /alert_centre.*alert_center/],
  [{}, { over: ["senses", "smell"] }, /smell twice/],
  [{}, { permutations: 9 }, /permutations: expected an even/],
  [{ grid: { noise: ["none", "low"] } }, {}, /one condition/],
])("%j with %j is refused", (plan, options, message) => expect(attribute(plan, options)).rejects.toThrow(message));

test("its intervals cover the true values and interaction", async () => {
  const rule =
    "random() < 0.3 * (s.food_smell_strength > 0) + 0.1 * (s.hunger > 0) + 0.4 * (s.food_smell_strength * s.hunger > 0)";
  const policy = fileWith("chance.js", `export default ({ random }) => (s) => (${rule} ? "ORIENT_UP" : "STAY");`);
  const plan = { policy, max_ticks: 1, food_smell_range: 30, measures: { turned: "recent_orients > 0" } };
  const truths = [0.5, 0.3, 0.4];
  const misses = [0, 0, 0];
  for (let run = 0; run < 150; run++) {
    const seeds = `${30 * run}..${30 * run + 29}`;
    const { factors, interactions } = await attribute({ ...plan, seeds }, { ...ONE, over: ["smell", "hunger"] });
    for (const [at, { effects }] of [...factors, ...interactions].entries())
      misses[at] += Number(effects.turned.low > truths[at] || effects.turned.high < truths[at]);
  }
  expect(Math.max(...misses) / 150).toBeLessThanOrEqual(0.09);
  expect(Math.max(...misses)).toBeGreaterThan(0);
});

test("the manual's example runs", () => {
  const { factors } = cliJson("attribute", "examples/attribution/dusk.yaml", "--over=daylight", "--seeds=0..39");
  expect(factors[0].effects.retreat.low).toBeGreaterThan(0);
});
