// A predator's turn: detect, decide, move, settle.

import { BIONG_RULES } from "../support/features";
import { FARTHEST } from "../tables/derived";
import { situationOf } from "../tables/profiles";
import { Cell, NO_CELL, Terrain } from "./grid";
import { postGuards } from "./guards";
import { pickPatrolCell, stepToward } from "./picking";
import { Mode, Predator, Slot } from "./slot";
import { World } from "./world";

/** @inline */
export function nearestPredatorDistance(slot: Slot, world: World): i32 {
  if (!world.hasPredators) return FARTHEST;
  const around = world.around(slot.cell);
  let distance: i32 = around.to(slot.predators.at(0).cell).distance;
  for (let index = 1; world.hasPredator(index); index++) {
    distance = min<i32>(distance, around.to(slot.predators.at(index).cell).distance);
  }
  return distance;
}

/** The distance that threat and reward go by: BIONG heeds only the first predator listed. @inline */
export function heededDistance(slot: Slot, world: World, nearestDistance: i32): i32 {
  const heedsFirst = BIONG_RULES && world.biong_rules && world.hasPredators;
  return heedsFirst ? world.distance(slot.cell, slot.predators.at(0).cell) : nearestDistance;
}

/** @inline */
export function movePredators(slot: Slot, world: World, spiderMoved: i32): void {
  if (world.hasGuards) postGuards(slot, world);
  if (world.hasGuards || !world.hasPredators) return;
  let index = 0;
  do takeTurn(slot, world, slot.predators.at(index), spiderMoved);
  while (world.hasPredator(++index));
}

/** @inline */
function takeTurn(slot: Slot, world: World, predator: Predator, spiderMoved: i32): void {
  if (detects(slot, world, predator, spiderMoved)) pursue(world, predator, slot.cell);
  else if (predator.mode != Mode.PATROL) loseTrack(world, predator);

  const origin = predator.cell;
  const interval = predator.profile.move_interval << u32(predator.mode == Mode.RECOVER);
  if (u32(slot.tick) % interval == 0) {
    if (predator.mode == Mode.PATROL) patrol(slot, world, predator);
    else hunt(slot, world, predator);
  }

  if (predator.mode == Mode.WAIT || predator.mode == Mode.RECOVER) settle(world, predator, predator.cell != origin);
  predator.modeTicks++;
}

/** @inline */
function detects(slot: Slot, world: World, predator: Predator, spiderMoved: i32): bool {
  const profile = predator.profile;
  const offset = world.around(predator.cell).to(slot.cell);
  const situation = situationOf(slot.cell.terrain, spiderMoved, slot.night, predator.cell.ground == Terrain.narrow);
  if (i32(offset.distance) > profile.detectionRanges.get(situation)) return false;
  return profile.olfactory || (world.vantage(predator.cell, 0).lines.get(offset.rank) & world.blockedKey) == 0;
}

function pursue(world: World, predator: Predator, spider: Cell): void {
  mark(world, predator, spider);
  if (predator.mode == Mode.CHASE) predator.streak++;
  else if (predator.mode == Mode.ORIENT || predator.mode == Mode.INVESTIGATE) {
    switchTo(predator, Mode.CHASE);
    predator.streak = max(1, predator.streak);
  } else switchTo(predator, Mode.ORIENT);
}

function loseTrack(world: World, predator: Predator): void {
  if (predator.mode == Mode.ORIENT && predator.modeTicks >= 1) {
    markLastSeen(world, predator);
    if (predator.lastSeen == NO_CELL) switchTo(predator, Mode.PATROL);
    else if (predator.probe != NO_CELL) switchTo(predator, Mode.INVESTIGATE);
    else fallBack(predator);
  } else if (predator.mode == Mode.CHASE) {
    predator.failures = u8(min(3, i32(predator.failures) + 1));
    predator.recover = u8(max<i32>(predator.recover, 4 + min(3, max(0, predator.streak - 1) + predator.failures)));
    markLastSeen(world, predator);
    const wentToGround = predator.lastSeen != NO_CELL && predator.lastSeen.sheltered;
    if (wentToGround && predator.post != NO_CELL) switchTo(predator, Mode.WAIT);
    else switchTo(predator, predator.probe != NO_CELL ? Mode.INVESTIGATE : Mode.RECOVER);
  } else if (predator.mode == Mode.INVESTIGATE) {
    const patience = 4 + min(3, predator.streak / 2 + predator.failures);
    if (i32(predator.probed) >= patience) endSearch(world, predator);
  }
}

/** @inline */
function needsPatrolCell(predator: Predator): bool {
  return predator.patrol == NO_CELL || predator.patrol == predator.cell;
}

/** @inline */
function patrol(slot: Slot, world: World, predator: Predator): void {
  if (needsPatrolCell(predator)) predator.patrol = pickPatrolCell(slot, world, NO_CELL);
  if (predator.patrol == NO_CELL) return;
  stepToward(slot, world, predator, predator.patrol);
  if (predator.cell == predator.patrol) predator.patrol = pickPatrolCell(slot, world, NO_CELL);
}

/** The move of every mode but PATROL. */
function hunt(slot: Slot, world: World, predator: Predator): void {
  const mode = predator.mode;
  let goal = NO_CELL;
  if (mode == Mode.CHASE) goal = slot.cell;
  else if (mode == Mode.INVESTIGATE) {
    if (predator.lastSeen == NO_CELL) {
      switchTo(predator, Mode.PATROL);
      return;
    }
    if (predator.probe == NO_CELL) predator.probe = withinReach(world, predator, predator.lastSeen.probe);
    goal = predator.probe;
  } else if (mode == Mode.WAIT) {
    if (predator.post != NO_CELL && !isAtPost(world, predator)) goal = predator.post;
  } else if (mode == Mode.RECOVER) {
    predator.recover = u8(max(0, i32(predator.recover) - 1));
    const retreatFrom = predator.post != NO_CELL ? predator.post : predator.lastSeen;
    if (needsPatrolCell(predator)) predator.patrol = pickPatrolCell(slot, world, retreatFrom);
    goal = predator.patrol;
  }

  if (goal != NO_CELL) stepToward(slot, world, predator, goal);
  if (mode != Mode.INVESTIGATE) return;
  if (goal != NO_CELL) predator.probed++;
  if (goal == NO_CELL || predator.cell == goal) endSearch(world, predator);
}

function settle(world: World, predator: Predator, moved: bool): void {
  if (predator.mode == Mode.RECOVER) {
    if (predator.recover == 0) giveUp(predator);
    return;
  }
  if (predator.post == NO_CELL || !isAtPost(world, predator)) return;
  if (moved) {
    predator.modeTicks = 0;
    predator.ambush = 0;
  } else predator.ambush++;
  if (i32(predator.ambush) < 3 + min<i32>(2, predator.failures)) return;
  if (predator.recover > 0) switchTo(predator, Mode.RECOVER);
  else giveUp(predator);
}

/** @inline */
function isAtPost(world: World, predator: Predator): bool {
  return world.distance(predator.cell, predator.post) <= 1;
}

/** `cell`, if it is within reach of where the spider was last seen. @inline */
function withinReach(world: World, predator: Predator, cell: Cell): Cell {
  return cell != NO_CELL && world.distance(predator.lastSeen, cell) <= i32(predator.reach) ? cell : NO_CELL;
}

function mark(world: World, predator: Predator, cell: Cell): void {
  predator.lastSeen = cell;
  predator.post = withinReach(world, predator, cell.nearestEntrance);
  predator.probe = withinReach(world, predator, cell.probe);
}

function markLastSeen(world: World, predator: Predator): void {
  if (predator.lastSeen != NO_CELL) mark(world, predator, predator.lastSeen);
}

function endSearch(world: World, predator: Predator): void {
  markLastSeen(world, predator);
  fallBack(predator);
}

function fallBack(predator: Predator): void {
  if (predator.post != NO_CELL) switchTo(predator, Mode.WAIT);
  else switchTo(predator, predator.recover > 0 ? Mode.RECOVER : Mode.PATROL);
}

function giveUp(predator: Predator): void {
  predator.failures = u8(max(0, i32(predator.failures) - 1));
  predator.streak = 0;
  switchTo(predator, Mode.PATROL);
}

function switchTo(predator: Predator, mode: Mode): void {
  if (predator.mode == mode) return;
  predator.mode = u8(mode);
  predator.modeTicks = 0;
  if (mode != Mode.PATROL) predator.patrol = NO_CELL;
  if (mode != Mode.WAIT && mode != Mode.RECOVER) predator.post = NO_CELL;
  if (mode != Mode.WAIT) predator.ambush = 0;
  if (mode != Mode.INVESTIGATE) {
    predator.probed = 0;
    predator.probe = NO_CELL;
  }
}
