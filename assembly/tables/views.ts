// Every view the spider can have, and what it needs to find the right one from each cell.
//
// A view is named by a key: (line blocked, offset's rank, peripheral), packed so that the least
// key is the one a look settles on.

import { newRecords, Records, Values } from "../support/arrays";
import { clamp, near } from "../support/numbers";
import { DIRECTION_COUNT } from "../world/directions";
import { CellList, GROUND_KINDS, newCellList, rankOf, Terrain } from "../world/grid";
import { lookAtAll } from "../world/sight";
import { World } from "../world/world";
import { rankSlots } from "./lines";

@unmanaged
export class View {
  // The five signals, in the order of a percept.
  visibleSignal: f32;
  certaintySignal: f32;
  occludedSignal: f32;
  dx: f32;
  dy: f32;
  /** From the spider to the cell viewed. */
  shift: i32;
  certainty: f64;
  /** Decides between the views of several predators. */
  score: f64;
  distance: u8;
  radius: u8;
  hasCell: bool;
  visible: bool;
  occluded: bool;

  /** Sets the certainty and visibility, and what follows from them. */
  @inline judge(certainty: f64, visible: bool): void {
    this.certainty = certainty;
    this.certaintySignal = f32(certainty);
    this.visible = visible;
    this.visibleSignal = f32(i32(visible));
    const noticed = f64(i32(visible) | i32(this.occluded));
    this.score = clamp(0.6 * certainty + 0.25 * near(this.distance, this.radius) + 0.15 * noticed);
  }
}

/** One cell, by day or by night, as a place to look from. */
@unmanaged
export class Vantage {
  /** By rank: 1 if blocked. */
  lines: Values<u8>;
  /** By heading and rank: the key of a clear view. */
  cones: Values<u16>;
  rankSlots: i32;
  /** By the ground viewed, then by key. */
  views: Records<View>;
  viewsPerGround: i32;
  // Shelters never move, so the view of them is known for each of the nine headings.
  private firstShelterView: View;
  private otherShelterViews1: u64;
  private otherShelterViews2: u64;
  private otherShelterViews3: u64;
  private otherShelterViews4: u64;

  @inline cone(heading: i32): Values<u16> {
    return this.cones.from(heading * this.rankSlots);
  }

  @inline get shelterViews(): Values<View> {
    return changetype<Values<View>>(changetype<usize>(this) + offsetof<Vantage>("firstShelterView"));
  }
}

export function sightRadius(world: World, night: bool): i32 {
  if (!night) return world.vision_range;
  return max(i32(world.night_vision_min_range), world.vision_range - i32(world.night_vision_range_penalty));
}

/** How sure a viewer, spider or predator, is of something at the end of a clear line. */
export function confidence(
  world: World,
  distance: i32,
  radius: i32,
  bonus: f64,
  ground: Terrain,
  fromNarrow: bool,
  night: bool,
): f64 {
  let value = 1 - f64(distance) / f64(radius + 1) + bonus;
  if (ground == Terrain.clutter) value -= world.visibility_clutter_penalty;
  if (ground == Terrain.narrow) value -= world.visibility_narrow_penalty;
  if (fromNarrow) value -= world.visibility_source_narrow_penalty;
  if (night) value -= world.visibility_night_penalty;
  return value;
}

function viewsPerGround(world: World): i32 {
  return 2 * world.blockedKey + 1;
}

function firstView(world: World, night: bool, fromNarrow: bool, ground: Terrain): i32 {
  return ((2 * i32(night) + i32(fromNarrow)) * GROUND_KINDS + ground) * viewsPerGround(world);
}

export function buildViews(world: World): Records<View> {
  const views = newRecords<View>(4 * GROUND_KINDS * viewsPerGround(world));
  for (let situation = 0; situation < 4; situation++) {
    const night = (situation & 2) != 0;
    const fromNarrow = (situation & 1) != 0;
    for (let ground = 0; ground < GROUND_KINDS; ground++) {
      fillViews(world, views.from(firstView(world, night, fromNarrow, ground)), night, fromNarrow, ground);
    }
  }
  return views;
}

function fillViews(world: World, views: Records<View>, night: bool, fromNarrow: bool, ground: Terrain): void {
  const radius = sightRadius(world, night);
  for (let dx = -radius; dx <= radius; dx++) {
    for (let dy = abs(dx) - radius; dy <= radius - abs(dx); dy++) {
      const distance = abs(dx) + abs(dy);
      const whenClear = confidence(world, distance, radius, 0, ground, fromNarrow, night);
      const faded = world.occluded_certainty_base - world.occluded_certainty_decay_per_step * max(0, distance - 1);
      const whenOccluded = max(world.occluded_certainty_min, faded);
      for (let kind = 0; kind < 4; kind++) {
        const peripheral = kind & 1;
        const occluded = kind >> 1;
        const view = views.at(occluded * world.blockedKey + 2 * rankOf(dx, dy) + peripheral);
        const penalty = peripheral ? world.peripheral_certainty_penalty : 0;
        const certainty = clamp((occluded ? whenOccluded : whenClear) - penalty);
        view.hasCell = true;
        view.shift = world.shift(dx, dy);
        view.distance = u8(distance);
        view.radius = u8(radius);
        view.occluded = occluded != 0;
        view.occludedSignal = f32(occluded);
        view.judge(certainty, !occluded && certainty >= world.visibility_binary_threshold);
        if (!view.visible) continue;
        view.dx = f32(f64(dx) / (world.width - 1));
        view.dy = f32(f64(dy) / (world.height - 1));
      }
    }
  }
}

export function buildVantages(world: World): Records<Vantage> {
  const vantages = newRecords<Vantage>(2 * world.cellCount);
  const shelter = newCellList(rankSlots(world));
  for (let index = 0; index < 2 * world.cellCount; index++) {
    const cell = world.cellByIndex(index >> 1);
    const night = index & 1;
    const vantage = vantages.at(index);
    vantage.rankSlots = rankSlots(world);
    vantage.lines = world.lines.from(i32(cell.index) * vantage.rankSlots);
    vantage.cones = world.cones.from(night * DIRECTION_COUNT * vantage.rankSlots);
    vantage.views = world.views.from(firstView(world, night != 0, cell.ground == Terrain.narrow, Terrain.open));
    vantage.viewsPerGround = viewsPerGround(world);
    if (!night) listShelterAround(world, cell.x, cell.y, shelter);
    for (let heading = 0; heading < DIRECTION_COUNT; heading++) {
      vantage.shelterViews.set(heading, lookAtAll(world, vantage, cell, heading, shelter.cells, shelter.count));
    }
  }
  return vantages;
}

function listShelterAround(world: World, x: i32, y: i32, list: CellList): void {
  const radius = world.lineRadius;
  list.count = 0;
  for (let dx = -radius; dx <= radius; dx++) {
    for (let dy = abs(dx) - radius; dy <= radius - abs(dx); dy++) {
      if (world.contains(x + dx, y + dy) && world.cellAt(x + dx, y + dy).sheltered)
        list.push(world.cellAt(x + dx, y + dy));
    }
  }
}
