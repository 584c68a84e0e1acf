// V8 compiles a scalar float minimum, maximum or select to a branch, and neighbouring slots are
// too unlike for branches to be predicted. These helpers have none.

/** @inline */
export function least(a: f64, b: f64): f64 {
  return f64x2.extract_lane(f64x2.pmin(f64x2.splat(a), f64x2.splat(b)), 0);
}

/** @inline */
export function most(a: f64, b: f64): f64 {
  return f64x2.extract_lane(f64x2.pmax(f64x2.splat(a), f64x2.splat(b)), 0);
}

/** Limits a value to [0, 1]. @inline */
export function clamp(value: f64): f64 {
  return least(most(value, 0), 1);
}

/** Limits a direction's component to [-1, 1]. @inline */
export function clampSigned(value: f64): f64 {
  return least(most(value, -1), 1);
}

/** `amount` if the condition holds, else zero. @inline */
export function when(condition: bool, amount: f64): f64 {
  return f64(i32(condition)) * amount;
}

/** `a || b`, without a branch. @inline */
export function either(a: bool, b: bool): bool {
  return (i32(a) | i32(b)) != 0;
}

/** `a && b`, without a branch. @inline */
export function both(a: bool, b: bool): bool {
  return (i32(a) & i32(b)) != 0;
}

/** To the nearest whole number, halves to even. @inline */
export function rounded(value: f64): i32 {
  return i32(nearest(value));
}

/** @inline */
export function signOf(value: i32): i32 {
  return i32(value > 0) - i32(value < 0);
}

/** 1 at distance 0, falling to 0 just beyond `range`. @inline */
export function near(distance: i32, range: i32): f64 {
  return most(0, 1 - f64(distance) / f64(range + 1));
}
