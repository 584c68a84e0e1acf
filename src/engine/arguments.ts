// Checks on the per-slot arrays that callers pass.

import { quote, SalticidError } from "../errors.js";

export type PerSlot = ArrayLike<number> | ArrayLike<bigint>;

function requireLength(name: string, values: unknown, envs: number): void {
  if ((Array.isArray(values) || ArrayBuffer.isView(values)) && (values as unknown[]).length === envs) return;
  throw new SalticidError(
    "BAD_ARGUMENT",
    `${name}: expected a list of ${envs}, one for each environment, got ${quote(values)}`,
  );
}

function refuse(place: string, value: unknown, most: number): never {
  throw new SalticidError("BAD_ARGUMENT", `${place}: expected a whole number from 0 to ${most}, got ${quote(value)}`);
}

/** Copies one whole number per slot, each from 0 to `most`. A refusal leaves `into` half filled. */
export function copyWholes<T extends Uint8Array | Uint32Array>(
  name: string,
  values: PerSlot,
  most: number,
  into: T,
): T {
  const count = into.length;
  requireLength(name, values, count);
  for (let index = 0; index < count; index++) {
    const given = values[index];
    const value = typeof given === "bigint" ? Number(given) : given;
    if (typeof value !== "number" || value >>> 0 !== value || value > most) refuse(`${name}[${index}]`, given, most);
    into[index] = value;
  }
  return into;
}

export function copyMask(mask: ArrayLike<number | boolean>, into: Uint8Array): void {
  requireLength("mask", mask, into.length);
  copyWholes(
    "mask",
    Array.from(mask, (flag) => (typeof flag === "boolean" ? Number(flag) : flag)),
    1,
    into,
  );
}

export function requireSlot(slot: number, envs: number): void {
  if (!(Number.isInteger(slot) && slot >= 0 && slot < envs)) refuse("slot", slot, envs - 1);
}
