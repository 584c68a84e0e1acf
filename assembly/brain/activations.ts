// Activations hold a brain's numbers for some dozens of slots at once: a row for each quantity, and a
// lane for each slot. Lanes never mix, so a slot's results do not depend on its neighbours.

import { all, limited } from "../support/vectors";
import { Signal } from "../world/percept";

export enum LaneCount {
  lanes = 48,
  /** Work goes by this many lanes at a time. */
  laneGroup = 12,
}

export const ROW_BYTES: usize = LaneCount.lanes * 4;

/** A row's distance from the start of the activations, in bytes. The signals are the first rows. */
export type Row = usize;

/** Four neighbouring lanes of the activations. */
@unmanaged
export class Lanes {
  @inline get(row: Row, below: i32 = 0): v128 {
    return v128.load(changetype<usize>(this) + row + usize(below) * ROW_BYTES);
  }

  @inline set(row: Row, below: i32, values: v128): void {
    v128.store(changetype<usize>(this) + row + usize(below) * ROW_BYTES, values);
  }

  @inline add(row: Row, below: i32, values: v128): void {
    this.set(row, below, f32x4.add(this.get(row, below), values));
  }

  @inline signal(signal: Signal): v128 {
    return this.get(0, signal);
  }
}

@unmanaged
export class Activations {
  @inline lanesFrom(lane: i32): Lanes {
    return changetype<Lanes>(changetype<usize>(this) + usize(lane) * 4);
  }

  @inline get(row: Row, lane: i32): f32 {
    return load<f32>(changetype<usize>(this) + row + usize(lane) * 4);
  }

  @inline set(row: Row, lane: i32, value: f32): void {
    store<f32>(changetype<usize>(this) + row + usize(lane) * 4, value);
  }
}

/** `values` in the lanes where `choices` equals `choice`, and zero elsewhere. @inline */
export function whereChosen(choices: v128, choice: i32, values: v128): v128 {
  return v128.and(f32x4.eq(choices, all(f32(choice))), values);
}

/** @inline */
export function plus(sum: v128, a: v128, b: v128): v128 {
  return f32x4.add(sum, f32x4.mul(a, b));
}

/** @inline */
export function oneMinus(values: v128): v128 {
  return f32x4.sub(all(1), values);
}

/** Four vectors of four floats. Each stride is the bytes from one vector to the next. @inline */
export function transposeFour(to: usize, toStride: usize, from: usize, fromStride: usize): void {
  transposeFrom(to, toStride, from, from + fromStride, from + 2 * fromStride, from + 3 * fromStride);
}

/** @inline */
export function transposeFrom(
  to: usize,
  stride: usize,
  first: usize,
  second: usize,
  third: usize,
  fourth: usize,
): void {
  const a = v128.load(first);
  const b = v128.load(second);
  const c = v128.load(third);
  const d = v128.load(fourth);
  const lowAb = f32x4.shuffle(a, b, 0, 4, 1, 5);
  const lowCd = f32x4.shuffle(c, d, 0, 4, 1, 5);
  const highAb = f32x4.shuffle(a, b, 2, 6, 3, 7);
  const highCd = f32x4.shuffle(c, d, 2, 6, 3, 7);
  v128.store(to, f32x4.shuffle(lowAb, lowCd, 0, 1, 4, 5));
  v128.store(to + stride, f32x4.shuffle(lowAb, lowCd, 2, 3, 6, 7));
  v128.store(to + 2 * stride, f32x4.shuffle(highAb, highCd, 0, 1, 4, 5));
  v128.store(to + 3 * stride, f32x4.shuffle(highAb, highCd, 2, 3, 6, 7));
}

/** Within what `powerOfTwo` takes. @inline */
function exponentOf(values: v128, factor: f32): v128 {
  return limited(f32x4.mul(values, all(factor)), -60, 60);
}

/** 2ˣ, to about two parts in ten million: the whole part goes into the exponent, and the rest through a series. @inline */
function powerOfTwo(x: v128): v128 {
  // Adding 1.5 × 2²³ rounds to a whole number, and leaves that in the low bits.
  const shifted = f32x4.add(x, all(12582912));
  const rest = f32x4.sub(x, f32x4.sub(shifted, all(12582912)));
  let series = f32x4.add(f32x4.mul(rest, all(1.5403530393e-4)), all(1.3333558146e-3));
  series = f32x4.add(f32x4.mul(series, rest), all(9.6181291076e-3));
  series = f32x4.add(f32x4.mul(series, rest), all(5.5504108665e-2));
  series = f32x4.add(f32x4.mul(series, rest), all(0.24022650696));
  series = f32x4.add(f32x4.mul(series, rest), all(Mathf.LN2));
  series = f32x4.add(f32x4.mul(series, rest), all(1));
  return i32x4.add(series, i32x4.shl(shifted, 23));
}

/** @inline */
export function exp(values: v128): v128 {
  return powerOfTwo(exponentOf(values, Mathf.LOG2E));
}

/** From e²ˣ. @inline */
function tanhOfGrown(grown: v128): v128 {
  return f32x4.div(f32x4.sub(grown, all(1)), f32x4.add(grown, all(1)));
}

/** @inline */
export function tanh(values: v128): v128 {
  return tanhOfGrown(powerOfTwo(exponentOf(values, 2 * Mathf.LOG2E)));
}

/**
 * In three passes, since a processor overlaps many short chains of arithmetic better than a few long ones.
 * V8 lifts constants out of a loop only if its test comes last.
 */
export function tanhInPlace(first: usize, end: usize): void {
  let at = first;
  do {
    v128.store(at, exponentOf(v128.load(at), 2 * Mathf.LOG2E));
    at += 16;
  } while (at != end);
  at = first;
  do {
    v128.store(at, powerOfTwo(v128.load(at)));
    at += 16;
  } while (at != end);
  at = first;
  do {
    v128.store(at, tanhOfGrown(v128.load(at)));
    at += 16;
  } while (at != end);
}

/** From its output. @inline */
export function tanhSlope(output: v128): v128 {
  return oneMinus(f32x4.mul(output, output));
}
