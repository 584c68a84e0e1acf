import { blankOf, resolveLesion } from "../config/lesions.js";
import { registry } from "../registry/index.js";
import { RETINA_CHANNELS } from "../registry/retina.js";
import { Lesion } from "./generated/layout.js";
import type { Heap } from "./heap.js";

/** Gives the address of the kernel's record, for some senses or signals. */
export function installLesion(heap: Heap, names: readonly string[]): number {
  const blanked = resolveLesion(names);
  const signals = blanked.filter((name) => !RETINA_CHANNELS.some((channel) => channel === name));
  return heap.create(Lesion, {
    signals: heap.store(Uint8Array.from(registry.columnsOf(signals))),
    values: heap.store(Float32Array.from(signals, blankOf)),
    count: signals.length,
    channels: RETINA_CHANNELS.reduce((bits, name, bit) => bits | (Number(blanked.includes(name)) << bit), 0),
  });
}
