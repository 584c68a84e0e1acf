// Outside changes to the pressures. They wait in a slot's inbox for its next step.

import * as z from "zod";
import { list, parse, real, section } from "../config/parsing.js";
import { ConfigError } from "../errors.js";
import { PRESSURES, type Pressure } from "../registry/extensions.js";
import type { Arena, SlotHandle } from "./arena.js";
import { Control } from "./generated/layout.js";

/** The slot's world must have the control extension. */
export function nudge({ heap, kernel, address }: SlotHandle, pressure: Pressure, amount: number): void {
  const at = (kernel.controlOf(address) >>> 0) + Control.inbox.offset + 4 * PRESSURES.indexOf(pressure);
  heap.view.setFloat32(at, heap.view.getFloat32(at, true) + amount, true);
}

export type Nudges = Partial<Record<Pressure, number | ArrayLike<number>>>;

/** A refusal changes nothing. */
export function nudgeSlots(arena: Arena, given: Nudges): void {
  const { envs } = arena.options;
  const amounts = z.preprocess(
    (value) =>
      ArrayBuffer.isView(value)
        ? Array.from(value as Float32Array)
        : typeof value === "number"
          ? Array(envs).fill(value)
          : value,
    list(real(-1, 1), envs, envs, "amounts, one for each environment").optional(),
  );
  const nudges = parse(section(Object.fromEntries(PRESSURES.map((name) => [name, amounts.optional()]))), given);
  const slots = Array.from({ length: envs }, (_, index) => arena.slot(index));
  const each = Object.entries(nudges).map(([pressure, own = []]) => ({ pressure: pressure as Pressure, own }));
  for (const { pressure, own } of each) {
    const deaf = own.findIndex((amount, index) => amount !== 0 && !slots[index]?.world.config.extensions.control);
    if (deaf >= 0) throw new ConfigError([pressure, deaf], "expected extensions.control in that slot's world");
  }
  for (const { pressure, own } of each)
    for (const [index, amount] of own.entries()) if (amount !== 0) nudge(slots[index] as SlotHandle, pressure, amount);
}
