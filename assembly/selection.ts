// Copies chosen columns, of the percept and of the extensions' signals, into a caller's rows.

import { Retina, signalsFrom } from "./inner/retina";
import { addressOf, Records, Values } from "./support/arrays";
import { MECHANICS } from "./support/features";
import { Percept } from "./world/percept";
import { Slot } from "./world/slot";

/** A move of some neighbouring columns, as distances in bytes. */
@unmanaged
export class Span {
  from: u32;
  to: u32;
}

/** Moves of four columns, and then of one. */
@unmanaged
export class Moves {
  spans: Records<Span>;
  wideCount: i32;
  count: i32;

  @inline make(source: usize, row: usize): void {
    let span = this.spans;
    for (const end = span.from(this.wideCount); span != end; span = span.from(1))
      v128.store(row + span.at(0).to, v128.load(source + span.at(0).from));
    for (const end = this.spans.from(this.count); span != end; span = span.from(1))
      store<u32>(row + span.at(0).to, load<u32>(source + span.at(0).from));
  }

  /** Here a span comes from one of the retina's bits. */
  @inline unpack(retina: Retina, row: usize): void {
    let span = this.spans;
    for (const end = span.from(this.wideCount); span != end; span = span.from(1))
      v128.store(row + span.at(0).to, v128.load(signalsFrom(retina, span.at(0).from)));
    for (const end = this.spans.from(this.count); span != end; span = span.from(1))
      store<u32>(row + span.at(0).to, load<u32>(signalsFrom(retina, span.at(0).from)));
  }
}

/** A wide move from the percept may write too much, since later moves write over that. */
@unmanaged
export class Selection {
  ofPercept: Moves;
  ofInner: Moves;
  ofRetina: Moves;
  width: i32;

  @inline copy(percept: Percept, slot: Slot, rows: Values<f32>, index: i32): void {
    const row = addressOf(rows.from(index * this.width));
    this.ofPercept.make(addressOf(percept), row);
    this.ofInner.make(addressOf(slot.inner.signals), row);
    if (MECHANICS) this.ofRetina.unpack(slot.retina, row);
  }
}

/** One extension's own array. */
@unmanaged
export class Outlet {
  extension: i32;
  selection: Selection;
  rows: Values<f32>;
}

/** For a policy on the host. */
export function copySelection(selection: Selection, percept: Percept, slot: Slot, rows: Values<f32>, index: i32): void {
  selection.copy(percept, slot, rows, index);
}
