// Lays named fields over a slot: a world's start state, or a change in the middle of an episode.

import type { StartState, StateChange } from "../config/start.js";
import { beneath, ConfigError, type KeyPath } from "../errors.js";
import type { SlotHandle } from "./arena.js";
import type { Group, NamedField } from "./field-types.js";
import { GROUPS } from "./fields.js";
import { Slot, Start } from "./generated/layout.js";
import type { InstalledWorld } from "./worlds.js";

type Write = (slot: SlotHandle) => void;

/** Refuses a value that any of the worlds cannot take. They differ only in their maps and drawn settings. */
function writesOf(state: StateChange & Pick<StartState, "respawn_cells">, worlds: readonly InstalledWorld[]): Write[] {
  const writes: Write[] = [];
  /** `pathOf` says where in the config a record's field was given. */
  function add(
    group: Group,
    records: readonly Record<string, unknown>[],
    pathOf: (index: number, field: string) => KeyPath,
  ) {
    const { resize } = group;
    if (resize) writes.push((slot) => resize(slot, records.length));
    for (const [index, values] of records.entries())
      for (const [name, field] of Object.entries<NamedField>(group.fields)) {
        const value = values[name];
        if (value === undefined) continue;
        if (!worlds.every(({ config }) => field.kind.allows(value, config)))
          throw new ConfigError(pathOf(index, name), `expected ${field.kind.expected}, got ${JSON.stringify(value)}`);
        writes.push((slot) => field.set(slot, group.record(slot, index), value));
      }
  }
  add(GROUPS.spider, [state], (_, field) => [field]);
  for (const name of ["food", "respawn_cells"] as const) {
    const cells = state[name]?.map((cell) => ({ cell }));
    if (cells) add(GROUPS[name], cells, (index) => [name, index]);
  }
  const predators = (state.predators ?? []).map((predator, index) => {
    const { vision_range = 0, smell_range = 0 } = worlds[0]?.config.predators[index] ?? {};
    return { ...predator, reach: predator.reach ?? Math.max(1, vision_range, smell_range) };
  });
  add(GROUPS.predators, predators, (index, field) => ["predators", index, field]);
  for (const [section, kind] of [
    ["memories", "memory"],
    ["traces", "trace"],
  ] as const) {
    for (const [target, record] of Object.entries(state[section] ?? {})) {
      const group = GROUPS[`${target}_${kind}` as keyof typeof GROUPS];
      if (record !== undefined) add(group, record ? [record] : [], (_, field) => [section, target, field]);
    }
  }
  return writes;
}

/** The fields on which what there is to see and smell depends. */
const PLACING = ["tick", "cell", "heading", "scan_age", "food", "predators", "meals"];

/** Gives a function that makes the change between two steps of an episode in `world`. */
export function stateChangeOf(change: StateChange, world: InstalledWorld): Write {
  const worlds = world.pool ?? [world];
  for (const { config } of worlds)
    for (const [key, count] of Object.entries({ food: config.food_count, predators: config.predators.length })) {
      const given = change[key as "food" | "predators"]?.length ?? 0;
      if (given > count) throw new ConfigError([key], `expected at most the world's ${count}, got ${given}`);
    }
  const [writes, { tick }] = [writesOf(change, worlds), change];
  const hasMoved = Number(PLACING.some((key) => key in change));
  return (slot) => {
    if (tick !== undefined) slot.kernel.moveClock(slot.address, tick);
    for (const write of writes) write(slot);
    slot.kernel.adoptChange(slot.address, hasMoved);
  };
}

/** Gives the address of the kernel's Start record. `prelude` is that of the ordinary reset's world. */
export function installStart(owner: Omit<SlotHandle, "address">, start: StartState, prelude: number): number {
  const { heap, world } = owner;
  const writes = beneath(["start"], () => writesOf(start, [world]));
  // Written over zeros and over ones, the state comes out the same in just the bytes that it sets.
  const [given, mask] = [0, 0xff].map((filler) => {
    const bytes = heap.array(Uint8Array, world.slotBytes).fill(filler);
    heap.write(bytes.byteOffset, Slot.world, world.address);
    for (const write of writes) write({ ...owner, address: bytes.byteOffset });
    return bytes;
  }) as [Uint8Array, Uint8Array];
  mask.set(mask.map((byte, at) => (byte === given[at] ? 0xff : 0)));
  if (start.respawn_cells) heap.write(mask.byteOffset, Slot.respawnCells, 0xffffffff);
  return heap.create(Start, { prelude, given: given.byteOffset, mask: mask.byteOffset, bytes: world.slotBytes });
}
