// Puts a world's start state into the kernel, through the named fields.

import type { StartState } from "../config/start.js";
import { ConfigError, type KeyPath } from "../errors.js";
import type { SlotHandle } from "./arena.js";
import type { Group } from "./field-types.js";
import { GROUPS } from "./fields.js";
import { Slot, Start } from "./generated/layout.js";

/** `pathOf` says where in the config a record's field was given. */
function writeGroup(
  slot: SlotHandle,
  group: Group,
  records: readonly Record<string, unknown>[],
  pathOf: (index: number, field: string) => KeyPath,
): void {
  group.resize?.(slot, records.length);
  records.forEach((values, index) => {
    for (const [name, field] of Object.entries(group.fields)) {
      if (values[name] === undefined) continue;
      if (!field.kind.allows(values[name], slot.world.config)) {
        const problem = `expected ${field.kind.expected}, got ${JSON.stringify(values[name])}`;
        throw new ConfigError(["start", ...pathOf(index, name)], problem);
      }
      field.set(slot, group.record(slot, index), values[name]);
    }
  });
}

function writeStart(slot: SlotHandle, start: StartState): void {
  slot.heap.write(slot.address, Slot.world, slot.world.address);
  writeGroup(slot, GROUPS.spider, [start], (_, field) => [field]);
  for (const name of ["food", "respawn_cells"] as const) {
    const cells = start[name]?.map((cell) => ({ cell }));
    if (cells) writeGroup(slot, GROUPS[name], cells, (index) => [name, index]);
  }
  const predators = (start.predators ?? []).map((predator, index) => {
    const { vision_range = 0, smell_range = 0 } = slot.world.config.predators[index] ?? {};
    return { ...predator, reach: predator.reach ?? Math.max(1, vision_range, smell_range) };
  });
  writeGroup(slot, GROUPS.predators, predators, (index, field) => ["predators", index, field]);
  for (const [section, kind] of [
    ["memories", "memory"],
    ["traces", "trace"],
  ] as const) {
    for (const [target, record] of Object.entries(start[section] ?? {})) {
      const group = GROUPS[`${target}_${kind}` as keyof typeof GROUPS];
      if (record !== undefined) writeGroup(slot, group, record ? [record] : [], (_, field) => [section, target, field]);
    }
  }
}

/** Gives the address of the kernel's Start record. `prelude` is that of the ordinary reset's world. */
export function installStart(owner: Omit<SlotHandle, "address">, start: StartState, prelude: number): number {
  const { heap, world } = owner;
  // Written over zeros and over ones, the state comes out the same in just the bytes that it sets.
  const [given, mask] = [0, 0xff].map((filler) => {
    const bytes = heap.array(Uint8Array, world.slotBytes).fill(filler);
    writeStart({ ...owner, address: bytes.byteOffset }, start);
    return bytes;
  }) as [Uint8Array, Uint8Array];
  mask.set(mask.map((byte, at) => (byte === given[at] ? 0xff : 0)));
  if (start.respawn_cells) heap.write(mask.byteOffset, Slot.respawnCells, 0xffffffff);
  return heap.create(Start, { prelude, given: given.byteOffset, mask: mask.byteOffset, bytes: world.slotBytes });
}
