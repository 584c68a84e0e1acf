import { Extension } from "../inner/inner";
import { addressOf, Values } from "../support/arrays";
import { MECHANICS } from "../support/features";
import { Percept } from "../world/percept";
import { Slot } from "../world/slot";

/** Signals that are overwritten with fixed values before a policy reads them. */
@unmanaged
export class Lesion {
  signals: Values<u8>;
  values: Values<f32>;
  count: i32;
  /** A bit for each of the retina's channels. */
  channels: i32;

  @inline blank(row: Percept, slot: Slot): void {
    for (let index = 0; index < this.count; index++)
      store<f32>(slot.inner.addressOf(row, this.signals.get(index)), this.values.get(index));
    for (let left = slot.world.has(Extension.retina) ? this.channels : 0; left != 0; left &= left - 1)
      slot.retina.channels.set(ctz(left), i32x4.splat(0));
  }
}

/** Blanks what the world itself keeps from every policy. It follows a tick's `feel`. @inline */
export function withhold(slot: Slot, row: Percept): void {
  if (MECHANICS && addressOf(slot.world.withheld) != 0) slot.world.withheld.blank(row, slot);
}
