import * as fc from "fast-check";
import { sweep } from "salticid";
import { expect, test } from "vitest";
import { estimateDifference } from "../dist/stats/contrast.js";
import { estimateMean, estimatePaired, sampleOf } from "../dist/stats/estimate.js";
import { decimals, formatInterval, percents } from "../dist/stats/format.js";
import { cohensD, joinMoments, momentsOf } from "../dist/stats/moments.js";
import { adjustByHolm } from "../dist/stats/multiple.js";
import { needs } from "../dist/stats/requirement.js";
import { SHARE } from "../dist/stats/scale.js";
import { twoSidedP } from "../dist/stats/student.js";
import { joinUnitMoments, sumByUnit, unitMomentsOf, unitMomentsOfSums } from "../dist/stats/units.js";
import { check, cli } from "./support";

const ends = ({ low, high }) => [low, high];
const near = (values, digits) => values.map((value) => expect.closeTo(value, digits));
const wave = (count, phase = 0) =>
  Float64Array.from({ length: count }, (_, n) => 3 * Math.sin(n + phase) + (n % 7) + phase);
const sample = (values) => sampleOf(values, "episode");
const repeated = (...runs) => sample(runs.flatMap(([value, count]) => Array(count).fill(value)));
const RATE = { range: SHARE, binary: true };

// The expected values are SciPy's, from stats.t, binomtest(...).proportion_ci(method="wilson") and ttest_ind.
test.each([
  [2, [-20.62874980966, 24.15316276408]],
  [5, [0.39615792422, 4.96594518504]],
  [30, [1.98710053801, 3.93318252473]],
  [1001, [2.82237915574, 3.18249978312]],
  [1002, [2.8223165537, 3.18207841775]],
  [100000, [2.9819336875, 3.0180750342]],
])("Student's interval for %i values", (count, interval) =>
  expect(ends(estimateMean(sample(wave(count))))).toEqual(near(interval, 6)),
);

test.each([
  [0, 10, [0.0, 0.27753279986]],
  [7, 20, [0.1811918241, 0.56714572331]],
  [20, 20, [0.83887484195, 1.0]],
])("Wilson's interval for %i of %i", (successes, count, interval) =>
  expect(ends(estimateMean(repeated([1, successes], [0, count - successes]), RATE))).toEqual(near(interval, 9)),
);

test.each([
  [2.5, 3.7, 0.071822],
  [0.3, 40, 0.765731],
  [1.7, 50000, 0.0891371],
  [1.96, 1000000000.0, 0.0499958],
  [9, 2000, 5.11657e-19],
])("the p-value of t = %f on %f degrees of freedom", (t, freedom, p) =>
  expect(twoSidedP(t, freedom) / p).toBeCloseTo(1, 3),
);

test("Welch's interval", () => {
  const { low, high, p } = estimateDifference(sample(wave(5, 1)), sample(wave(8)));
  expect([low, high, p]).toEqual(near([-1.5091898, 2.0552843, 0.7416644], 5));
});

test("Bonett and Price's interval is never empty", () => {
  // By hand: 1/12 on each side, so the standard error is sqrt(2/12 / 12).
  expect(ends(estimatePaired(repeated([0, 10]), RATE))).toEqual(near([-0.230984, 0.230984], 6));
  expect(ends(estimatePaired(repeated([1, 5], [-1, 1], [0, 24]), RATE))).toEqual(near([-0.042737, 0.292737], 5));
});

test("the error over clusters is the sandwich's, with their sizes unequal", () => {
  const values = Float64Array.of(1, 2, 3, 7, 9, 4, Number.NaN, 6);
  const units = unitMomentsOfSums(sumByUnit(values, [0, 0, 0, 1, 1, 2, 2, 3], 5));
  const mean = 32 / 7;
  const squares = (6 - 3 * mean) ** 2 + (16 - 2 * mean) ** 2 + (4 - mean) ** 2 + (6 - mean) ** 2;
  const margin = (3.182446305 * Math.sqrt((4 / 3) * squares)) / 7;
  const estimate = estimateMean({ values: momentsOf(values), unit: "map", units });
  expect([estimate.units, ...ends(estimate)]).toEqual([4, ...near([mean - margin, mean + margin], 6)]);
});

test("few differing units widen an interval, none give none, and only construction gives a width of zero", () => {
  const oneBite = estimateMean(repeated([0, 24], [1, 1]));
  expect([oneBite.method, oneBite.high > 0.17]).toEqual(["widened_t", true]);
  expect(estimateMean(repeated([0.1, 25]))).toMatchObject({ low: null, high: null, method: "too few" });
  expect(estimateMean(repeated([3, 25]), { exact: true })).toMatchObject({ low: 3, high: 3 });
  expect(formatInterval(estimateMean(repeated([0, 25])), decimals(2))).toBe("[too few]");
  expect(formatInterval({ mean: 0.5, low: 0.49999, high: 0.50001 }, percents(2))).toBe("[49.9990, 50.0010]");
});

test("Holm's adjustment", () => {
  const adjusted = adjustByHolm([0.01, 0.04, null, 0.03].map((p) => ({ p })));
  expect(adjusted.map(({ p_holm }) => p_holm)).toEqual([0.04, 0.09, null, 0.09]);
});

test("a requirement holds only over the whole interval", () => {
  const estimate = { mean: 0.5, low: 0.2, high: 0.8 };
  const holds = (...bound) => needs("it", estimate, ...bound).holds;
  expect([holds("≥", 0.3), holds("≥", 0.2), holds("≤", 0.7), holds("≤", 0.8)]).toEqual([false, true, false, true]);
  expect(needs("it", { mean: 9, low: null, high: null }, ">", 0).holds).toBe(false);
});

test("Cohen's d pools the deviations, and has no value without spread", () => {
  expect(cohensD(momentsOf(wave(50, 1)), momentsOf(wave(30)))).toBeCloseTo(0.326432577361, 10);
  expect(cohensD(momentsOf(Float64Array.of(1, 1)), momentsOf(Float64Array.of(2, 2)))).toBeNaN();
});

test("moments found in pieces are those of the whole, missing values apart", () =>
  check(
    fc.property(
      fc.array(
        fc.tuple(
          fc.oneof(fc.integer({ min: 1e6, max: 1e6 + 9 }), fc.constant(Number.NaN)),
          fc.integer({ min: 1, max: 3 }),
        ),
      ),
      fc.nat(10),
      (pairs, cut) => {
        const [values, counts] = [0, 1].map((at) => Float64Array.from(pairs, (pair) => pair[at]));
        const approximately = (moments) =>
          Object.fromEntries(Object.entries(moments).map(([name, value]) => [name, expect.closeTo(value, 3)]));
        expect(joinMoments(momentsOf(values.subarray(0, cut)), momentsOf(values.subarray(cut)))).toEqual(
          approximately(momentsOf(values.filter((value) => value > 0))),
        );
        const piece = (...span) => unitMomentsOf(values.subarray(...span), counts.subarray(...span));
        expect(joinUnitMoments(piece(0, cut), piece(cut))).toEqual(approximately(piece(0)));
      },
    ),
    200,
  ));

test("results name their unit, and take the wider where there are two", async () => {
  const unitsOf = async (plan) => {
    const { metrics, effects } = (await sweep({ seeds: "0..39", grid: { noise: ["none", "low"] }, ...plan }))
      .conditions[1];
    return [metrics.return, effects.return].map(({ unit, units }) => `${units} ${unit}`);
  };
  const lives = { episodes: 6, extensions: { aversion: {}, lifetime: 3 } };
  expect(await unitsOf({ episodes: 6 })).toEqual(["240 episode", "240 episode"]);
  expect(await unitsOf(lives)).toEqual(["80 life", "80 life"]);
  expect(await unitsOf({ map: { pool: "0..4" } })).toEqual(["5 map", "5 map"]);
  expect(await unitsOf({ ...lives, map: { pool: "0..2" } })).toEqual(["3 map", "3 map"]);
  expect(
    await unitsOf({
      ...lives,
      seeds: "0..1",
      episodes: 60,
      extensions: { aversion: {}, lifetime: 0 },
      map: { pool: "0..49" },
    }),
  ).toEqual(["2 life", "2 life"]);
  expect(await unitsOf({ grid: { "map.pool": ["0..3", "10..15"] } })).toEqual(["6 map", "10 map"]);
  expect(cli("sweep", "--seeds", "0..99", "--set", "map={pool: 0..9}").stdout).toContain("Intervals are over 10 maps.");
});
