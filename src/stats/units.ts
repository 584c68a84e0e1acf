// What an interval needs to know of the means of independent units, in a space that does not grow with their number.
//
// A unit of n values weighs n², because that is its share in the cluster-robust variance of the mean of all values.

export interface UnitMoments {
  units: number;
  weight: number;
  /** The weighted mean, and the weighted sums of the 2nd, 3rd and 4th powers of the deviations from it. */
  centre: number;
  m2: number;
  m3: number;
  m4: number;
  least: number;
  most: number;
  /** How many units are at `least`, at `most`, and at zero, which is where ties fall. */
  atLeast: number;
  atMost: number;
  atZero: number;
}

/** NaN marks a unit with no value. Without `counts`, each unit is one value. */
export function unitMomentsOf(means: Float64Array, counts?: Float64Array): UnitMoments {
  let units = 0;
  let weight = 0;
  let sum = 0;
  let least = Number.POSITIVE_INFINITY;
  let most = Number.NEGATIVE_INFINITY;
  for (let unit = 0; unit < means.length; unit++) {
    const mean = means[unit] as number;
    if (Number.isNaN(mean)) continue;
    const count = counts ? (counts[unit] as number) : 1;
    units++;
    weight += count * count;
    sum += count * count * mean;
    if (mean < least) least = mean;
    if (mean > most) most = mean;
  }
  const centre = units > 0 ? sum / weight : 0;
  let [m2, m3, m4, atLeast, atMost, atZero] = [0, 0, 0, 0, 0, 0];
  for (let unit = 0; unit < means.length; unit++) {
    const mean = means[unit] as number;
    if (Number.isNaN(mean)) continue;
    const count = counts ? (counts[unit] as number) : 1;
    const deviation = mean - centre;
    const square = count * count * deviation * deviation;
    m2 += square;
    m3 += square * deviation;
    m4 += square * deviation * deviation;
    atLeast += +(mean === least);
    atMost += +(mean === most);
    atZero += +(mean === 0);
  }
  return { units, weight, centre, m2, m3, m4, least, most, atLeast, atMost, atZero };
}

/** Pébay's update (Sandia report 2008-6212), with weights in place of counts. */
export function joinUnitMoments(a: UnitMoments, b: UnitMoments): UnitMoments {
  if (a.units === 0 || b.units === 0) return a.units === 0 ? b : a;
  const weight = a.weight + b.weight;
  const [p, q, shift] = [a.weight / weight, b.weight / weight, b.centre - a.centre];
  const between = weight * p * q * shift ** 2;
  const [least, most] = [Math.min(a.least, b.least), Math.max(a.most, b.most)];
  return {
    units: a.units + b.units,
    weight,
    centre: a.centre + q * shift,
    m2: a.m2 + b.m2 + between,
    m3: a.m3 + b.m3 + between * shift * (p - q) + 3 * shift * (p * b.m2 - q * a.m2),
    m4:
      a.m4 +
      b.m4 +
      between * shift ** 2 * (p * p - p * q + q * q) +
      6 * shift ** 2 * (p * p * b.m2 + q * q * a.m2) +
      4 * shift * (p * b.m3 - q * a.m3),
    least,
    most,
    atLeast: (a.least === least ? a.atLeast : 0) + (b.least === least ? b.atLeast : 0),
    atMost: (a.most === most ? a.atMost : 0) + (b.most === most ? b.atMost : 0),
    atZero: a.atZero + b.atZero,
  };
}

/** The sums and counts of some units' values. */
export interface UnitSums {
  sums: Float64Array;
  counts: Float64Array;
}

/** `unitOf` numbers each value's unit, from 0. `units` is how many there are, or sums to add to. NaN marks a missing value. */
export function sumByUnit(values: Float64Array, unitOf: ArrayLike<number>, units: number | UnitSums): UnitSums {
  const { sums, counts } =
    typeof units === "number" ? { sums: new Float64Array(units), counts: new Float64Array(units) } : units;
  for (let at = 0; at < values.length; at++) {
    if (Number.isNaN(values[at])) continue;
    const unit = unitOf[at] as number;
    (sums[unit] as number) += values[at] as number;
    (counts[unit] as number)++;
  }
  return { sums, counts };
}

export const unitMomentsOfSums = ({ sums, counts }: UnitSums) =>
  unitMomentsOf(
    sums.map((sum, unit) => sum / (counts[unit] as number)),
    counts,
  );
