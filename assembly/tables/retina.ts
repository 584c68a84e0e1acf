// What the retina needs to know of each cell and each heading. A window of the map is a bit for each cell, row by row.

import { addressOf, newRecords, newValues, Records, Values } from "../support/arrays";
import { DIRECTION_SLOTS } from "../world/directions";
import { Cell, GROUND_KINDS, isWalkable, rankOf, ranksWithin, Terrain } from "../world/grid";
import { World } from "../world/world";
import { aimVantage, Vantage, View } from "./views";

export enum RetinaShape {
  reach = 5,
  side = 11,
  cells = 121,
}

/** The window around one cell. */
@unmanaged
export class Surround {
  /** The cells with a clear line, for each kind of ground. */
  private clearOpen: v128;
  private clearClutter: v128;
  private clearNarrow: v128;
  blocked: v128;
  shelter: v128;

  @inline get clear(): Values<v128> {
    return changetype<Values<v128>>(this);
  }
}

/** @inline */
export function bitOf(dx: i32, dy: i32): i32 {
  return (dy + RetinaShape.reach) * RetinaShape.side + dx + RetinaShape.reach;
}

function setBit(window: usize, bit: i32): void {
  store<u8>(window + (bit >> 3), i32(load<u8>(window + (bit >> 3))) | (1 << (bit & 7)));
}

/** @inline */
export function rankOfBit(world: World, bit: i32): i32 {
  const rank = rankOf((bit % RetinaShape.side) - RetinaShape.reach, bit / RetinaShape.side - RetinaShape.reach);
  return min(rank, ranksWithin(world.lineRadius));
}

/** The view that a clear line to that bit's cell would give. @inline */
export function viewOfBit(world: World, vantage: Vantage, heading: i32, bit: i32, ground: Terrain): View {
  return vantage.views.at(vantage.cones.get(rankOfBit(world, bit) * DIRECTION_SLOTS + heading) | ground);
}

/** For each bit, the window that has only that one; and then an empty window. */
export function buildRetinaBits(): Values<v128> {
  const windows = newValues<v128>(RetinaShape.cells + 1);
  for (let bit = 0; bit < RetinaShape.cells; bit++) setBit(addressOf(windows.from(bit)), bit);
  return windows;
}

/** @inline */
export function retinaConeIndex(night: i32, fromNarrow: bool, heading: i32): i32 {
  return ((2 * night + i32(fromNarrow)) * DIRECTION_SLOTS + heading) * GROUND_KINDS;
}

/** By `retinaConeIndex` and then by ground: the cells that are visible if their line is clear. */
export function buildRetinaCones(world: World): Values<v128> {
  const vantage = newRecords<Vantage>(1).at(0);
  const windows = newValues<v128>(4 * DIRECTION_SLOTS * GROUND_KINDS);
  for (let situation = 0; situation < 4; situation++) {
    aimVantage(world, vantage, situation >> 1, (situation & 1) != 0);
    for (let heading = 0; heading < DIRECTION_SLOTS; heading++) {
      const own = windows.from(retinaConeIndex(situation >> 1, (situation & 1) != 0, heading));
      for (let ground = 0; ground < GROUND_KINDS; ground++)
        for (let bit = 0; bit < RetinaShape.cells; bit++)
          if (viewOfBit(world, vantage, heading, bit, ground).visible) setBit(addressOf(own.from(ground)), bit);
    }
  }
  return windows;
}

export function buildSurrounds(world: World): Records<Surround> {
  const surrounds = newRecords<Surround>(world.cellCount);
  const reach: i32 = RetinaShape.reach;
  for (let index = 0; index < world.cellCount; index++) {
    const from = world.cellByIndex(index);
    for (let dx = -reach; dx <= reach && isWalkable(from.terrain); dx++)
      for (let dy = -reach; dy <= reach; dy++) addToSurround(world, surrounds.at(index), from, dx, dy);
  }
  return surrounds;
}

/** The map's edge shows as a wall, one cell thick, wherever sight passes over the cell just inside it. */
function addToSurround(world: World, surround: Surround, from: Cell, dx: i32, dy: i32): void {
  const x = min(max(0, from.x + dx), world.width - 1);
  const y = min(max(0, from.y + dy), world.height - 1);
  const beyond = abs(from.x + dx - x) + abs(from.y + dy - y);
  const cell = world.cellAt(x, y);
  const hides = cell != from && (cell.terrain == Terrain.wall || cell.terrain == Terrain.clutter);
  const isClear = (world.vantage(from, 0).lines.get(world.around(from).to(cell).rank) & world.blockedKey) == 0;
  if (!isClear || beyond > i32(!hides)) return;
  const bit = bitOf(dx, dy);
  setBit(addressOf(surround.clear.from(beyond > 0 ? Terrain.open : cell.ground)), bit);
  if (beyond > 0 || !isWalkable(cell.terrain)) setBit(addressOf(surround) + offsetof<Surround>("blocked"), bit);
  else if (cell.sheltered) setBit(addressOf(surround) + offsetof<Surround>("shelter"), bit);
}
