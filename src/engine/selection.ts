import { FIRST_RETINA_COLUMN, registry } from "../registry/index.js";
import { bitOfRetinaSignal } from "../registry/retina.js";
import { Moves, Selection } from "./generated/layout.js";
import type { Heap } from "./heap.js";

const VECTOR = 4;

/**
 * `columns` has −1 wherever a row's value comes from another source, and `unit` is the distance from one to the next
 * there. Only the first source to be copied may `overshoot`.
 */
export function installMoves(heap: Heap, columns: readonly number[], unit: number, overshoot = false): number {
  const [wide, single]: [number[], number[]] = [[], []];
  for (let place = 0, length = 1; place < columns.length; place += length) {
    const first = columns[place] as number;
    for (length = 1; first >= 0 && columns[place + length] === first + length;) length++;
    if (first < 0) continue;
    const isWide = length >= VECTOR || (overshoot && place + VECTOR <= columns.length);
    for (let done = 0; done < length; done += isWide ? VECTOR : 1) {
      // The last move of a long run overlaps the one before.
      const at = length >= VECTOR ? Math.min(done, length - VECTOR) : done;
      (isWide ? wide : single).push(unit * (first + at), 4 * (place + at));
    }
  }
  const spans = Uint32Array.from([...wide, ...single]);
  return heap.create(Moves, { spans: heap.store(spans), wideCount: wide.length / 2, count: spans.length / 2 });
}

/** Gives the address of the kernel's record for copying out some interfaces or signals. */
export function installSelection(heap: Heap, names: readonly string[]): number {
  const [columns, base] = [registry.columnsOf(names), registry.signals.length];
  const within = (first: number, end: number, place = (at: number) => at) =>
    columns.map((column) => (column >= first && column < end ? place(column - first) : -1));
  return heap.create(Selection, {
    ofPercept: installMoves(heap, within(0, base), 4, true),
    ofInner: installMoves(heap, within(base, FIRST_RETINA_COLUMN), 4),
    ofRetina: installMoves(heap, within(FIRST_RETINA_COLUMN, Number.POSITIVE_INFINITY, bitOfRetinaSignal), 1),
    width: columns.length,
  });
}
