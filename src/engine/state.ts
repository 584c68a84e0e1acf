// One slot's named fields, as a plain object.

import { keysOf } from "../config/parsing.js";
import type { SlotHandle } from "./arena.js";
import type { Fields, Group, ValuesOf } from "./field-types.js";
import { GROUPS } from "./fields.js";
import { Slot, Wind } from "./generated/layout.js";
import { HARMLESS_GROUPS, INNER_GROUPS } from "./inner-fields.js";
import { kindsOf } from "./worlds.js";

export type SlotState = ReturnType<typeof readState>;

function readGroup<F extends Fields>(slot: SlotHandle, group: Group<F>): ValuesOf<F>[] {
  return Array.from({ length: group.count(slot) }, (_, index) => {
    const record = group.record(slot, index);
    return Object.fromEntries(
      Object.entries(group.fields).map(([name, field]) => [name, field.get(slot, record)]),
    ) as ValuesOf<F>;
  });
}

export function readState(slot: SlotHandle) {
  slot.kernel.settleSlot(slot.address);
  const all = <F extends Fields>(group: Group<F>) => readGroup(slot, group);
  const one = <F extends Fields>(group: Group<F>) => readGroup(slot, group)[0] ?? null;
  const profiles = slot.world.config.predators;
  return {
    ...(one(GROUPS.episode) as ValuesOf<typeof GROUPS.episode.fields>),
    ...(one(GROUPS.spider) as ValuesOf<typeof GROUPS.spider.fields>),
    night: slot.heap.read(slot.address, Slot.night) === 1,
    score: slot.kernel.scoreOf(slot.address),
    goal_met: slot.kernel.hasMetGoal(slot.address, slot.world.address) === 1,
    /** The name of the predators that never bite in this life. */
    harmless: kindsOf(profiles)[one(HARMLESS_GROUPS.harmless)?.kind ?? -1] ?? null,
    wind_to: (slot.world.config.plume?.wind && keysOf(Wind)[slot.kernel.windOf(slot.address)]) || null,
    food: all(GROUPS.food).map(({ cell }) => cell),
    respawn_cells: all(GROUPS.respawn_cells).map(({ cell }) => cell),
    predators: all(GROUPS.predators).map((predator, index) => ({ name: profiles[index]?.name ?? "", ...predator })),
    memories: {
      food: one(GROUPS.food_memory),
      shelter: one(GROUPS.shelter_memory),
      predator: one(GROUPS.predator_memory),
      escape: one(GROUPS.escape_memory),
    },
    traces: { food: one(GROUPS.food_trace), shelter: one(GROUPS.shelter_trace), predator: one(GROUPS.predator_trace) },
    streams: {
      spawn: one(GROUPS.spawn_stream),
      predator: one(GROUPS.predator_stream),
      visual: one(GROUPS.visual_stream),
      olfactory: one(GROUPS.olfactory_stream),
      motor: one(GROUPS.motor_stream),
      delay: one(GROUPS.delay_stream),
    },
    episodes_lived: one(INNER_GROUPS.life)?.episodes_lived ?? null,
    /** In the form of `aversion.initial`. */
    aversions: all(INNER_GROUPS.aversions).flatMap((entries, index) =>
      (["collision", "strike"] as const)
        .filter((mode) => entries[mode] > 0)
        .map((mode) => ({ identity: profiles[index]?.name ?? "", mode, value: entries[mode] })),
    ),
    control: one(INNER_GROUPS.control),
    pending_actions: all(GROUPS.pending_actions).map(({ action }) => action),
    pending_percepts: all(GROUPS.pending_percepts),
  };
}
