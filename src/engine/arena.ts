// Lays out a batch in the kernel's memory: its worlds, its slots and the arrays that callers see.

import { createMemory } from "#kernels";
import { extensionsIn } from "../config/extensions.js";
import { countCells } from "../config/world.js";
import { movedBeneath } from "../errors.js";
import { type ExtensionName, interfacesOf } from "../registry/extensions.js";
import { registry } from "../registry/index.js";
import * as layout from "./generated/layout.js";
import { type ArrayType, Heap } from "./heap.js";
import { instantiate, type Kernel } from "./kernel.js";
import type { ResolvedOptions } from "./options.js";
import { installSelection } from "./selection.js";
import { type InstalledWorld, WorldInstaller } from "./worlds.js";

/** One slot, with all it takes to read or write it. */
export interface SlotHandle {
  heap: Heap;
  kernel: Kernel;
  world: InstalledWorld;
  address: number;
}

export interface Slots {
  first: number;
  bytes: number;
}

/** Slot i lives in world i modulo their number. */
function allocateSlots(heap: Heap, count: number, worlds: readonly InstalledWorld[]): Slots {
  const largest = (size: "slotBytes" | "reserveBytes") =>
    worlds.reduce((most, world) => Math.max(most, world[size]), 0);
  const [bytes, reserveBytes] = [largest("slotBytes"), largest("reserveBytes")];
  const first = heap.allocate(count * (bytes + reserveBytes));
  for (let index = 0; index < count; index++) {
    heap.write(first + index * bytes, layout.Slot.world, (worlds[index % worlds.length] as InstalledWorld).address);
    heap.write(first + index * bytes, layout.Slot.reserve, first + count * bytes + index * reserveBytes);
  }
  return { first, bytes };
}

function allocateArrays(heap: Heap, { envs, worlds, autoreset, observe, rewardComponents }: ResolvedOptions) {
  const rows = <T>(Type: ArrayType<T>, width: number) => heap.array(Type, envs * width, width > 0 ? undefined : 0);
  const width = observe ? registry.signalsOf(observe).length : registry.signals.length;
  const extensionRows = (name: ExtensionName) =>
    rows(Float32Array, extensionsIn(worlds).includes(name) ? registry.signalsOf(interfacesOf(name)).length : 0);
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
    terminated: rows(Uint8Array, 1),
    truncated: rows(Uint8Array, 1),
    episodeReturns: rows(Float64Array, 1),
    episodeLengths: rows(Int32Array, 1),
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
      return [JSON.stringify([map, radius]), countCells(map) * (4 * (radius + 2) ** 2 + 256)];
    }),
  );
  return [...tables.values()].reduce((sum, bytes) => sum + bytes, envs * MOST_SLOT_BYTES);
}

export class Arena {
  readonly heap: Heap;
  readonly kernel: Kernel;
  readonly arrays: ReturnType<typeof allocateArrays>;
  /** The address of the kernel's Batch record. */
  readonly batch: number;
  readonly worlds: readonly InstalledWorld[];
  readonly #slots: Slots;

  constructor(
    readonly module: WebAssembly.Module,
    readonly options: ResolvedOptions,
    onBadWorld = (index: number, error: unknown): never => {
      throw movedBeneath(options.worlds.length > 1 ? ["world", index] : ["world"], error);
    },
  ) {
    const heap = new Heap(createMemory(() => expectedBytes(options)));
    this.heap = heap;
    const { envs, worlds, observe } = options;
    this.kernel = instantiate(module, heap);
    const installer = new WorldInstaller(heap, this.kernel);
    this.worlds = worlds.map((world, index) => {
      try {
        return installer.install(world);
      } catch (error) {
        return onBadWorld(index, error);
      }
    });
    this.arrays = allocateArrays(heap, options);
    this.#slots = allocateSlots(heap, envs, this.worlds);
    const extensions = extensionsIn(worlds);
    const outlets = extensions.map((name) => ({
      selection: installSelection(heap, interfacesOf(name)),
      rows: this.arrays[name].byteOffset,
      extension: layout.Extension[name],
    }));
    const own = Object.entries(this.arrays).filter(([name]) => name in layout.Batch);
    this.batch = heap.create(layout.Batch, {
      ...Object.fromEntries(own.map(([name, array]) => [name, array.byteOffset])),
      slots: this.#slots.first,
      slotBytes: this.#slots.bytes,
      autoreset: layout.Autoreset[options.autoreset],
      selection: observe ? installSelection(heap, observe) : 0,
      outlets: heap.createAll(layout.Outlet, outlets),
      outletCount: extensions.length,
    });
  }

  addressOf(slot: number): number {
    return this.#slots.first + slot * this.#slots.bytes;
  }

  /** Every signal of a slot's last observation. */
  rowOf(slot: number): Float32Array {
    return this.arrays.percepts.subarray(slot * registry.signals.length, (slot + 1) * registry.signals.length);
  }

  /** `worldIndex` is for a slot that has been moved out of its own world. */
  slot(index: number, worldIndex = index % this.worlds.length): SlotHandle {
    const { heap, kernel } = this;
    const address = this.addressOf(index);
    const world = this.worlds[worldIndex] as InstalledWorld;
    return { heap, kernel, world: world.pool?.[kernel.placeInPool(address)] ?? world, address };
  }
}
