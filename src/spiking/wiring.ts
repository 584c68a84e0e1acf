// A graph's edges in a kernel's memory, which several threads may share.

import { createMemory } from "#kernels";
import { CACHE_LINE, Heap } from "../engine/heap.js";
import { SalticidError } from "../errors.js";
import { sum } from "../stats/moments.js";
import type { Graph } from "./graph.js";

/** What the kernel reads of a graph, as views of its memory. */
export interface Wiring {
  firstEdges: Int32Array;
  targets: Int32Array;
  /** Sign × count. */
  synapses: Int32Array;
}

/** A heap for one network, and the edges in it. */
export interface WiredHeap {
  heap: Heap;
  wiring: Wiring;
}

/** A worker that is handed this gets the same memory, and no copy. Each thread takes one of the regions for its state. */
export interface SharedMemory {
  memory: WebAssembly.Memory;
  wirings: Map<Graph, Wiring>;
  regions: { first: number; bytes: number; count: number; taken: Int32Array; used: Uint32Array };
}

function wire(heap: Heap, graph: Graph): Wiring {
  const copy = (values: Int32Array) => heap.array(Int32Array, values.length, heap.store(values));
  const { signs, counts } = graph;
  const synapses = heap.array(Int32Array, counts.length);
  for (let edge = 0; edge < synapses.length; edge++)
    synapses[edge] = (signs[edge] as number) * (counts[edge] as number);
  return { firstEdges: copy(graph.firstEdges), targets: copy(graph.targets), synapses };
}

/** With a memory and a copy of its own. */
export function wiredHeap(graph: Graph): WiredHeap {
  const heap = new Heap();
  return { heap, wiring: wire(heap, graph) };
}

/** Gives each graph again with its edges in shared memory, or nothing if one memory cannot hold so much. */
export function shareGraphs(graphs: readonly Graph[], threads: number, bytesEach: number) {
  const bytes = Math.ceil(bytesEach / CACHE_LINE) * CACHE_LINE;
  const edgeBytes = sum(graphs.map(({ targets, firstEdges }) => 13 * targets.length + firstEdges.byteLength));
  try {
    const heap = new Heap(createMemory(() => threads * bytes + edgeBytes));
    const regions = {
      first: heap.allocate(threads * bytes),
      bytes,
      count: threads,
      taken: heap.array(Int32Array, 1),
      used: heap.array(Uint32Array, threads),
    };
    const shared: SharedMemory = { memory: heap.memory, wirings: new Map(), regions };
    const moved = new Map<Graph, Graph>();
    for (const graph of graphs) {
      const wiring = wire(heap, graph);
      const counts = heap.array(Int32Array, graph.counts.length, heap.store(graph.counts));
      const signs = heap.array(Int8Array, graph.signs.length, heap.store(graph.signs));
      const own = { ...graph, firstEdges: wiring.firstEdges, targets: wiring.targets, counts, signs };
      moved.set(graph, own);
      shared.wirings.set(own, wiring);
    }
    return { moved, shared };
  } catch (error) {
    if (error instanceof SalticidError && error.code === "OUT_OF_MEMORY") return undefined;
    throw error;
  }
}

/** A part of a memory, which one thread alone allocates in. */
class Region extends Heap {
  /** `used` holds the bytes that are taken, where the region's next thread will find them. */
  constructor(
    memory: WebAssembly.Memory,
    private readonly first: number,
    private readonly bytes: number,
    private readonly used: Uint32Array,
  ) {
    super(memory);
  }

  override allocate(bytes: number): number {
    const [start = 0] = this.used;
    const end = start + Math.ceil(bytes / CACHE_LINE) * CACHE_LINE;
    if (end > this.bytes) throw new Error("a spiking network outgrew the memory that was set aside for it");
    this.used[0] = end;
    return this.first + start;
  }

  clear(): void {
    new Uint8Array(this.memory.buffer, this.first, this.used[0]).fill(0);
    this.used[0] = 0;
  }
}

/** Call it once no thread uses its region, so that others may take them. */
export const releaseRegions = (shared: SharedMemory | undefined) => void shared?.regions.taken.fill(0);

/** Gives heaps for one network after another: each overwrites the last. Without a free region, each is a new memory. */
export function heapsIn(shared: SharedMemory | undefined): (graph: Graph) => WiredHeap {
  const position = shared ? Atomics.add(shared.regions.taken, 0, 1) : 0;
  if (!shared || position >= shared.regions.count) return wiredHeap;
  const { first, bytes, used } = shared.regions;
  const region = new Region(shared.memory, first + position * bytes, bytes, used.subarray(position));
  return (graph) => {
    region.clear();
    return { heap: region, wiring: shared.wirings.get(graph) as Wiring };
  };
}
