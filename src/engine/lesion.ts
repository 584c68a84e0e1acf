import { blankOf, type Lesioned, resolveLesion } from "../config/lesions.js";
import { registry } from "../registry/index.js";
import { RETINA_CHANNELS } from "../registry/retina.js";
import { Lesion } from "./generated/layout.js";
import type { Heap } from "./heap.js";
import { installMoves } from "./selection.js";

/** Gives the address of the kernel's record, for some senses or signals. */
export function installLesion(heap: Heap, names: readonly string[]): number {
  const blanked = resolveLesion(names);
  const inner = registry.extensions.signals.map(({ name }) => name);
  const movesOf = (signals: readonly Lesioned[]) =>
    installMoves(
      heap,
      signals.map((name, column) => (blanked.includes(name) ? column : -1)),
      4,
    );
  return heap.create(Lesion, {
    blanks: heap.store(Float32Array.from([...registry.signals, ...inner], blankOf)),
    ofPercept: movesOf(registry.signals),
    ofInner: movesOf(inner),
    count: blanked.length,
    channels: RETINA_CHANNELS.reduce((bits, name, bit) => bits | (Number(blanked.includes(name)) << bit), 0),
  });
}
