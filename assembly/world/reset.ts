// The start of an episode.

import { beginEpisode } from "../inner/feeling";
import { Extension } from "../inner/inner";
import { withhold } from "../policy/lesion";
import { addressOf } from "../support/arrays";
import { BitSet, wordsFor } from "../support/bits";
import { signOf } from "../support/numbers";
import { entropyPool, StreamName } from "../support/random";
import { startingGap } from "../tables/spawns";
import { directionOf, NO_DIRECTION } from "./directions";
import { placeFood, traceFood } from "./food";
import { Cell, CellList } from "./grid";
import { drawHarmlessKind, postGuards } from "./guards";
import { forgetAll, remember } from "./memory";
import { Percept } from "./percept";
import { senseNow } from "./sense";
import { takeLooks } from "./sight";
import { NEVER, Slot } from "./slot";
import { drawSmellNoise, hasOlfactoryNoise, smellFood } from "./smell";
import { layStart } from "./start";
import { surveyFood, surveyPredators } from "./survey";
import { scratchCells } from "./workspace";
import { World } from "./world";

/** Starts the episode that `slot.seed` and `slot.episode` name, and writes its first observation. */
export function reset(slot: Slot, row: Percept): void {
  const world = enterWorld(slot);
  if (addressOf(world.startState) == 0) spawn(slot, world);
  else {
    slot.world = world.startState.prelude;
    spawn(slot, slot.world);
    layStart(slot, world);
    // The state's memories and traces stand as they were given.
    deriveState(slot, world);
    takeLooks(slot, world);
    if (hasOlfactoryNoise(world)) drawSmellNoise(slot, world);
  }
  senseNow(slot, world, row);
  if (world.has(Extension.any)) beginEpisode(slot, world, row);
  if (world.hasHarmlessKind && (!world.has(Extension.any) || slot.episodesLived == 1)) drawHarmlessKind(slot, world);
  withhold(slot, row);
}

/** Which of a pool's worlds an episode is played in. */
export function placeInPool(slot: Slot): u32 {
  return u32(i32x4.extract_lane(entropyPool(slot.seed, slot.episode), 0)) % slot.world.poolSize;
}

/** @inline */
export function enterWorld(slot: Slot): World {
  if (slot.world.poolSize > 0) slot.world = slot.world.pool.get(placeInPool(slot));
  return slot.world;
}

function spawn(slot: Slot, world: World): void {
  clear(slot);
  seedStreams(slot, world);
  placeSpider(slot, world);
  placeFood(slot, world);
  placePredators(slot, world);
  if (world.hasGuards) postGuards(slot, world);
  deriveState(slot, world);
  remember(slot, world);
  if (hasOlfactoryNoise(world)) drawSmellNoise(slot, world);
}

/** Works out the fields that only save a tick some work. */
export function deriveState(slot: Slot, world: World): void {
  slot.clock = u32(slot.tick) % u32(world.cycle);
  slot.night = u8(slot.clock >= world.day_length);
  slot.vantage = world.vantage(slot.cell, slot.night);
  surveyFood(slot, world);
  surveyPredators(slot, world);
  traceFood(slot, world);
  smellFood(slot, world);
}

/** @inline */
function clear(slot: Slot): void {
  for (let at = offsetof<Slot>("cell"); at < offsetof<Slot>("seed"); at += 8) store<u64>(addressOf(slot) + at, 0);
  for (let at = addressOf(slot.predators); at < addressOf(slot.food); at += 8) store<u64>(at, 0);
  slot.respawnCells = changetype<CellList>(0);
  forgetAll(slot);
}

/** A stream whose noise is off is never drawn from. @inline */
function seedStreams(slot: Slot, world: World): void {
  const pool = entropyPool(slot.seed, slot.episode);
  for (let name = StreamName.spawn; name <= StreamName.delay; name++) {
    if (isStreamLive(world, name)) slot.stream(name).seed(pool, name);
  }
}

/** @inline */
export function isStreamLive(world: World, name: StreamName): bool {
  if (name == StreamName.visual) return world.visualNoise;
  if (name == StreamName.olfactory) return world.olfactoryNoise;
  if (name == StreamName.motor) return world.motorNoise;
  return name != StreamName.delay || world.delayNoise;
}

/** @inline */
function placeSpider(slot: Slot, world: World): void {
  const start = world.start;
  const entrance = start.nearestEntrance;
  const stream = slot.stream(StreamName.spawn);
  slot.cell = start;
  slot.heading = u8(directionOf(signOf(i32(entrance.x) - start.x), signOf(i32(entrance.y) - start.y)));
  if (slot.heading == NO_DIRECTION) slot.scannedAt = NEVER;
  slot.lastMove = u8(NO_DIRECTION);
  slot.health = 1;
  slot.hunger = stream.between(0.4, 0.6);
  slot.fatigue = stream.between(0.08, 0.2);
  slot.sleepDebt = stream.between(0.12, 0.24);
}

/**
 * On predator cells without food while any are left, then wherever a predator can walk. Where that
 * leaves no room, they start closer to each other, but never closer to the spider. A gap of one cell
 * always does, since the host refuses a world with more predators than `countPredatorStarts`.
 */
function placePredators(slot: Slot, world: World): void {
  const words = wordsFor(world.cellCount);
  const candidates = scratchCells();
  candidates.copyFrom(world.lairs, words);
  for (let index = 0; index < world.food_count; index++) {
    candidates.removeRange(slot.food.get(index).index, slot.food.get(index).index);
  }
  let gap = startingGap(world);
  for (let index = 0; index < world.predator_count; index++) {
    if (index > 0) keepGap(world, candidates, slot.predators.at(index - 1).cell, gap);
    let count = candidates.count(words);
    while (count == 0) {
      candidates.copyFrom(world.predatorGround, words);
      for (let earlier = 0; earlier < index; earlier++)
        keepGap(world, candidates, slot.predators.at(earlier).cell, gap);
      count = candidates.count(words);
      if (count == 0) gap = (2 * gap) / 3;
    }
    const predator = slot.predators.at(index);
    const profile = world.profiles.at(index);
    predator.cell = world.cellByIndex(candidates.nth(slot.stream(StreamName.spawn).index(count)));
    predator.profile = profile;
    predator.reach = u16(max(1, max(profile.vision_range, profile.smell_range)));
  }
}

function keepGap(world: World, candidates: BitSet, cell: Cell, gap: i32): void {
  const tooNear = gap - 1;
  for (let x = max(0, i32(cell.x) - tooNear); x <= min(world.width - 1, i32(cell.x) + tooNear); x++) {
    const span = tooNear - abs(x - cell.x);
    const column = x * world.height;
    candidates.removeRange(column + max(0, i32(cell.y) - span), column + min(world.height - 1, i32(cell.y) + span));
  }
}
