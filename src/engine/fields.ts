// A slot's state by name, in the terms of docs/world.md. Snapshots and inspection both go through
// here, so the kernel is free to lay a slot out, and to put work off, however it likes.

import { LIMITS } from "../config/limits.js";
import { TERRAIN_SYMBOLS } from "../config/map.js";
import type { World } from "../config/world.js";
import { registry } from "../registry/index.js";
import type { SlotHandle } from "./arena.js";
import {
  count,
  type Fields,
  flag,
  floats,
  type Group,
  type NamedField,
  named,
  pendingCount,
  plain,
  share,
  stepsOf,
  stored,
  word,
} from "./field-types.js";
import * as layout from "./generated/layout.js";
import type { Field } from "./heap.js";
import { cell, number, numbers, orNull, type Point } from "./kinds.js";

const { Slot, Predator, Trace, Memory, Stream, KeptPercept } = layout;
const ADDRESS: Field = { offset: 0, type: "u32" };
/** The kernel's tick for what never happened. */
const NEVER = -(2 ** 30);

function direction(field: Field) {
  return stored(
    field,
    numbers<Point>("i16", 2, -1, 1),
    (code, { kernel }): Point => [kernel.xOf(code), kernel.yOf(code)],
    ([dx, dy], { kernel }) => kernel.directionOf(dx, dy),
  );
}

const pointOf = (address: number, { heap }: SlotHandle): Point => [
  heap.read(address, layout.Cell.x),
  heap.read(address, layout.Cell.y),
];
const addressOf = ([x, y]: Point, { kernel, world }: SlotHandle) => kernel.cellAt(world.address, x, y);
const WALKABLE = ".:=EID";
const place = (field: Field, terrain = WALKABLE) => stored(field, cell(terrain), pointOf, addressOf);
const optionalPlace = (field: Field) =>
  stored(
    field,
    orNull(cell(TERRAIN_SYMBOLS)),
    (address, slot) => (address ? pointOf(address, slot) : null),
    (point, slot) => (point ? addressOf(point, slot) : 0),
  );

/** Ticks since the tick stored in `field`; null once that reaches `life`. */
function age(field: Field, life: (slot: SlotHandle) => number) {
  const now = ({ heap, address }: SlotHandle) => heap.read(address, Slot.tick);
  return stored(
    field,
    orNull(number("i32", 0, LIMITS.memoryTicks)),
    (tick, slot) => (now(slot) - tick < life(slot) ? now(slot) - tick : null),
    (ticks, slot) => (ticks === null ? NEVER : now(slot) - ticks),
  );
}

/** A 128-bit number as four 32-bit words, least significant first. */
function words({ offset }: { offset: number }): NamedField<number[]> {
  return {
    kind: numbers("u32", 4, 0, LIMITS.seed),
    get: ({ heap }, record) => [0, 4, 8, 12].map((at) => heap.read(record + offset + at, ADDRESS)),
    set: ({ heap }, record, values) => heap.array(Uint32Array, 4, record + offset).set(values),
  };
}

/** Two share a byte. */
const chosenByte = (position: number): Field => ({ offset: Slot.chosenActions.offset + (position >> 1), type: "u8" });

const chosenAction: NamedField<number> = {
  kind: number("u8", 0, registry.actions.length - 1),
  get: ({ heap, address }, position) => (heap.read(address, chosenByte(position)) >> (4 * (position & 1))) & 15,
  set: ({ heap, address }, position, action) =>
    heap.write(
      address,
      chosenByte(position),
      position & 1 ? heap.read(address, chosenByte(position)) | (action << 4) : action,
    ),
};

const episode = { seed: word(Slot.seed), episode: word(Slot.episode), episode_stride: word(Slot.episodeStride) };

/** `tick` and `steps` come first, since later fields are counted from them. */
const spider = {
  tick: count(Slot.tick),
  steps: count(Slot.steps),
  outcome: named(Slot.outcome, layout.Outcome),
  return: plain(Slot.episodeReturn, number("f64", -Number.MAX_VALUE, Number.MAX_VALUE)),
  cell: place(Slot.cell),
  heading: direction(Slot.heading),
  last_move: direction(Slot.lastMove),
  scan_age: age(Slot.scannedAt, () => LIMITS.memoryTicks),
  recent_orients: count(Slot.recentOrients, 0xffff),
  momentum: share(Slot.momentum),
  health: share(Slot.health),
  hunger: share(Slot.hunger),
  fatigue: share(Slot.fatigue),
  sleep_debt: share(Slot.sleepDebt),
  recent_pain: share(Slot.recentPain),
  recent_contact: share(Slot.recentContact),
  sleep_phase: named(Slot.sleepPhase, layout.SleepPhase),
  rest_streak: count(Slot.restStreak),
  alarmed: flag(Slot.alarmed),
  escape_bonus_pending: flag(Slot.escapeBonusPending),
  meals: count(Slot.meals),
  bites: count(Slot.bites),
  sightings: count(Slot.sightings),
  escapes: count(Slot.escapes),
  sleep_ticks: count(Slot.sleepTicks),
  shelter_entries: count(Slot.shelterEntries),
  night_ticks: count(Slot.nightTicks),
  sheltered_night_ticks: count(Slot.shelteredNightTicks),
};

const predator = {
  cell: place(Predator.cell, ".:="),
  mode: named(Predator.mode, layout.Mode),
  mode_ticks: count(Predator.modeTicks),
  patrol: optionalPlace(Predator.patrol),
  last_seen: optionalPlace(Predator.lastSeen),
  probe: optionalPlace(Predator.probe),
  post: optionalPlace(Predator.post),
  probed: count(Predator.probed, 100),
  ambush: count(Predator.ambush, 100),
  recover: count(Predator.recover, 100),
  streak: count(Predator.streak),
  failures: count(Predator.failures, 100),
  reach: count(Predator.reach, LIMITS.smellRange),
};

const stream = {
  state: words(Stream.stateLow),
  increment: words(Stream.incrementLow),
  spare: word(Stream.spare),
  has_spare: flag(Stream.hasSpare),
};

const percept = {
  signals: floats({ offset: KeptPercept.$bytes }, registry.signals.length, -1, 1),
  food_certainty: share(KeptPercept.foodCertainty),
  shelter_certainty: share(KeptPercept.shelterCertainty),
  predator_certainty: share(KeptPercept.predatorCertainty),
};

/** A memory or a trace: one record while it holds a cell, and none once it is empty. */
function fading<F extends Fields>(extra: F, locate: (slot: SlotHandle) => number, life: (slot: SlotHandle) => number) {
  const fields = { cell: place(Memory.cell, TERRAIN_SYMBOLS), age: age(Memory.writtenAt, life), ...extra };
  return {
    fields,
    count: (slot) => Number(fields.age.get(slot, locate(slot)) !== null),
    resize: (slot, records) => fields.age.set(slot, locate(slot), records > 0 ? 0 : null),
    record: locate,
  } satisfies Group;
}

const memory = (target: keyof World["memory_ttl"]) =>
  fading(
    {},
    ({ kernel, address }) => kernel.memoryOf(address, layout.Target[target]) >>> 0,
    ({ world }) => world.config.memory_ttl[target] + 1,
  );

const trace = (target: keyof typeof layout.Target) =>
  fading(
    { certainty: share(Trace.certainty), heading: direction(Trace.heading) },
    ({ kernel, address }) => kernel.traceOf(address, layout.Target[target]) >>> 0,
    ({ heap, world }) => heap.read(world.address, layout.World.traceLife),
  );

/** A stream whose noise is off has no position. */
const randomStream = (name: keyof typeof layout.StreamName) =>
  ({
    fields: stream,
    count: ({ kernel, world }) => kernel.isStreamLive(world.address, layout.StreamName[name]),
    record: ({ kernel, address }) => kernel.streamOf(address, layout.StreamName[name]) >>> 0,
  }) satisfies Group;

const respawnList = ({ heap, address }: SlotHandle) => heap.read(address, Slot.respawnCells);

export const GROUPS = {
  /** First, since it decides which map of a pool the other groups are on. */
  episode: { fields: episode, count: () => 1, record: ({ address }) => address },
  spider: { fields: spider, count: () => 1, record: ({ address }) => address },
  food: {
    fields: { cell: place(ADDRESS) },
    count: ({ world }) => world.config.food_count,
    record: ({ kernel, address }, index) => kernel.foodOf(address, index) >>> 0,
  },
  respawn_cells: {
    fields: { cell: place(ADDRESS) },
    count: (slot) => (respawnList(slot) ? slot.heap.read(respawnList(slot), layout.CellList.count) : 0),
    resize: ({ heap, address }, cells) => {
      const list = cells > 0 ? heap.allocate(4 * (cells + 1)) : 0;
      if (list) heap.write(list, layout.CellList.count, cells);
      heap.write(address, Slot.respawnCells, list);
    },
    record: (slot, index) => respawnList(slot) + 4 * (index + 1),
  },
  predators: {
    fields: predator,
    count: ({ world }) => world.config.predators.length,
    record: ({ kernel, address }, index) => kernel.predatorOf(address, index) >>> 0,
  },
  food_memory: memory("food"),
  shelter_memory: memory("shelter"),
  predator_memory: memory("predator"),
  escape_memory: memory("escape"),
  food_trace: trace("food"),
  shelter_trace: trace("shelter"),
  predator_trace: trace("predator"),
  spawn_stream: randomStream("spawn"),
  predator_stream: randomStream("predator"),
  visual_stream: randomStream("visual"),
  olfactory_stream: randomStream("olfactory"),
  motor_stream: randomStream("motor"),
  delay_stream: randomStream("delay"),
  /** Chosen and still to be done, newest first. Here a record is a position among them. */
  pending_actions: {
    fields: { action: chosenAction },
    count: (slot) => Math.min(slot.world.config.motor_delay, stepsOf(slot)),
    record: (_, index) => index,
  },
  /** Sensed and still to be returned, oldest first. */
  pending_percepts: {
    fields: percept,
    count: pendingCount,
    record: (slot, index) =>
      slot.kernel.keptPerceptOf(slot.address, stepsOf(slot) + 1 - pendingCount(slot) + index) >>> 0,
  },
} satisfies Record<string, Group>;
