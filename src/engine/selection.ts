import { registry } from "../registry/index.js";
import { Moves, Selection } from "./generated/layout.js";
import type { Heap } from "./heap.js";

const VECTOR = 4;

/** `columns` has −1 wherever a row's value comes from another source. Only the first source to be copied may `overshoot`. */
function installMoves(heap: Heap, columns: readonly number[], overshoot: boolean): number {
  const [wide, single]: [number[], number[]] = [[], []];
  for (let place = 0, length = 1; place < columns.length; place += length) {
    const first = columns[place] as number;
    for (length = 1; first >= 0 && length < VECTOR && columns[place + length] === first + length; ) length++;
    const isWide = length === VECTOR || (overshoot && place + VECTOR <= columns.length);
    if (!isWide) length = 1;
    if (first >= 0) (isWide ? wide : single).push(4 * first, 4 * place);
  }
  const spans = Uint32Array.from([...wide, ...single]);
  return heap.create(Moves, { spans: heap.store(spans), wideCount: wide.length / 2, count: spans.length / 2 });
}

/** Gives the address of the kernel's record for copying out some interfaces or signals. */
export function installSelection(heap: Heap, names: readonly string[]): number {
  const [columns, base] = [registry.columnsOf(names), registry.signals.length];
  return heap.create(Selection, {
    ofPercept: installMoves(
      heap,
      columns.map((column) => (column < base ? column : -1)),
      true,
    ),
    ofInner: installMoves(
      heap,
      columns.map((column) => Math.max(-1, column - base)),
      false,
    ),
    width: columns.length,
  });
}
