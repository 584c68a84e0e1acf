import fc from "fast-check";
import { expect, test } from "vitest";
import { joinMoments, momentsOf } from "../dist/stats/moments.js";
import { bootstrapInterval, cohensD, studentInterval, wilsonInterval } from "../dist/stats/statistics.js";
import { check } from "./support";

const near = (values, digits) => values.map((value) => expect.closeTo(value, digits));
const wave = (count, phase = 0) =>
  Float64Array.from({ length: count }, (_, n) => 3 * Math.sin(n + phase) + (n % 7) + phase);

// The expected values are SciPy's, from stats.t.interval, binomtest(...).proportion_ci(method="wilson") and stats.bootstrap.
test.each([
  [2, [-20.62874980966, 24.15316276408]],
  [5, [0.39615792422, 4.96594518504]],
  [30, [1.98710053801, 3.93318252473]],
  [1001, [2.82237915574, 3.18249978312]],
  [1002, [2.8223165537, 3.18207841775]],
  [100000, [2.9819336875, 3.0180750342]],
])("Student's interval for %i values", (count, interval) =>
  expect(studentInterval(momentsOf(wave(count)))).toEqual(near(interval, 6)),
);

test.each([
  [0, 10, [0.0, 0.27753279986]],
  [7, 20, [0.1811918241, 0.56714572331]],
  [20, 20, [0.83887484195, 1.0]],
  [230000, 1000000, [0.22917622156, 0.23082585282]],
])("Wilson's interval for %i of %i", (successes, count, interval) =>
  expect(wilsonInterval({ count, mean: successes / count })).toEqual(near(interval, 9)),
);

test("the bootstrap repeats, and is near SciPy's with 200,000 resamples", () => {
  expect(bootstrapInterval(wave(200))).toEqual(bootstrapInterval(wave(200)));
  expect(bootstrapInterval(wave(200))).toEqual(near([2.592, 3.377], 1));
});

test("Cohen's d pools the deviations, and has no value without spread", () => {
  expect(cohensD(momentsOf(wave(50, 1)), momentsOf(wave(30)))).toBeCloseTo(0.326432577361, 10);
  expect(cohensD(momentsOf(Float64Array.of(1, 1)), momentsOf(Float64Array.of(2, 2)))).toBeNaN();
});

test("moments found in pieces are those of the whole, missing values apart", () =>
  check(
    fc.property(
      fc.array(fc.oneof(fc.integer({ min: 1e6, max: 1e6 + 9 }), fc.constant(Number.NaN))),
      fc.nat(10),
      (numbers, cut) => {
        const values = Float64Array.from(numbers);
        const { count, mean, squares } = momentsOf(values.filter((value) => value > 0));
        expect(joinMoments(momentsOf(values.subarray(0, cut)), momentsOf(values.subarray(cut)))).toEqual({
          count,
          mean: expect.closeTo(mean, 6),
          squares: expect.closeTo(squares, 6),
        });
      },
    ),
    200,
  ));
