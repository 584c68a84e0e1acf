import { registry } from "../registry/index.js";
import { Selection } from "./generated/layout.js";
import type { Heap } from "./heap.js";

const VECTOR = 4;

/** Gives the address of the kernel's record for copying out some interfaces or signals. */
export function installSelection(heap: Heap, names: readonly string[]): number {
  const columns = registry.columnsOf(names);
  const spans: number[] = [];
  let wideSpans = 0;
  for (let place = 0; place < columns.length; ) {
    const first = columns[place] as number;
    const isWide = place + VECTOR <= columns.length;
    spans.push(first, place);
    wideSpans += Number(isWide);
    // The extensions' signals follow the base ones as columns, but not in memory.
    const continues = (length: number) =>
      columns[place + length] === first + length && first + length !== registry.signals.length;
    let length = 1;
    while (isWide && length < VECTOR && continues(length)) length++;
    place += length;
  }
  const counts = { wideSpans, spanCount: spans.length / 2, width: columns.length };
  return heap.create(Selection, { spans: heap.store(Uint16Array.from(spans)), ...counts });
}
