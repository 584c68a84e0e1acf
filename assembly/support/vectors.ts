// Four floats at a time.

/** @inline */
export function all(value: f32): v128 {
  return f32x4.splat(value);
}

/** @inline */
export function limited(values: v128, low: f32, high: f32): v128 {
  return f32x4.pmin(f32x4.pmax(values, all(low)), all(high));
}

/** @inline */
export function positive(values: v128): v128 {
  return f32x4.pmax(values, all(0));
}

/** @inline */
export function sumOfLanes(values: v128): f32 {
  const pairs = f32x4.add(values, f32x4.shuffle(values, values, 2, 3, 0, 1));
  return f32x4.extract_lane(pairs, 0) + f32x4.extract_lane(pairs, 1);
}

/** In every lane. @inline */
export function largestOfLanes(values: v128): v128 {
  const pairs = f32x4.pmax(values, f32x4.shuffle(values, values, 2, 3, 0, 1));
  return f32x4.pmax(pairs, f32x4.shuffle(pairs, pairs, 1, 0, 3, 2));
}

/** The first lane that holds the largest value. @inline */
export function laneOfLargest(values: v128): i32 {
  return ctz(i32x4.bitmask(f32x4.eq(values, largestOfLanes(values))));
}

/** All ones in that lane, and zeros in the others. @inline */
export function onlyLane(lane: i32): v128 {
  return i32x4.eq(i32x4(0, 1, 2, 3), i32x4.splat(lane));
}

/** Drops what has all but faded away, since subnormal numbers are slow. @inline */
export function flushed(values: v128): v128 {
  return v128.and(values, f32x4.gt(f32x4.abs(values), all(1e-30)));
}

/** The greater of two floats, without a branch. @inline */
export function greater(a: f32, b: f32): f32 {
  return f32x4.extract_lane(f32x4.pmax(all(a), all(b)), 0);
}

/** @inline */
export function lesser(a: f32, b: f32): f32 {
  return f32x4.extract_lane(f32x4.pmin(all(a), all(b)), 0);
}

/** 1 or 0. @inline */
export function oneIf(condition: bool): f32 {
  return f32(i32(condition));
}
