// Points that fill the unit cube: Sobol's sequence, or independent draws.

import { uniformInt } from "pure-rand/distribution/uniformInt";
import { mersenne } from "pure-rand/generator/mersenne";

const BITS = 30;

/** Over GF(2), with a bit for each coefficient. One is primitive if the powers of x go through every remainder. */
function* primitivePolynomials(): Generator<number, never> {
  for (let polynomial = 3; ; polynomial += 2) {
    const top = 2 ** (31 - Math.clz32(polynomial));
    let [power, period] = [1, 0];
    do {
      power = (power << 1) & top ? (power << 1) ^ polynomial : power << 1;
      period++;
    } while (power !== 1);
    if (period === top - 1) yield polynomial;
  }
}

/** Any odd first numbers give a Sobol sequence. They are drawn, as Jäckel does, and the rest follow by Sobol's recurrence. */
function directionsOf(polynomial: number, below: (count: number) => number): number[] {
  const degree = 31 - Math.clz32(polynomial);
  const directions = Array.from({ length: degree }, (_, bit) => (2 * below(2 ** bit) + 1) << (BITS - 1 - bit));
  for (let bit = degree; bit < BITS; bit++) {
    let next = (directions[bit - degree] as number) >>> degree;
    for (let back = 1; back <= degree; back++)
      if ((polynomial >>> (degree - back)) & 1) next ^= directions[bit - back] as number;
    directions.push(next);
  }
  return directions;
}

/** A row for each point, of numbers between 0 and 1. Sobol's gets a random digital shift, so each point is uniform. */
export function pointsInCube(method: "sobol" | "random", count: number, dimensions: number, seed: number): number[][] {
  const random = mersenne(seed | 0);
  const below = (end: number) => uniformInt(random, 0, end - 1);
  const polynomials = primitivePolynomials();
  const axes = Array.from({ length: dimensions }, () => ({
    directions: directionsOf(polynomials.next().value, below),
    place: below(2 ** BITS),
  }));
  return Array.from({ length: count }, (_, point) =>
    axes.map((axis) => {
      if (method === "random") axis.place = below(2 ** BITS);
      else if (point > 0) axis.place ^= axis.directions[31 - Math.clz32(point & -point)] as number;
      return (axis.place + 0.5) / 2 ** BITS;
    }),
  );
}
