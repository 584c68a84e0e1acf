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

/** 2ˣ, to about two parts in ten million: the whole part goes into the exponent, and the rest through a series. @inline */
function powerOfTwo(exponents: v128): v128 {
  const x = limited(exponents, -60, 60);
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
  return powerOfTwo(f32x4.mul(values, all(Mathf.LOG2E)));
}

/** @inline */
export function tanh(values: v128): v128 {
  const grown = powerOfTwo(f32x4.mul(values, all(2 * Mathf.LOG2E)));
  return f32x4.div(f32x4.sub(grown, all(1)), f32x4.add(grown, all(1)));
}
