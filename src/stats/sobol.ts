// Points that fill the unit cube: Sobol's sequence, or independent draws.

import { uniformInt } from "pure-rand/distribution/uniformInt";
import { mersenne } from "pure-rand/generator/mersenne";

const BITS = 30;
const CANDIDATES = 32;
const NEIGHBOURS = 64;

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

/** Any odd first numbers give a Sobol sequence, and the rest follow by his recurrence. */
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

/** For each binary digit of a coordinate, the bits of a point's number that it depends on. */
const digitsOf = (directions: readonly number[], bits: number) =>
  Array.from({ length: bits }, (_, digit) =>
    directions
      .slice(0, bits)
      .reduce((row, direction, bit) => row | (((direction >>> (BITS - 1 - digit)) & 1) << bit), 0),
  );

/** The fewest leading digits of two axes that are not independent. The more it takes, the more evenly their plane is filled. */
function evennessOf(first: readonly number[], second: readonly number[]): number {
  let fewest = first.length + 1;
  for (let taken = 1; taken < fewest; taken++) {
    const basis: number[] = [];
    for (const row of [...first.slice(0, taken), ...second]) {
      const rest = basis.reduce((left, own) => Math.min(left, left ^ own), row);
      if (rest === 0 || basis.push(rest) === fewest) break;
    }
    fewest = Math.min(fewest, basis.length + 1);
  }
  return fewest;
}

/** As Joe and Kuo (2008) do, each axis's first numbers are chosen for the planes that it makes with the axes before it. */
function chooseAxes(dimensions: number, bits: number, below: (count: number) => number): number[][] {
  const polynomials = primitivePolynomials();
  const axes: { directions: number[]; digits: number[] }[] = [];
  while (axes.length < dimensions) {
    const polynomial = polynomials.next().value;
    const candidates = Array.from({ length: CANDIDATES }, () => {
      const directions = directionsOf(polynomial, below);
      const digits = digitsOf(directions, bits);
      const flaws = axes.slice(-NEIGHBOURS).reduce((sum, other) => sum + 4 ** -evennessOf(digits, other.digits), 0);
      return { directions, digits, flaws };
    });
    axes.push(candidates.reduce((best, other) => (other.flaws < best.flaws ? other : best)));
  }
  return axes.map(({ directions }) => directions);
}

/** Owen's scrambling: each digit is flipped or not at random, by the digits before it. */
function scrambler(bits: number, below: (count: number) => number) {
  const flips = Uint8Array.from({ length: 2 ** bits }, () => below(2));
  return (place: number) => {
    let [path, scrambled] = [1, 0];
    for (let digit = BITS - 1; digit >= BITS - bits; digit--) {
      const bit = (place >>> digit) & 1;
      scrambled |= (bit ^ (flips[path] as number)) << digit;
      path = 2 * path + bit;
    }
    return scrambled + below(2 ** (BITS - bits));
  };
}

/** A row for each point, of numbers between 0 and 1. */
export function pointsInCube(method: "sobol" | "random", count: number, dimensions: number, seed: number): number[][] {
  const random = mersenne(seed | 0);
  const below = (end: number) => uniformInt(random, 0, end - 1);
  const toShare = (place: number) => (place + 0.5) / 2 ** BITS;
  if (method === "random")
    return Array.from({ length: count }, () => Array.from({ length: dimensions }, () => toShare(below(2 ** BITS))));
  const bits = Math.ceil(Math.log2(count));
  const axes = chooseAxes(dimensions, bits, below).map((directions) => ({
    directions,
    scramble: scrambler(bits, below),
    place: 0,
  }));
  return Array.from({ length: count }, (_, point) =>
    axes.map((axis) => {
      if (point > 0) axis.place ^= axis.directions[31 - Math.clz32(point & -point)] as number;
      return toShare(axis.scramble(axis.place));
    }),
  );
}
