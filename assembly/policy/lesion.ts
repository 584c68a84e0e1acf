import { Extension } from "../inner/inner";
import { Moves } from "../selection";
import { addressOf } from "../support/arrays";
import { EXTENSIONS, MECHANICS } from "../support/features";
import { PERCEPT_BYTES, Percept } from "../world/percept";
import { Slot } from "../world/slot";

/** Signals that are overwritten with fixed values before a policy reads them. */
@unmanaged
export class Lesion {
  /** A percept and then the extensions' signals, all blank. */
  blanks: Percept;
  ofPercept: Moves;
  ofInner: Moves;
  count: i32;
  /** A bit for each of the retina's channels. */
  channels: i32;

  @inline blank(row: Percept, slot: Slot): void {
    if (this.count == 0) return;
    this.ofPercept.make(addressOf(this.blanks), addressOf(row));
    if (EXTENSIONS) this.ofInner.make(addressOf(this.blanks) + PERCEPT_BYTES, addressOf(slot.inner));
    for (let left = slot.world.has(Extension.retina) ? this.channels : 0; left != 0; left &= left - 1)
      slot.retina.channels.set(ctz(left), i32x4.splat(0));
  }
}

/** For a lesion that lasts one step. */
export function blankSignals(lesion: Lesion, row: Percept, slot: Slot): void {
  lesion.blank(row, slot);
}

/** Blanks what the world itself keeps from every policy. It follows a tick's `feel`. @inline */
export function withhold(slot: Slot, row: Percept): void {
  if (MECHANICS && addressOf(slot.world.withheld) != 0) slot.world.withheld.blank(row, slot);
}
