// Choosing among rows of logits. A choice is its row's position, as a float.

import { all } from "../support/vectors";
import { exp, Lanes, Row, whereChosen } from "./activations";

/** Ties go to the first. */
export function largest(lanes: Lanes, logits: Row, count: i32): v128 {
  let best = lanes.get(logits);
  let choice = all(0);
  for (let index = 1; index < count; index++) {
    const logit = lanes.get(logits, index);
    choice = v128.bitselect(all(f32(index)), choice, f32x4.gt(logit, best));
    best = f32x4.pmax(best, logit);
  }
  return choice;
}

/** The logarithm of the softmax's denominator. */
export function normaliser(lanes: Lanes, logits: Row, count: i32): v128 {
  let best = lanes.get(logits);
  for (let index = 1; index < count; index++) best = f32x4.pmax(best, lanes.get(logits, index));
  let total = all(0);
  for (let index = 0; index < count; index++) total = f32x4.add(total, exp(f32x4.sub(lanes.get(logits, index), best)));
  const logarithms = f32x4(
    Mathf.log(f32x4.extract_lane(total, 0)),
    Mathf.log(f32x4.extract_lane(total, 1)),
    Mathf.log(f32x4.extract_lane(total, 2)),
    Mathf.log(f32x4.extract_lane(total, 3)),
  );
  return f32x4.add(best, logarithms);
}

/** `draws` are uniform in [0, 1). */
export function sampled(lanes: Lanes, logits: Row, count: i32, draws: v128): v128 {
  const norm = normaliser(lanes, logits, count);
  let passed = all(0);
  let choice = all(0);
  for (let index = 0; index < count - 1; index++) {
    passed = f32x4.add(passed, exp(f32x4.sub(lanes.get(logits, index), norm)));
    choice = f32x4.add(choice, v128.and(f32x4.le(passed, draws), all(1)));
  }
  return choice;
}

export function logProb(lanes: Lanes, logits: Row, count: i32, norm: v128, choice: v128): v128 {
  let logit = all(0);
  for (let index = 0; index < count; index++)
    logit = v128.or(logit, whereChosen(choice, index, lanes.get(logits, index)));
  return f32x4.sub(logit, norm);
}

/** Adds the gradients of −weight × (the choice's log probability) − bonus × entropy, and gives the entropy. */
export function addPolicyGradient(
  lanes: Lanes,
  gradients: Lanes,
  logits: Row,
  count: i32,
  norm: v128,
  choice: v128,
  weight: v128,
  bonus: f32,
): v128 {
  let entropy = all(0);
  for (let index = 0; index < count && bonus != 0; index++) {
    const logarithm = f32x4.sub(lanes.get(logits, index), norm);
    entropy = f32x4.sub(entropy, f32x4.mul(exp(logarithm), logarithm));
  }
  for (let index = 0; index < count; index++) {
    const logarithm = f32x4.sub(lanes.get(logits, index), norm);
    const perProb = f32x4.add(weight, f32x4.mul(all(bonus), f32x4.add(logarithm, entropy)));
    gradients.add(logits, index, f32x4.sub(f32x4.mul(exp(logarithm), perProb), whereChosen(choice, index, weight)));
  }
  return entropy;
}
