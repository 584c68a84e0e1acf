// A graph's edges in a kernel's memory, which several threads may share.

import { createMemory } from "#kernels";
import { CACHE_LINE, Heap } from "../engine/heap.js";
import { SalticidError } from "../errors.js";
import type { Graph } from "./graph.js";

/** What the kernel reads of a graph, as views of its memory. */
export interface Wiring {
  firstEdges: Int32Array;
  targets: Int32Array;
  /** Sign × count. */
  synapses: Int32Array;
}

/** A worker that is handed this gets the same memory, and no copy. Each network takes one of the regions for its state. */
export interface SharedWiring extends Wiring {
  memory: WebAssembly.Memory;
  regions: { first: number; bytes: number; count: number; taken: Int32Array };
}

function wire(heap: Heap, graph: Graph): Wiring {
  const copy = (values: Int32Array) => heap.array(Int32Array, values.length, heap.store(values));
  const { signs, counts } = graph;
  const synapses = heap.array(Int32Array, counts.length);
  for (let edge = 0; edge < synapses.length; edge++)
    synapses[edge] = (signs[edge] as number) * (counts[edge] as number);
  return { firstEdges: copy(graph.firstEdges), targets: copy(graph.targets), synapses };
}

/** Gives the same graph with its edges in shared memory, or nothing if one memory cannot hold so many networks. */
export function shareGraph(graph: Graph, networks: number, bytesEach: number) {
  const bytes = Math.ceil(bytesEach / CACHE_LINE) * CACHE_LINE;
  const { length } = graph.targets;
  try {
    const heap = new Heap(createMemory(() => networks * bytes + 13 * length + graph.firstEdges.byteLength));
    const first = heap.allocate(networks * bytes);
    const regions = { first, bytes, count: networks, taken: heap.array(Int32Array, 1) };
    const wiring: SharedWiring = { ...wire(heap, graph), memory: heap.memory, regions };
    const counts = heap.array(Int32Array, length, heap.store(graph.counts));
    const signs = heap.array(Int8Array, length, heap.store(graph.signs));
    return { graph: { ...graph, firstEdges: wiring.firstEdges, targets: wiring.targets, counts, signs }, wiring };
  } catch (error) {
    if (error instanceof SalticidError && error.code === "OUT_OF_MEMORY") return undefined;
    throw error;
  }
}

/** A part of a memory, which one thread alone allocates in. */
class Region extends Heap {
  constructor(
    memory: WebAssembly.Memory,
    private next: number,
    private readonly end: number,
  ) {
    super(memory);
  }

  override allocate(bytes: number): number {
    const address = this.next;
    this.next += Math.ceil(bytes / CACHE_LINE) * CACHE_LINE;
    if (this.next > this.end) throw new Error("a spiking network outgrew the memory that was set aside for it");
    return address;
  }
}

/** A heap for one network, and the edges in it. Without a free region, it has a memory and a copy of its own. */
export function wiredHeap(graph: Graph, shared?: SharedWiring): { heap: Heap; wiring: Wiring } {
  const region = shared ? Atomics.add(shared.regions.taken, 0, 1) : 0;
  if (shared && region < shared.regions.count) {
    const { first, bytes } = shared.regions;
    return { heap: new Region(shared.memory, first + region * bytes, first + (region + 1) * bytes), wiring: shared };
  }
  const heap = new Heap();
  return { heap, wiring: wire(heap, graph) };
}
