// What a named field of a slot is, and the plain kinds of them.

import { LIMITS } from "../config/limits.js";
import { keysOf } from "../config/parsing.js";
import type { SlotHandle } from "./arena.js";
import { Slot, World } from "./generated/layout.js";
import type { Field } from "./heap.js";
import { choice, type Kind, number, numbers } from "./kinds.js";

/** `record` is the address of the slot, or of the part of it, that the field belongs to. */
export interface NamedField<T = unknown> {
  kind: Kind<T>;
  /** Where it is stored, if that is its value with no decoding. */
  raw?: Field;
  get(slot: SlotHandle, record: number): T;
  set(slot: SlotHandle, record: number, value: T): void;
}

export type Fields = Record<string, NamedField>;
export type ValuesOf<F extends Fields> = { [Name in keyof F]: ReturnType<F[Name]["get"]> };

/** Records that have the same fields, such as a slot's predators. */
export interface Group<F extends Fields = Fields> {
  fields: F;
  count(slot: SlotHandle): number;
  /** Makes room for that many records, where the number is the state's to choose. */
  resize?(slot: SlotHandle, count: number): void;
  record(slot: SlotHandle, index: number): number;
}

export function stored<T>(
  field: Field,
  kind: Kind<T>,
  decode: (raw: number, slot: SlotHandle) => T,
  encode: (value: T, slot: SlotHandle) => number,
): NamedField<T> {
  return {
    kind,
    get: (slot, record) => decode(slot.heap.read(record, field), slot),
    set: (slot, record, value) => slot.heap.write(record, field, encode(value, slot)),
  };
}

export const plain = (field: Field, kind: Kind<number>) => ({ ...stored(field, kind, Number, Number), raw: field });
export const share = (field: Field) => plain(field, number("f64", 0, 1));
export const count = (field: Field, max: number = LIMITS.ticks) => plain(field, number("i32", 0, max));
export const word = (field: Field) => plain(field, number("u32", 0, LIMITS.seed));
export const flag = (field: Field) => stored(field, choice([false, true]), Boolean, Number);

export function named<Name extends string>(field: Field, codes: Record<Name, number>) {
  const names = keysOf(codes);
  return stored(
    field,
    choice(names),
    (code) => names[code] as Name,
    (name) => codes[name],
  );
}

export const floats = (
  { offset }: { offset: number },
  length: number,
  min: number,
  max: number,
): NamedField<number[]> => ({
  kind: numbers("f32", length, min, max),
  get: ({ heap }, record) => Array.from(heap.array(Float32Array, length, record + offset)),
  set: ({ heap }, record, values) => heap.array(Float32Array, length, record + offset).set(values),
});

export const stepsOf = ({ heap, address }: SlotHandle) => heap.read(address, Slot.steps);

/** How many percepts are waiting out the delay. */
export const pendingCount = (slot: SlotHandle) =>
  Math.min(slot.heap.read(slot.world.address, World.delay), stepsOf(slot) + 1);
