import { blankOf, resolveLesion } from "../config/lesions.js";
import { registry } from "../registry/index.js";
import { Lesion } from "./generated/layout.js";
import type { Heap } from "./heap.js";

/** Gives the address of the kernel's record, for some senses or signals. */
export function installLesion(heap: Heap, names: readonly string[]): number {
  const signals = resolveLesion(names);
  return heap.create(Lesion, {
    signals: heap.store(Uint8Array.from(registry.columnsOf(signals))),
    values: heap.store(Float32Array.from(signals, blankOf)),
    count: signals.length,
  });
}
