// A batch as named columns, each holding one field of every slot. docs/library.md has the format.

import * as z from "zod";
import { drawnWorldsOf } from "../config/drawn-worlds.js";
import { type Extensions, extensionsIn, extensionsSchema } from "../config/extensions.js";
import { keysOf, parse } from "../config/parsing.js";
import type { World } from "../config/world.js";
import { ConfigError, quote } from "../errors.js";
import { CONTRACT, contractSchema, FINGERPRINT, requireSameContract } from "../registry/contract.js";
import { requireSameStamps, stampsOf } from "../registry/extensions.js";
import { alignedCopy, bytesOf, damaged, seal, unseal } from "../store/container.js";
import type { Arena } from "./arena.js";
import { bitsOf } from "./extensions.js";
import type { Group } from "./field-types.js";
import { GROUPS } from "./fields.js";
import { Slot } from "./generated/layout.js";
import { HARMLESS_GROUPS, INBOX_GROUPS, INNER_GROUPS, RETINA_GROUPS, SPREAD_GROUPS } from "./inner-fields.js";
import { COLUMN_TYPES, type Column, type ColumnType } from "./kinds.js";
import { type BatchOptions, type ResolvedOptions, resolveNextWorlds, resolveOptions } from "./options.js";

const FORMAT = { kind: "snapshot", version: 2 };

/** What the last call returned, by its name in the file. */
const RESULTS = {
  signals: ["percepts", "f32"],
  final_observations: ["finalObservations", "f32"],
  rewards: ["rewards", "f32"],
  reward_components: ["rewardComponents", "f32"],
  terminated: ["terminated", "u8"],
  truncated: ["truncated", "u8"],
  episode_returns: ["episodeReturns", "f64"],
  episode_lengths: ["episodeLengths", "i32"],
} as const;

/** Format 1 has none of these. */
const LATER_RESULTS = {
  episode_scores: ["episodeScores", "f64"],
  episode_meals: ["episodeMeals", "i32"],
  episode_bites: ["episodeBites", "i32"],
  episode_outcomes: ["episodeOutcomes", "u8"],
} as const;

const EARLIER_WORLD = "earlier_world";

const columnSchema = z.object({
  type: z.enum(keysOf(COLUMN_TYPES)),
  names: z.array(z.string()).optional(),
  data: z.instanceof(Uint8Array) as z.ZodType<Uint8Array>,
});

const bodySchema = z.object({
  contract: contractSchema,
  extension_interfaces: z.record(z.string(), z.string()).default({}),
  envs: z.unknown(),
  worlds: z.array(z.unknown()),
  earlier_worlds: z.array(z.unknown()).default([]),
  lesion: z.unknown().optional(),
  autoreset: z.unknown(),
  observe: z.unknown(),
  reward_components: z.unknown(),
  columns: z.record(z.string(), columnSchema),
});

type Columns = Record<string, z.output<typeof columnSchema>>;

export interface Snapshot {
  options: ResolvedOptions;
  /** The worlds before any extension was added to them. */
  saved: World[];
  /** Those of episodes that began before the worlds were changed. */
  earlier: World[];
  columns: Columns;
}

const groupsOf = (worlds: readonly World[]): [string, Group][] =>
  Object.entries({
    ...GROUPS,
    ...(extensionsIn(worlds).length > 0 && INNER_GROUPS),
    ...(extensionsIn(worlds).includes("control") && INBOX_GROUPS),
    ...(extensionsIn(worlds).includes("retina") && RETINA_GROUPS),
    ...(worlds.some(({ extensions }) => extensions.aversion?.generalise) && SPREAD_GROUPS),
    ...(worlds.flatMap(drawnWorldsOf).some((world) => world.harmless_kind) && HARMLESS_GROUPS),
  });

function toColumn(type: ColumnType, values: Column, names?: readonly string[]): Columns[string] {
  const data = bytesOf(values);
  return names ? { type, names: [...names], data } : { type, data };
}

function saveGroup(arena: Arena, groupName: string, group: Group, columns: Columns): void {
  const counts = Int32Array.from({ length: arena.options.envs }, (_, index) => group.count(arena.slot(index)));
  const total = counts.reduce((sum, count) => sum + count, 0);
  columns[groupName] = toColumn("i32", counts);
  const targets = Object.entries(group.fields).map(([name, field]) => {
    const values = new COLUMN_TYPES[field.kind.type](total * field.kind.width);
    columns[`${groupName}.${name}`] = toColumn(field.kind.type, values, field.kind.names);
    return { field, values };
  });
  let row = 0;
  counts.forEach((count, index) => {
    const slot = arena.slot(index);
    for (let item = 0; item < count; item++, row++) {
      const record = group.record(slot, item);
      for (const { field, values } of targets) field.kind.pack(field.get(slot, record), values, row * field.kind.width);
    }
  });
}

export function writeSnapshot(arena: Arena): Uint8Array {
  const { rewardComponents, ...options } = arena.options;
  const columns: Columns = {};
  for (let index = 0; index < options.envs; index++) arena.kernel.settleSlot(arena.addressOf(index));
  const ofSlots = Array.from({ length: options.envs }, (_, index) => arena.earlierWorldOf(index)?.config);
  const earlier = [...new Set(ofSlots)].filter((world) => world !== undefined);
  if (earlier.length > 0)
    columns[EARLIER_WORLD] = toColumn(
      "i32",
      Int32Array.from(ofSlots, (world) => (world ? earlier.indexOf(world) : -1)),
    );
  for (const [name, group] of groupsOf([...options.worlds, ...earlier])) saveGroup(arena, name, group, columns);
  for (const [name, [array, type]] of Object.entries({ ...RESULTS, ...LATER_RESULTS }))
    columns[`returned.${name}`] = toColumn(type, arena.arrays[array]);
  const body = {
    fingerprint: FINGERPRINT,
    contract: CONTRACT,
    extension_interfaces: stampsOf(extensionsIn(options.worlds)),
    ...options,
    earlier_worlds: earlier,
    reward_components: rewardComponents,
    columns,
  };
  return seal(
    FORMAT,
    body,
    Object.values(columns).reduce((bytes, { data }) => bytes + data.length, 2 ** 16),
  );
}

export function readSnapshot(bytes: Uint8Array): Snapshot {
  try {
    const body = parse(bodySchema, unseal(FORMAT, bytes));
    requireSameContract(body.contract, "the snapshot");
    const { envs, worlds, autoreset, observe, lesion, reward_components, columns } = body;
    const options = {
      envs,
      world: worlds,
      autoreset,
      observe: observe ?? undefined,
      lesion,
      rewardComponents: reward_components,
    };
    const resolved = resolveOptions(options as BatchOptions);
    requireSameStamps(body.extension_interfaces, extensionsIn(resolved.worlds), "the snapshot");
    const earlier = body.earlier_worlds.flatMap((world) => resolveNextWorlds(world, resolved));
    return { options: resolved, saved: resolved.worlds, earlier, columns };
  } catch (error) {
    throw error instanceof ConfigError ? damaged(FORMAT, error.message) : error;
  }
}

/** Turns on those of `added` that a world lacks. What it has stays as it is. */
export function withMoreExtensions(snapshot: Snapshot, added: Extensions): Snapshot {
  if (snapshot.earlier.length > 0)
    throw new ConfigError(["extensions"], "expected none, as some of the snapshot's slots have yet to change worlds");
  const worlds = snapshot.saved.map((world) => ({
    ...world,
    extensions: extensionsSchema.parse(extensionsIn([world]).length > 0 ? { ...added, ...world.extensions } : added),
  }));
  return { ...snapshot, options: { ...snapshot.options, worlds } };
}

function fromColumn(columns: Columns, name: string, type: ColumnType, length: number): Column {
  const column = columns[name];
  const Type = COLUMN_TYPES[type];
  if (column?.type !== type || column.data.length !== length * Type.BYTES_PER_ELEMENT) {
    throw damaged(FORMAT, `expected a column ${name} of ${length} ${type} values`);
  }
  return new Type(alignedCopy(column.data));
}

function loadGroup(arena: Arena, groupName: string, group: Group, { columns, saved }: Snapshot): void {
  const counts = fromColumn(columns, groupName, "i32", arena.options.envs) as Int32Array;
  const total = counts.reduce((sum, count) => sum + Math.abs(count), 0);
  const sources = Object.entries(group.fields).map(([fieldName, field]) => {
    const name = `${groupName}.${fieldName}`;
    return {
      name,
      field,
      values: fromColumn(columns, name, field.kind.type, total * field.kind.width),
      names: columns[name]?.names,
    };
  });
  let row = 0;
  counts.forEach((count, index) => {
    let slot = arena.slot(index);
    if (
      saved !== arena.options.worlds &&
      groupName in { ...INNER_GROUPS, ...INBOX_GROUPS, ...RETINA_GROUPS, ...SPREAD_GROUPS }
    ) {
      const { extensions } = saved[index % saved.length] as World;
      slot = { ...slot, world: { ...slot.world, config: { ...slot.world.config, extensions } } };
    }
    group.resize?.(slot, count);
    if (count !== group.count(slot))
      throw damaged(FORMAT, `slot ${index} has ${count} of ${groupName}, expected ${group.count(slot)}`);
    for (let item = 0; item < count; item++, row++) {
      const record = group.record(slot, item);
      for (const { name, field, values, names } of sources) {
        const value = field.kind.unpack(values, row * field.kind.width, names);
        if (!field.kind.allows(value, slot.world.config)) {
          throw damaged(FORMAT, `${name} of slot ${index} is ${quote(String(value))}, expected ${field.kind.expected}`);
        }
        field.set(slot, record, value);
      }
    }
  });
}

/** Fills a new arena that was laid out from the snapshot's options. */
export function loadSnapshot(arena: Arena, snapshot: Snapshot): void {
  const { columns, options, saved, earlier } = snapshot;
  const { kernel, heap, batch } = arena;
  if (earlier.length > 0) {
    const installed = arena.prepare(earlier);
    arena.makeRoomFor(installed);
    arena.setWorlds(options.worlds);
    fromColumn(columns, EARLIER_WORLD, "i32", options.envs).forEach((place, index) => {
      if (installed[place]) heap.write(arena.addressOf(index), Slot.world, installed[place].address);
    });
  }
  for (const [name, group] of groupsOf([...saved, ...earlier])) {
    if (name in columns || !(name in INBOX_GROUPS)) loadGroup(arena, name, group, snapshot);
    // That group decides which of a pool's worlds a slot is in, and thus where the others lie.
    for (let index = 0; group === GROUPS.episode && index < options.envs; index++)
      heap.write(arena.addressOf(index), Slot.world, arena.slot(index).world.address);
  }
  const results = { ...RESULTS, ...("returned.episode_scores" in columns && LATER_RESULTS) };
  for (const [name, [array, type]] of Object.entries(results)) {
    arena.arrays[array].set(fromColumn(columns, `returned.${name}`, type, arena.arrays[array].length));
  }
  kernel.adoptSlots(batch, options.envs);
  const bitsIn = (world: World) => bitsOf(extensionsIn([world]));
  const newborn = options.worlds.map((world, index) => bitsIn(world) & ~bitsIn(saved[index] as World));
  for (let index = 0; index < options.envs; index++) {
    const [slot, bits] = [arena.addressOf(index), newborn[index % newborn.length]];
    if (!bits) continue;
    kernel.beginExtensions(slot, arena.rowOf(index).byteOffset, bits, 1);
    heap.write(slot, Slot.episodesLived, heap.read(slot, Slot.episodesLived) || 1);
  }
  kernel.publishSlots(batch, options.envs);
}
