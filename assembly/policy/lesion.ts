import { Values } from "../support/arrays";
import { Percept } from "../world/percept";
import { Slot } from "../world/slot";

/** Signals that are overwritten with fixed values before a policy reads them. */
@unmanaged
export class Lesion {
  signals: Values<u8>;
  values: Values<f32>;
  count: i32;

  @inline blank(row: Percept, slot: Slot): void {
    for (let index = 0; index < this.count; index++)
      store<f32>(slot.inner.addressOf(row, this.signals.get(index)), this.values.get(index));
  }
}
