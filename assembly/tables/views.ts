// Every view the spider can have, and what it needs to find the right one from each cell.
//
// A view is named by a 16-bit key. From the top: line blocked, the offset's rank, peripheral, the
// ground viewed. So of several targets, the least key is the one that a look settles on.

import { addressOf, newRecords, Records, Values } from "../support/arrays";
import { clamp, either, most, near, when } from "../support/numbers";
import { DIRECTION_SLOTS } from "../world/directions";
import { Cell, CellList, GROUND_KINDS, newCellList, rankOf, Terrain } from "../world/grid";
import { World } from "../world/world";
import { rankSlots } from "./lines";

export const KEYS_PER_RANK = 8;
export const PERIPHERAL_KEY = 4;

export function clearKey(rank: i32, peripheral: bool): i32 {
  return rank * KEYS_PER_RANK + (peripheral ? PERIPHERAL_KEY : 0);
}

/** All ones, so that it survives being combined with a line's part of the key. */
export function noViewKey(world: World): i32 {
  return 2 * world.blockedKey - 1;
}

/** Fills one cache line. */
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
  /** How near the cell is, for the radius of sight. */
  nearness: f64;
  /** The certainty, or 1 if occluded. */
  evidence: f64;
  distance: u8;
  hasCell: bool;
  visible: bool;
  occluded: bool;
  /** Visible or occluded. */
  noticed: bool;

  /** Sets the certainty and visibility, and what follows from them. Reading `this` could wait for memory. */
  @inline judge(certainty: f64, visible: bool, occluded: bool, nearness: f64): void {
    const noticed = either(visible, occluded);
    this.certainty = certainty;
    this.certaintySignal = f32(certainty);
    this.visible = visible;
    this.visibleSignal = f32(i32(visible));
    this.noticed = noticed;
    this.evidence = most(certainty, when(occluded, 1));
    this.score = clamp(0.6 * certainty + 0.25 * nearness + when(noticed, 0.15));
  }
}

/** One cell, by day or by night, as a place to look from. */
@unmanaged
export class Vantage {
  /** Shelters never move, so their keys are known beforehand: 16 bits for each of the headings. */
  private shelterKeysLow: v128;
  private shelterKeysHigh: v128;
  /** By rank. */
  lines: Values<u16>;
  /** By rank, then heading. */
  cones: Values<u16>;
  /** By key. */
  views: Records<View>;

  @inline get shelterKeys(): Values<u16> {
    return changetype<Values<u16>>(this);
  }

  @inline key(rank: i32, heading: i32): i32 {
    return i32(this.cones.get(rank * DIRECTION_SLOTS + heading)) | this.lines.get(rank);
  }
}

/** The keys of one target, for the eight headings from `cones` on. @inline */
export function keysOf(cones: Values<u16>, lines: Values<u16>, rank: i32): v128 {
  return v128.or(
    v128.load(addressOf(cones.from(rank * DIRECTION_SLOTS))),
    v128.load16_splat(addressOf(lines.from(rank))),
  );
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

function firstView(world: World, night: bool, fromNarrow: bool): i32 {
  return (2 * i32(night) + i32(fromNarrow)) * (noViewKey(world) + 1);
}

export function buildViews(world: World): Records<View> {
  const views = newRecords<View>(4 * (noViewKey(world) + 1));
  for (let situation = 0; situation < 4; situation++) {
    const night = (situation & 2) != 0;
    const fromNarrow = (situation & 1) != 0;
    for (let ground = 0; ground < GROUND_KINDS; ground++) {
      fillViews(world, views.from(firstView(world, night, fromNarrow)), night, fromNarrow, ground);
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
        const peripheral = (kind & 1) != 0;
        const occluded = (kind & 2) != 0;
        const view = views.at((occluded ? world.blockedKey : 0) | clearKey(rankOf(dx, dy), peripheral) | ground);
        const penalty = peripheral ? world.peripheral_certainty_penalty : 0;
        const certainty = clamp((occluded ? whenOccluded : whenClear) - penalty);
        view.hasCell = true;
        view.shift = world.shift(dx, dy);
        view.distance = u8(distance);
        view.nearness = near(distance, radius);
        view.occluded = occluded;
        view.occludedSignal = occluded ? 1 : 0;
        view.judge(certainty, !occluded && certainty >= world.visibility_binary_threshold, occluded, view.nearness);
        if (!view.visible) continue;
        view.dx = f32(f64(dx) / (world.width - 1));
        view.dy = f32(f64(dy) / (world.height - 1));
      }
    }
  }
}

/** The parts of a vantage that do not depend on its cell. */
export function aimVantage(world: World, vantage: Vantage, night: i32, fromNarrow: bool): void {
  vantage.cones = world.cones.from(night * rankSlots(world) * DIRECTION_SLOTS);
  vantage.views = world.views.from(firstView(world, night != 0, fromNarrow));
}

export function buildVantages(world: World): Records<Vantage> {
  const vantages = newRecords<Vantage>(2 * world.cellCount);
  const shelter = newCellList(rankSlots(world));
  for (let index = 0; index < 2 * world.cellCount; index++) {
    const cell = world.cellByIndex(index >> 1);
    const night = index & 1;
    const vantage = vantages.at(index);
    vantage.lines = world.lines.from(i32(cell.index) * rankSlots(world));
    aimVantage(world, vantage, night, cell.ground == Terrain.narrow);
    if (!night) listShelterAround(world, cell, shelter);
    for (let heading = 0; heading < DIRECTION_SLOTS; heading++) {
      let key = noViewKey(world);
      for (let n = 0; n < shelter.count; n++) {
        key = min(key, vantage.key(world.around(cell).to(shelter.cells.get(n)).rank, heading));
      }
      vantage.shelterKeys.set(heading, u16(key));
    }
  }
  return vantages;
}

function listShelterAround(world: World, centre: Cell, list: CellList): void {
  const radius = world.lineRadius;
  list.count = 0;
  for (let dx = -radius; dx <= radius; dx++) {
    for (let dy = abs(dx) - radius; dy <= radius - abs(dx); dy++) {
      const cell = centre.shifted(world.shift(dx, dy));
      if (world.contains(dx + centre.x, dy + centre.y) && cell.sheltered) list.push(cell);
    }
  }
}
