// Acting: slipping, turning and moving.

import { clamp, least } from "../support/numbers";
import { StreamName } from "../support/random";
import { Motion, motionIndex } from "../tables/motions";
import { Action } from "./directions";
import { Slot } from "./slot";
import { World } from "./world";

/** @inline */
export function motionOf(slot: Slot, world: World, action: Action): Motion {
  return world.motions.at(motionIndex(slot.heading, action, (i32(slot.cell.spiderExits) >> action) & 1));
}

/** Under a motor delay, the action whose time has come. The first few are STAY. @inline */
export function delayed(slot: Slot, world: World, chosen: Action): Action {
  const due = i32(slot.chosenActions >> (4 * (world.motor_delay - 1))) & 15;
  slot.chosenActions = (slot.chosenActions << 4) | u64(chosen);
  return slot.steps < world.motor_delay ? Action.STAY : due;
}

/** The action that a MOVE turns out to be. @inline */
export function slip(slot: Slot, world: World, move: Action): Action {
  const alignment = motionOf(slot, world, move).alignment;
  const miss = 1 - alignment;
  let hardness = world.place(slot.cell, 0).difficulty * miss * (1 + slot.fatigue);
  if (hardness > 0 && alignment > 0.7) hardness *= 1 - 0.5 * slot.momentum;
  const clumsiness =
    world.motor_terrain_slip_factor +
    world.motor_orientation_slip_factor * miss +
    world.motor_fatigue_slip_factor * slot.fatigue;
  const chance = clamp(world.motor_action_flip_prob + clamp(hardness) * clumsiness);

  const stream = slot.stream(StreamName.motor);
  if (chance <= 0 || stream.unit() >= chance) return move;
  const draw = stream.unit();
  if (draw < 0.6) return Action.STAY;
  if (move <= Action.MOVE_DOWN) return draw < 0.8 ? Action.MOVE_LEFT : Action.MOVE_RIGHT;
  return draw < 0.8 ? Action.MOVE_UP : Action.MOVE_DOWN;
}

/** @inline */
export function face(slot: Slot, heading: u8): void {
  slot.heading = heading;
  slot.scannedAt = slot.tick;
}

/** @inline */
export function move(slot: Slot, motion: Motion): void {
  slot.cell = slot.cell.shifted(motion.shift);
  slot.heading = motion.heading;
  slot.lastMove = motion.lastMove;
  slot.scannedAt = select(slot.tick, slot.scannedAt, motion.moved);
  slot.momentum = least(1, slot.momentum * motion.momentumKept + motion.momentumGained);
}
