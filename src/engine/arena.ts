// Lays out a batch in the kernel's memory: its worlds, its slots and the arrays that callers see.

import { createMemory } from "#kernels";
import { extensionsBehind, extensionsIn, retinaSizeIn } from "../config/extensions.js";
import { poolOf } from "../config/map-pool.js";
import { countCells, type World } from "../config/world.js";
import { beneath, movedBeneath } from "../errors.js";
import { type ExtensionName, interfacesOf } from "../registry/extensions.js";
import { registry } from "../registry/index.js";
import * as layout from "./generated/layout.js";
import { type ArrayType, Heap } from "./heap.js";
import { instantiate, type Kernel } from "./kernel.js";
import type { ResolvedOptions } from "./options.js";
import { installSelection } from "./selection.js";
import { type InstalledWorld, type Room, roomFor, WorldInstaller } from "./worlds.js";

/** One slot, with all it takes to read or write it. */
export interface SlotHandle {
  heap: Heap;
  kernel: Kernel;
  world: InstalledWorld;
  address: number;
}

interface Slots extends Room {
  first: number;
  firstReserve: number;
}

function allocateSlots(heap: Heap, count: number, room: Room): Slots {
  const first = heap.allocate(count * (room.slotBytes + room.reserveBytes));
  return { ...room, first, firstReserve: first + count * room.slotBytes };
}

/** The retina is large, so it gets no array of its own where the observations have it. */
const extensionsWithArrays = ({ worlds, observe }: ResolvedOptions) =>
  extensionsIn(worlds).filter((name) => name !== "retina" || !extensionsBehind(observe ?? []).includes(name));

function allocateArrays(heap: Heap, options: ResolvedOptions) {
  const { envs, worlds, autoreset, observe, rewardComponents } = options;
  const rows = <T>(Type: ArrayType<T>, width: number) => heap.array(Type, envs * width, width > 0 ? undefined : 0);
  const width = observe ? registry.signalsOf(observe).length : registry.signals.length;
  const extensionRows = (name: ExtensionName) =>
    rows(
      Float32Array,
      extensionsWithArrays(options).includes(name)
        ? registry.signalsOf(interfacesOf(name, retinaSizeIn(worlds))).length
        : 0,
    );
  const actions = rows(Uint8Array, 1);
  const finalObservations = rows(Float32Array, autoreset === "same_step" ? width : 0);
  const percepts = rows(Float32Array, registry.signals.length);
  // From the observations on they lie side by side, so that a server can send them in one piece.
  return {
    actions,
    finalObservations,
    percepts,
    observations: observe ? rows(Float32Array, width) : percepts,
    rewards: rows(Float32Array, 1),
    rewardComponents: rows(Float32Array, rewardComponents ? registry.rewardComponents.length : 0),
    aversion: extensionRows("aversion"),
    control: extensionRows("control"),
    a5: extensionRows("a5"),
    retina: extensionRows("retina"),
    terminated: rows(Uint8Array, 1),
    truncated: rows(Uint8Array, 1),
    episodeReturns: rows(Float64Array, 1),
    episodeLengths: rows(Int32Array, 1),
    episodeScores: rows(Float64Array, 1),
    episodeMeals: rows(Int32Array, 1),
    episodeBites: rows(Int32Array, 1),
    episodeOutcomes: rows(Uint8Array, 1),
  };
}

/** Well above the largest slot with its rows. */
const MOST_SLOT_BYTES = 16_384;

/** A generous guess at the two things that can be large: the slots, and the tables with an entry for each cell. */
function expectedBytes({ envs, worlds }: ResolvedOptions): number {
  const tables = new Map(
    worlds.map(({ map, vision_range, predators }) => {
      const radius = Math.max(vision_range, ...predators.map((predator) => predator.vision_range));
      // Two bytes for the line of sight to each cell within the radius, and the cell's own records.
      return [JSON.stringify([map, radius]), countCells(map) * (4 * (radius + 2) ** 2 + 352)];
    }),
  );
  const paths = Math.max(
    ...worlds.map((world) =>
      world.plume || world.goal ? (4 * countCells(world.map)) / (poolOf(world)?.size ?? 1) : 0,
    ),
  );
  return [...tables.values()].reduce((sum, bytes) => sum + bytes, envs * (MOST_SLOT_BYTES + paths));
}

export class Arena {
  readonly heap: Heap;
  kernel: Kernel;
  readonly arrays: ReturnType<typeof allocateArrays>;
  /** The address of the kernel's Batch record. */
  readonly batch: number;
  worlds: readonly InstalledWorld[];
  readonly #installer: WorldInstaller;
  /** Once the worlds have been changed, every one there has been: by its config as text, and by its address. */
  readonly #known = new Map<string | number, { config: World; installed: InstalledWorld }>();
  #slots: Slots;

  constructor(
    public module: WebAssembly.Module,
    public options: ResolvedOptions,
    onBadWorld = (index: number, error: unknown): never => {
      throw movedBeneath(options.worlds.length > 1 ? ["world", index] : ["world"], error);
    },
  ) {
    const heap = new Heap(createMemory(() => expectedBytes(options)));
    this.heap = heap;
    const { envs, worlds, observe } = options;
    this.kernel = instantiate(module, heap);
    this.#installer = new WorldInstaller(heap, this.kernel);
    this.worlds = worlds.map((world, index) => {
      try {
        return this.#installer.install(world);
      } catch (error) {
        return onBadWorld(index, error);
      }
    });
    this.arrays = allocateArrays(heap, options);
    this.#slots = allocateSlots(heap, envs, roomFor(this.worlds));
    for (let index = 0; index < envs; index++) {
      heap.write(this.addressOf(index), layout.Slot.world, this.worlds[index % worlds.length]?.address ?? 0);
      heap.write(this.addressOf(index), layout.Slot.reserve, this.#reserveOf(index));
    }
    const extensions = extensionsWithArrays(options);
    const outlets = extensions.map((name) => ({
      selection: installSelection(heap, interfacesOf(name, retinaSizeIn(worlds))),
      rows: this.arrays[name].byteOffset,
      extension: layout.Extension[name],
    }));
    const own = Object.entries(this.arrays).filter(([name]) => name in layout.Batch);
    this.batch = heap.create(layout.Batch, {
      ...Object.fromEntries(own.map(([name, array]) => [name, array.byteOffset])),
      slots: this.#slots.first,
      slotBytes: this.#slots.slotBytes,
      autoreset: layout.Autoreset[options.autoreset],
      selection: observe ? installSelection(heap, observe) : 0,
      outlets: heap.createAll(layout.Outlet, outlets),
      outletCount: extensions.length,
      hasExtensions: extensionsIn(worlds).length > 0,
    });
  }

  addressOf(slot: number): number {
    return this.#slots.first + slot * this.#slots.slotBytes;
  }

  #reserveOf(slot: number): number {
    return this.#slots.firstReserve + slot * this.#slots.reserveBytes;
  }

  /** Builds some worlds' tables, and refuses any that the kernel cannot run. No slot changes. */
  prepare(worlds: readonly World[]): InstalledWorld[] {
    const remember = (config: World, installed: InstalledWorld) => {
      for (const key of [JSON.stringify(config), ...(installed.pool ?? [installed]).map(({ address }) => address)])
        this.#known.set(key, { config, installed });
      return installed;
    };
    if (this.#known.size === 0)
      this.worlds.forEach((own, index) => void remember(this.options.worlds[index] as World, own));
    return worlds.map((config, index) =>
      beneath(
        worlds.length > 1 ? ["world", index] : ["world"],
        () => this.#known.get(JSON.stringify(config))?.installed ?? remember(config, this.#installer.install(config)),
      ),
    );
  }

  /** Each slot goes to its new world at its next reset. */
  setWorlds(worlds: World[]): void {
    const { heap } = this;
    const installed = this.prepare(worlds);
    this.makeRoomFor(installed);
    [this.options, this.worlds] = [{ ...this.options, worlds }, installed];
    const nextWorlds = heap.store(Uint32Array.from(installed, ({ address }) => address));
    heap.fill(this.batch, layout.Batch, { nextWorlds, nextWorldCount: installed.length });
  }

  /** Memory is never freed, so slots that must grow at least double. */
  makeRoomFor(worlds: readonly Room[]): void {
    const [old, needed] = [this.#slots, roomFor(worlds)];
    if (needed.slotBytes <= old.slotBytes && needed.reserveBytes <= old.reserveBytes) return;
    const grown = (key: keyof Room) => (needed[key] > old[key] ? Math.max(needed[key], 2 * old[key]) : old[key]);
    const room = { slotBytes: grown("slotBytes"), reserveBytes: grown("reserveBytes") };
    this.#slots = allocateSlots(this.heap, this.options.envs, room);
    for (let index = 0; index < this.options.envs; index++) {
      const from = old.first + index * old.slotBytes;
      this.kernel.moveSlot(from, old.slotBytes, old.reserveBytes, this.addressOf(index), this.#reserveOf(index));
    }
    this.heap.fill(this.batch, layout.Batch, { slots: this.#slots.first, slotBytes: room.slotBytes });
  }

  /** Builds share one layout, so another can carry on from here, once no thread is using the last. */
  useBuild(module: WebAssembly.Module): void {
    this.module = module;
    this.kernel = this.#installer.kernel = instantiate(module, this.heap);
  }

  /** Its worlds, and those of episodes that began before a change. */
  get worldsInPlay(): World[] {
    const worlds = new Set(this.options.worlds);
    for (let slot = 0; slot < this.options.envs && this.#known.size > 0; slot++) {
      const earlier = this.earlierWorldOf(slot);
      if (earlier) worlds.add(earlier.config);
    }
    return [...worlds];
  }

  /** The world of a slot's episode, if that began before the worlds were changed. */
  earlierWorldOf(slot: number): { config: World; installed: InstalledWorld } | undefined {
    if (this.#known.size === 0) return undefined;
    const found = this.#known.get(this.heap.read(this.addressOf(slot), layout.Slot.world));
    return found?.installed === this.worlds[slot % this.worlds.length] ? undefined : found;
  }

  /** Every signal of a slot's last observation. */
  rowOf(slot: number): Float32Array {
    return this.arrays.percepts.subarray(slot * registry.signals.length, (slot + 1) * registry.signals.length);
  }

  /** `worldIndex` is for a slot that has been moved out of its own world. */
  slot(index: number, worldIndex = index % this.worlds.length): SlotHandle {
    const { heap, kernel } = this;
    const address = this.addressOf(index);
    const world = this.earlierWorldOf(index)?.installed ?? (this.worlds[worldIndex] as InstalledWorld);
    return { heap, kernel, world: world.pool?.[kernel.placeInPool(address)] ?? world, address };
  }
}
