// A planner that reads the true state, which no spider can. It shows what a world allows.

import { addressOf } from "../support/arrays";
import { Action, xOf, yOf } from "../world/directions";
import { isHomebound, routeHome, routeToFood } from "../world/goal";
import { Cell, Terrain } from "../world/grid";
import { biterOn } from "../world/guards";
import { Costs, UNREACHED } from "../world/paths";
import { movePredators } from "../world/predator";
import { Slot, STREAMS_BYTES, slotBytes } from "../world/slot";
import { scratchCosts, scratchSlots, scratchVisits } from "../world/workspace";
import { World } from "../world/world";

/** A plan covers this many steps at most, may take this many ticks longer, and leaves it safe for this many more. */
const LONGEST_WALK = 20;
const MOST_DELAY = 24;
const SAFE_TICKS = 10;
const NO_ACTION = -1;
// Of fatigue or sleep debt, and of hunger.
const TIRED = 0.4;
const RESTED = 0.08;
const HUNGRY = 0.55;
const SATED = 0.12;

/**
 * The first step of the quickest walk to its aim that it survives, as the predators' own rules play out.
 * Where it finds none, it only stays alive.
 */
export function planAction(slot: Slot): Action {
  const world = slot.world;
  const steps = scratchCosts();
  route(slot, world, steps);
  if (!world.hasPredators) return shortest(world, steps, slot.cell, optionsAt(slot.cell));
  // Imagined predators draw from a copy of the streams.
  memory.copy(scratchSlots(), slot.reserve, STREAMS_BYTES);
  const walk = min(steps.at(slot.cell), LONGEST_WALK);
  const aim = steps.at(slot.cell) - walk;
  let action = NO_ACTION;
  for (let ticks = walk; walk > 0 && ticks <= walk + MOST_DELAY && action == NO_ACTION; ticks++)
    action = search(slot, world, steps, aim, ticks, SAFE_TICKS);
  for (let ticks = SAFE_TICKS; ticks > 0 && action == NO_ACTION; ticks--)
    action = search(slot, world, steps, UNREACHED, 0, ticks);
  return action == NO_ACTION ? Action.STAY : action;
}

function route(slot: Slot, world: World, steps: Costs): void {
  if (isHomebound(slot, world)) routeHome(world, steps, Terrain.entrance);
  else if (!wantsRest(slot, world)) routeToFood(slot, world, steps);
  else {
    routeHome(world, steps, Terrain.deep);
    if (steps.at(slot.cell) == UNREACHED) routeHome(world, steps, Terrain.entrance);
  }
}

/** Where only meals score, it rests only if it must. */
function wantsRest(slot: Slot, world: World): bool {
  const weariness = max(slot.fatigue, slot.sleepDebt);
  if (world.hasGoal && world.goal_time == 0) return slot.hunger < HUNGRY && weariness > 2 * TIRED;
  return slot.hunger < SATED || (slot.hunger < HUNGRY && weariness > (slot.cell.sheltered ? RESTED : TIRED));
}

/** @inline */
function after(world: World, cell: Cell, action: Action): Cell {
  return (i32(cell.spiderExits) >> action) & 1 ? cell.shifted(world.shift(xOf(action), yOf(action))) : cell;
}

/** The first action of a plan to be within `aim` steps after `ticks`, and to go unbitten for `safeTicks` more. */
function search(slot: Slot, world: World, steps: Costs, aim: i32, ticks: i32, safeTicks: i32): Action {
  memory.fill(addressOf(scratchVisits()), 0, usize(world.cellCount) * sizeof<u64>());
  return explore(slot, world, steps, aim, ticks + safeTicks, safeTicks);
}

/** Depth first, and each cell only once for each tick, whichever way the predators have come. */
function explore(slot: Slot, world: World, steps: Costs, aim: i32, ticksLeft: i32, safeTicks: i32): Action {
  const imagined = changetype<Slot>(scratchSlots() + STREAMS_BYTES + usize(ticksLeft) * slotBytes(world));
  for (let untried = optionsAt(slot.cell); untried != 0;) {
    const action = shortest(world, steps, slot.cell, untried);
    const next = after(world, slot.cell, action);
    const visits = scratchVisits().get(next.index);
    untried &= ~(1 << action);
    const isTooLate = ticksLeft > safeTicks && steps.at(next) - aim >= ticksLeft - safeTicks;
    if (isTooLate || (visits >> ticksLeft) & 1 || !imagine(slot, world, action, imagined)) continue;
    scratchVisits().set(next.index, visits | (u64(1) << ticksLeft));
    if (ticksLeft == 1 || explore(imagined, world, steps, aim, ticksLeft - 1, safeTicks) != NO_ACTION) return action;
  }
  return NO_ACTION;
}

/** As a set. @inline */
function optionsAt(cell: Cell): i32 {
  return i32(cell.spiderExits) | (1 << Action.STAY);
}

/** Of a set of actions. @inline */
function shortest(world: World, steps: Costs, cell: Cell, actions: i32): Action {
  let least = i32.MAX_VALUE;
  for (; actions != 0; actions &= actions - 1)
    least = min(least, (steps.at(after(world, cell, ctz(actions))) << 3) | (Action.STAY - ctz(actions)));
  return Action.STAY - (least & 7);
}

/** Plays the moves of one tick on a copy, and says whether the spider went unbitten. */
function imagine(slot: Slot, world: World, action: Action, copy: Slot): bool {
  for (let at: usize = 0; at < slotBytes(world); at += 8)
    store<u64>(addressOf(copy) + at, load<u64>(addressOf(slot) + at));
  copy.reserve = scratchSlots();
  copy.cell = after(world, slot.cell, action);
  if (biterOn(copy, world, copy.cell) >= 0) return false;
  movePredators(copy, world, i32(copy.cell != slot.cell));
  copy.night = u8(u32(++copy.tick) % u32(world.cycle) >= u32(world.day_length));
  return biterOn(copy, world, copy.cell) < 0;
}
