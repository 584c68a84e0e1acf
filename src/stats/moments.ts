// Counts, means and spreads that can be found in pieces and joined.

export interface Moments {
  count: number;
  mean: number;
  /** The sum of squared deviations from the mean. */
  squares: number;
}

export const sum = (values: readonly number[]) => values.reduce((total, value) => total + value, 0);

const NO_MOMENTS: Moments = { count: 0, mean: 0, squares: 0 };

/** NaN marks a missing value. */
export function momentsOf(values: Float64Array): Moments {
  let count = 0;
  let sum = 0;
  for (let index = 0; index < values.length; index++) {
    const value = values[index] as number;
    if (Number.isNaN(value)) continue;
    count++;
    sum += value;
  }
  if (count === 0) return NO_MOMENTS;
  const mean = sum / count;
  let squares = 0;
  for (let index = 0; index < values.length; index++) squares += ((values[index] as number) - mean) ** 2 || 0;
  return { count, mean, squares };
}

/** Chan, Golub and LeVeque's update, which loses no precision to a large mean. */
export function joinMoments(a: Moments, b: Moments): Moments {
  if (a.count === 0 || b.count === 0) return a.count === 0 ? b : a;
  const count = a.count + b.count;
  const shift = b.mean - a.mean;
  return {
    count,
    mean: a.mean + (shift * b.count) / count,
    squares: a.squares + b.squares + (shift * shift * a.count * b.count) / count,
  };
}

/** The sample standard deviation; NaN for fewer than two values. */
export const deviationOf = ({ count, squares }: Moments): number =>
  count > 1 ? Math.sqrt(squares / (count - 1)) : Number.NaN;

/** NaN for no values. */
export function meanOf(values: ArrayLike<number>): number {
  const { count, mean } = momentsOf(Float64Array.from(values));
  return count > 0 ? mean : Number.NaN;
}

/** A difference in units of a spread: 0 if there is no difference, and NaN if there is one but no spread. */
export function standardise(difference: number, deviation: number): number {
  return difference === 0 ? 0 : deviation > 0 ? difference / deviation : Number.NaN;
}

export const pooledDeviationOf = (a: Moments, b: Moments) =>
  Math.sqrt((a.squares + b.squares) / (a.count + b.count - 2));

export const cohensD = (a: Moments, b: Moments): number =>
  a.count === 0 || b.count === 0 ? Number.NaN : standardise(a.mean - b.mean, pooledDeviationOf(a, b));
