// A dense layer's products, with SIMD across its outputs, over only those inputs that are not zero.

import { addressOf, strideOf } from "../support/arrays";
import { all } from "../support/vectors";
import { Activations, LaneCount, plus, ROW_BYTES, transposeFour } from "./activations";
import { Layer } from "./layer";

/** Wide layers are done a part at a time, so that what is read again is still in the nearest cache. */
const PART_BYTES: usize = 384;

/** A number that is not zero, and the offset in bytes of the floats that it multiplies. */
@unmanaged
class Factor {
  value: f32;
  offset: usize;
}

/** Appends the float at `from` unless it is zero, without a branch. Gives the list's end. @inline */
function append(end: usize, from: usize, offset: usize): usize {
  const bits = load<u32>(from);
  store<u32>(end, bits);
  changetype<Factor>(end).offset = offset;
  return end + (usize(bits != 0) << 3);
}

/** Of a float for each output, in whole vectors. @inline */
function widthOf(layer: Layer): usize {
  return (usize(layer.outputCount + 3) & ~3) * 4;
}

export function runSparse(layer: Layer, weights: usize, activations: Activations, count: i32, scratch: usize): void {
  const width = widthOf(layer);
  const inputs = layer.inputs;
  const inputCount = layer.inputCount;
  const listBytes = usize(inputCount) * strideOf<Factor>();
  const lists = scratch + 4 * width;
  for (let lane = 0; lane < count; lane += 4) {
    const lanes = addressOf(activations.lanesFrom(lane));
    let end0 = lists;
    let end1 = lists + listBytes;
    let end2 = lists + 2 * listBytes;
    let end3 = lists + 3 * listBytes;
    for (let input = 0; input < inputCount; input++) {
      const from = lanes + inputs.at(input).row;
      const offset = inputs.at(input).weights;
      end0 = append(end0, from, offset);
      end1 = append(end1, from + 4, offset);
      end2 = append(end2, from + 8, offset);
      end3 = append(end3, from + 12, offset);
    }
    for (let at: usize = 0; at < width; at += PART_BYTES) {
      const part = min(PART_BYTES, width - at);
      const sums = scratch + at;
      sumMultiples(sums, part, false, lists, end0, weights + at);
      sumMultiples(sums + width, part, false, lists + listBytes, end1, weights + at);
      sumMultiples(sums + 2 * width, part, false, lists + 2 * listBytes, end2, weights + at);
      sumMultiples(sums + 3 * width, part, false, lists + 3 * listBytes, end3, weights + at);
    }
    const outputs = lanes + layer.output;
    for (let at: usize = 0; at < width; at += 16)
      transposeFour(outputs + (at >> 2) * ROW_BYTES, ROW_BYTES, scratch + at, width);
  }
}

/** The spare rows' gradients are zero, so what a last vector adds to the next input's weights is too. */
export function addSparseWeightGradient(
  layer: Layer,
  into: usize,
  activations: Activations,
  gradients: Activations,
  scratch: usize,
): void {
  for (let at: usize = 0; at < widthOf(layer); at += PART_BYTES) {
    const outputs = addressOf(gradients) + layer.output + (at >> 2) * ROW_BYTES;
    addPartOfGradient(layer, into + at, min(PART_BYTES, widthOf(layer) - at), activations, outputs, scratch);
  }
}

function addPartOfGradient(
  layer: Layer,
  into: usize,
  width: usize,
  activations: Activations,
  gradients: usize,
  scratch: usize,
): void {
  for (let lane = 0; lane < LaneCount.lanes; lane += 4) {
    const outputs = gradients + usize(lane) * 4;
    for (let at: usize = 0; at < width; at += 16)
      transposeFour(scratch + usize(lane) * width + at, width, outputs + (at >> 2) * ROW_BYTES, ROW_BYTES);
  }
  const list = scratch + usize(LaneCount.lanes) * width;
  for (let input = 0; input < layer.inputCount; input++) {
    const row = addressOf(activations) + layer.inputs.at(input).row;
    let end = list;
    for (let from = row, offset: usize = 0; from != row + ROW_BYTES; from += 16, offset += 4 * width) {
      end = append(append(end, from, offset), from + 4, offset + width);
      end = append(append(end, from + 8, offset + 2 * width), from + 12, offset + 3 * width);
    }
    if (end != list) sumMultiples(into + layer.inputs.at(input).weights, width, true, list, end, scratch);
  }
}

/** Sums each factor times its `width` bytes of floats. There is at least one factor. */
function sumMultiples(target: usize, width: usize, adds: bool, factors: usize, end: usize, floats: usize): void {
  for (let at: usize = 0; at < width;) {
    const left = (width - at) >> 4;
    if (left == 7) at += sumStrip(7, target + at, adds, factors, end, floats + at);
    else if (left == 6 || left == 12) at += sumStrip(6, target + at, adds, factors, end, floats + at);
    else if (left >= 8) at += sumStrip(8, target + at, adds, factors, end, floats + at);
    else if (left >= 4) at += sumStrip(4, target + at, adds, factors, end, floats + at);
    else if (left >= 2) at += sumStrip(2, target + at, adds, factors, end, floats + at);
    else at += sumStrip(1, target + at, adds, factors, end, floats + at);
  }
}

/** `vectors` is a constant, so each use keeps only its own sums, in registers. Gives the bytes done. @inline */
function sumStrip(vectors: i32, target: usize, adds: bool, factors: usize, end: usize, floats: usize): usize {
  let a = all(0);
  let b = a;
  let c = a;
  let d = a;
  let e = a;
  let f = a;
  let g = a;
  let h = a;
  let factor = factors;
  do {
    const value = v128.load32_splat(factor);
    const from = floats + changetype<Factor>(factor).offset;
    a = plus(a, value, v128.load(from));
    if (vectors > 1) b = plus(b, value, v128.load(from, 16));
    if (vectors > 2) c = plus(c, value, v128.load(from, 32));
    if (vectors > 3) d = plus(d, value, v128.load(from, 48));
    if (vectors > 4) e = plus(e, value, v128.load(from, 64));
    if (vectors > 5) f = plus(f, value, v128.load(from, 80));
    if (vectors > 6) g = plus(g, value, v128.load(from, 96));
    if (vectors > 7) h = plus(h, value, v128.load(from, 112));
    factor += strideOf<Factor>();
  } while (factor != end);
  put(target, a, adds);
  if (vectors > 1) put(target + 16, b, adds);
  if (vectors > 2) put(target + 32, c, adds);
  if (vectors > 3) put(target + 48, d, adds);
  if (vectors > 4) put(target + 64, e, adds);
  if (vectors > 5) put(target + 80, f, adds);
  if (vectors > 6) put(target + 96, g, adds);
  if (vectors > 7) put(target + 112, h, adds);
  return usize(vectors) * 16;
}

/** @inline */
function put(at: usize, sum: v128, adds: bool): void {
  v128.store(at, adds ? f32x4.add(v128.load(at), sum) : sum);
}
