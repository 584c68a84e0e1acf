// Shapley values and interactions, as weighted sums over the combinations that were played.

/** The weight of (a − b) − (c − d), where those are positions among the combinations. A factor that does nothing gets exactly 0. */
export type Term = readonly [weight: number, a: number, b: number, c: number, d: number];

const factorial = (count: number): number => (count < 2 ? 1 : count * factorial(count - 1));
const countBits = (bits: number): number => (bits === 0 ? 0 : 1 + countBits(bits & (bits - 1)));

/** Every combination is played, and its position has a bit for each factor that it lacks. */
function overOthers(factors: number, own: number, term: (weight: number, lacking: number) => Term): Term[] {
  const others = factors - countBits(own);
  return Array.from({ length: 2 ** factors }, (_, lacking) => lacking)
    .filter((lacking) => (lacking & own) === 0)
    .map((lacking) => {
      const count = countBits(lacking);
      return term((factorial(count) * factorial(others - count)) / factorial(others + 1), lacking);
    });
}

/** What having a factor adds, on average over every order in which the factors could be added. */
export const valueTerms = (factors: number, factor: number) =>
  overOthers(factors, 1 << factor, (weight, lacking) => [weight, lacking, lacking | (1 << factor), 0, 0]);

/** Grabisch and Roubens's index: how much more one factor adds with the other than without. Below 0, they stand in for each other. */
export function interactionTerms(factors: number, first: number, second: number): Term[] {
  const [i, j] = [1 << first, 1 << second];
  return overOthers(factors, i | j, (weight, lacking) => [weight, lacking, lacking | i, lacking | j, lacking | i | j]);
}

/** With sampled orders, the intact combination comes first, then the one that lacks all, then each order's other steps. */
export function combinationsIn(orders: readonly (readonly number[])[]): number[][] {
  const steps = orders.flatMap((order) => order.slice(1).map((_, step) => order.slice(0, step + 1)));
  return [[], [...(orders[0] ?? [])], ...steps];
}

/** One for each order, which takes the factors away in turn. */
export function sampledValueTerms(orders: readonly (readonly number[])[], factor: number): Term[] {
  return orders.map((order, index) => {
    const after = (steps: number) =>
      steps === 0 ? 0 : steps === order.length ? 1 : 1 + index * (order.length - 1) + steps;
    return [1 / orders.length, after(order.indexOf(factor)), after(order.indexOf(factor) + 1), 0, 0];
  });
}

/** `values` has `count` of them for each combination in turn. */
export function sumTerms(terms: readonly Term[], values: Float64Array, count: number): Float64Array {
  const sums = new Float64Array(count);
  for (const [weight, a, b, c, d] of terms)
    for (let row = 0; row < count; row++) {
      const withIt = (values[a * count + row] as number) - (values[b * count + row] as number);
      const without = (values[c * count + row] as number) - (values[d * count + row] as number);
      (sums[row] as number) += weight * (withIt - without);
    }
  return sums;
}
