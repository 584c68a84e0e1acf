// The safetensors format, for float32: a header's length, the header as JSON, then the numbers.

import * as z from "zod";
import { parse } from "../config/parsing.js";
import { alignedCopy } from "../store/container.js";

export interface Tensor {
  shape: number[];
  values: Float32Array;
}

export interface TensorFile {
  metadata: Record<string, string>;
  tensors: Map<string, Tensor>;
}

const LENGTH_BYTES = 8;
const size = z.int().min(0);
const entrySchema = z.object({ dtype: z.literal("F32"), shape: z.array(size), data_offsets: z.tuple([size, size]) });
const headerSchema = z.object({ __metadata__: z.record(z.string(), z.string()).default({}) }).catchall(entrySchema);

export function encodeTensors({ metadata, tensors }: TensorFile): Uint8Array {
  let end = 0;
  const entries = [...tensors].map(([name, { shape, values }]) => {
    end += values.byteLength;
    return [name, { dtype: "F32", shape, data_offsets: [end - values.byteLength, end] }];
  });
  const header = new TextEncoder().encode(JSON.stringify({ __metadata__: metadata, ...Object.fromEntries(entries) }));
  const padded = Math.ceil(header.length / 8) * 8;
  const bytes = new Uint8Array(LENGTH_BYTES + padded + end).fill(" ".charCodeAt(0));
  new DataView(bytes.buffer).setBigUint64(0, BigInt(padded), true);
  bytes.set(header, LENGTH_BYTES);
  const numbers = new Float32Array(bytes.buffer, LENGTH_BYTES + padded);
  let at = 0;
  for (const { values } of tensors.values()) {
    numbers.set(values, at);
    at += values.length;
  }
  return bytes;
}

export function decodeTensors(bytes: Uint8Array): TensorFile {
  if (bytes[LENGTH_BYTES] !== "{".charCodeAt(0)) throw new Error("it is not a safetensors file");
  const dataAt = LENGTH_BYTES + Number(new DataView(bytes.buffer, bytes.byteOffset).getBigUint64(0, true));
  if (dataAt > bytes.length) throw new Error("it is cut short");
  const header = JSON.parse(new TextDecoder().decode(bytes.subarray(LENGTH_BYTES, dataAt)));
  const { __metadata__: metadata, ...entries } = parse(headerSchema, header);
  const data = bytes.subarray(dataAt);
  let unclaimed = data.length;
  const tensors = Object.entries(entries).map(([name, { shape, data_offsets }]) => {
    const own = data.subarray(...data_offsets);
    unclaimed -= own.length;
    if (unclaimed < 0 || own.length !== shape.reduce((count, side) => count * side, 4))
      throw new Error(`${name} does not have the numbers that its shape needs`);
    return [name, { shape, values: new Float32Array(alignedCopy(own)) }] as const;
  });
  return { metadata, tensors: new Map(tensors) };
}
