// What each action does, from each heading, with the way free or blocked.

import { newRecords, Records } from "../support/arrays";
import {
  ACTION_COUNT,
  Action,
  DIRECTION_SLOTS,
  directionOfAction,
  isMove,
  isOrient,
  NO_DIRECTION,
  xOf,
  yOf,
} from "../world/directions";
import { World } from "../world/world";

@unmanaged
export class Motion {
  shift: i32;
  heading: u8;
  lastMove: u8;
  /** 1 or 0. */
  moved: u8;
  /** New momentum = old × kept + gained, up to 1. */
  momentumKept: f64;
  momentumGained: f64;
  turnFatigue: f64;
  hunger: f64;
  fatigue: f64;
  cost: f64;
  /** 1 along the heading, 0 against it. */
  alignment: f64;
}

/** @inline */
export function motionIndex(heading: i32, action: Action, free: i32): i32 {
  return (heading * ACTION_COUNT + action) * 2 + free;
}

export function buildMotions(world: World): Records<Motion> {
  const motions = newRecords<Motion>(DIRECTION_SLOTS * ACTION_COUNT * 2);
  for (let heading = 0; heading < DIRECTION_SLOTS; heading++) {
    for (let action = 0; action < ACTION_COUNT; action++) {
      fillMotion(world, motions.at(motionIndex(heading, action, 0)), heading, action, false);
      fillMotion(world, motions.at(motionIndex(heading, action, 1)), heading, action, isMove(action));
    }
  }
  return motions;
}

function fillMotion(world: World, motion: Motion, heading: i32, action: Action, moved: bool): void {
  const direction = directionOfAction(action);
  const along = xOf(heading) * xOf(direction) + yOf(heading) * yOf(direction);
  const reverses = xOf(heading) == -xOf(direction) && yOf(heading) == -yOf(direction);
  const turns = moved || isOrient(action);
  const headingLength = Math.sqrt(abs(xOf(heading)) + abs(yOf(heading)));

  motion.moved = u8(moved);
  motion.shift = moved ? world.shift(xOf(direction), yOf(direction)) : 0;
  motion.heading = u8(turns ? direction : heading);
  motion.lastMove = u8(moved ? direction : NO_DIRECTION);
  motion.alignment = heading == NO_DIRECTION ? 1 : (f64(along) / headingLength + 1) / 2;

  if (!turns) motion.momentumKept = 0.8;
  else if (moved && direction == heading) {
    motion.momentumKept = 1;
    motion.momentumGained = 0.15;
  } else if (moved && !reverses) motion.momentumKept = 0.5;

  if (turns && heading != NO_DIRECTION && along <= 0) {
    motion.turnFatigue = reverses ? world.reverse_fatigue_cost : world.turn_fatigue_cost;
  }
  motion.hunger = world.base_hunger_cost + (moved ? world.move_hunger_cost : world.idle_hunger_cost);
  motion.fatigue = world.base_fatigue_cost + (moved ? world.move_fatigue_cost : world.idle_fatigue_cost);
  motion.cost = action == Action.STAY ? world.action_cost_stay : world.action_cost_move;
}
