// Copies chosen columns, of the percept and of the extensions' signals, into a caller's rows.

import { Inner } from "./inner/inner";
import { addressOf, Values } from "./support/arrays";
import { Percept } from "./world/percept";

/**
 * A row is copied in spans of up to four neighbouring columns. Each writes a whole vector, and the
 * next overwrites what was too much. Where that would pass the row's end, columns are copied singly.
 */
@unmanaged
export class Selection {
  /** For each span: its first column, and its place in the row. */
  spans: Values<u16>;
  wideSpans: i32;
  spanCount: i32;
  width: i32;

  copy(percept: Percept, inner: Inner, rows: Values<f32>, index: i32): void {
    const row = rows.from(index * this.width);
    let span = this.spans;
    for (const end = span.from(2 * this.wideSpans); span != end; span = span.from(2)) {
      v128.store(addressOf(row.from(span.get(1))), v128.load(inner.addressOf(percept, span.get(0))));
    }
    for (const end = this.spans.from(2 * this.spanCount); span != end; span = span.from(2)) {
      row.set(span.get(1), load<f32>(inner.addressOf(percept, span.get(0))));
    }
  }
}

/** One extension's own array. */
@unmanaged
export class Outlet {
  extension: i32;
  selection: Selection;
  rows: Values<f32>;
}
