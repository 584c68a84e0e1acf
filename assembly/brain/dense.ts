// A dense layer's products, with SIMD across lanes.

import { addressOf, Records, strideOf } from "../support/arrays";
import { all } from "../support/vectors";
import { Activations, LaneCount, plus, ROW_BYTES } from "./activations";
import { Layer, Skipping, Term } from "./layer";

export function runDense(layer: Layer, weights: usize, activations: Activations, count: i32, scratch: usize): void {
  for (let lane = 0; lane < count; lane += LaneCount.laneGroup) {
    const group = addressOf(activations.lanesFrom(lane));
    const skips = layer.skipping == Skipping.byGroup;
    const terms = skips ? scratch : addressOf(layer.inputs);
    const end = skips ? listLiveTerms(layer, group, scratch) : addressOf(layer.inputs.from(layer.inputCount));
    sumTerms(group + layer.output, layer.outputCount, group, terms, end, weights);
  }
}

/** Lists the inputs that are not zero throughout a lane group, without a branch. Gives the list's end. */
function listLiveTerms(layer: Layer, group: usize, list: usize): usize {
  const end = addressOf(layer.inputs.from(layer.inputCount));
  for (let term = addressOf(layer.inputs); term != end; term += strideOf<Term>()) {
    const from = group + changetype<Term>(term).row;
    store<u64>(list, load<u64>(term));
    list += usize(v128.any_true(v128.or(v128.or(v128.load(from), v128.load(from, 16)), v128.load(from, 32)))) << 3;
  }
  return list;
}

function sumTerms(target: usize, rows: i32, group: usize, terms: usize, end: usize, weights: usize): void {
  for (; rows > 0; rows -= 3, target += 3 * ROW_BYTES, weights += 12)
    sumTile(target, target + ROW_BYTES, target + 2 * ROW_BYTES, false, group, terms, end, weights, 4, 8);
}

/** A short last tile repeats its last row, since the next may be another layer's. */
export function addInputGradient(layer: Layer, weights: usize, gradients: Activations): void {
  const inputs: Records<Term> = layer.inputs;
  const last = layer.learnedInputs - 1;
  const terms = addressOf(layer.outputs);
  const end = addressOf(layer.outputs.from(layer.outputCount));
  for (let input = 0; input <= last; input += 3) {
    const a = inputs.at(input);
    const b = inputs.at(min(input + 1, last));
    const c = inputs.at(min(input + 2, last));
    const own = weights + a.weights;
    const toB = b.weights - a.weights;
    const toC = c.weights - a.weights;
    for (let lane = 0; lane < LaneCount.lanes; lane += LaneCount.laneGroup) {
      const group = addressOf(gradients.lanesFrom(lane));
      sumTile(group + a.row, group + b.row, group + c.row, true, group, terms, end, own, toB, toC);
    }
  }
}

/**
 * Weighted sums of the terms, for three rows by twelve lanes, which is as much as fits in the registers.
 * Row b's weights lie `toB` bytes after row a's.
 * @inline
 */
function sumTile(
  a: usize,
  b: usize,
  c: usize,
  adds: bool,
  group: usize,
  terms: usize,
  end: usize,
  weights: usize,
  toB: usize,
  toC: usize,
): void {
  let a0 = adds ? v128.load(a) : all(0);
  let a1 = adds ? v128.load(a, 16) : all(0);
  let a2 = adds ? v128.load(a, 32) : all(0);
  let b0 = adds ? v128.load(b) : all(0);
  let b1 = adds ? v128.load(b, 16) : all(0);
  let b2 = adds ? v128.load(b, 32) : all(0);
  let c0 = adds ? v128.load(c) : all(0);
  let c1 = adds ? v128.load(c, 16) : all(0);
  let c2 = adds ? v128.load(c, 32) : all(0);
  let term = terms;
  do {
    const from = group + changetype<Term>(term).row;
    const own = weights + changetype<Term>(term).weights;
    const x0 = v128.load(from);
    const x1 = v128.load(from, 16);
    const x2 = v128.load(from, 32);
    let weight = v128.load32_splat(own);
    a0 = plus(a0, weight, x0);
    a1 = plus(a1, weight, x1);
    a2 = plus(a2, weight, x2);
    weight = v128.load32_splat(own + toB);
    b0 = plus(b0, weight, x0);
    b1 = plus(b1, weight, x1);
    b2 = plus(b2, weight, x2);
    weight = v128.load32_splat(own + toC);
    c0 = plus(c0, weight, x0);
    c1 = plus(c1, weight, x1);
    c2 = plus(c2, weight, x2);
    term += strideOf<Term>();
  } while (term != end);
  storeThree(a, a0, a1, a2);
  storeThree(b, b0, b1, b2);
  storeThree(c, c0, c1, c2);
}

/** @inline */
function storeThree(at: usize, first: v128, second: v128, third: v128): void {
  v128.store(at, first);
  v128.store(at, second, 16);
  v128.store(at, third, 32);
}

/** Three outputs by three inputs at once, each summed over the lanes. The spare rows' gradients are zero. */
export function addDenseWeightGradient(
  layer: Layer,
  into: usize,
  activations: Activations,
  gradients: Activations,
): void {
  const last = layer.inputCount - 1;
  for (let output = 0; output < layer.outputCount; output += 3) {
    const a = addressOf(gradients) + layer.outputs.at(output).row;
    const first = into + usize(output) * 4;
    for (let input = 0; input <= last; input += 3) {
      const x = addressOf(activations) + layer.inputs.at(input).row;
      const y = addressOf(activations) + layer.inputs.at(min(input + 1, last)).row;
      const z = addressOf(activations) + layer.inputs.at(min(input + 2, last)).row;
      let ax = all(0);
      let ay = ax;
      let az = ax;
      let bx = ax;
      let by = ax;
      let bz = ax;
      let cx = ax;
      let cy = ax;
      let cz = ax;
      for (let at: usize = 0; at < ROW_BYTES; at += 16) {
        const xs = v128.load(x + at);
        const ys = v128.load(y + at);
        const zs = v128.load(z + at);
        let grad = v128.load(a + at);
        ax = plus(ax, grad, xs);
        ay = plus(ay, grad, ys);
        az = plus(az, grad, zs);
        grad = v128.load(a + at, ROW_BYTES);
        bx = plus(bx, grad, xs);
        by = plus(by, grad, ys);
        bz = plus(bz, grad, zs);
        grad = v128.load(a + at, 2 * ROW_BYTES);
        cx = plus(cx, grad, xs);
        cy = plus(cy, grad, ys);
        cz = plus(cz, grad, zs);
      }
      addSums(first + layer.inputs.at(input).weights, ax, bx, cx);
      if (input + 1 <= last) addSums(first + layer.inputs.at(input + 1).weights, ay, by, cy);
      if (input + 2 <= last) addSums(first + layer.inputs.at(input + 2).weights, az, bz, cz);
    }
  }
}

/** Adds the sum of each vector's lanes to one of three neighbouring floats. @inline */
function addSums(at: usize, a: v128, b: v128, c: v128): void {
  const zero = all(0);
  const ab = f32x4.add(f32x4.shuffle(a, b, 0, 4, 1, 5), f32x4.shuffle(a, b, 2, 6, 3, 7));
  const c0 = f32x4.add(f32x4.shuffle(c, zero, 0, 4, 1, 5), f32x4.shuffle(c, zero, 2, 6, 3, 7));
  const sums = f32x4.add(f32x4.shuffle(ab, c0, 0, 1, 4, 5), f32x4.shuffle(ab, c0, 2, 3, 6, 7));
  v128.store(at, f32x4.add(v128.load(at), sums));
}
