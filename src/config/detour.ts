// A map on which the food lies in plain view across a gap. Two winding branches lead round, and one is broken.

import { type GameMap, type Point, TERRAIN } from "./map.js";

export const DETOUR_SIDE = 15;
/** Each branch is at least this long, so a break always comes before its end. */
export const DEEPEST_DEAD_END = 12;

/** With the start at the origin and the food above it, a branch's cells on the right. No two touch but in turn. */
function drawBranch(depth: number, pick: (count: number) => number): Point[] {
  const cells: Point[] = [];
  let [x, y] = [0, 0];
  const walk = (dx: number, dy: number, steps = 1) => {
    for (let step = 0; step < steps; step++) {
      [x, y] = [x + dx, y + dy];
      cells.push([x, y]);
    }
  };
  // First away from the food, down some stairs.
  walk(1, 0, 1 + pick(2));
  walk(0, 1);
  walk(1, 0, 4 - x + pick(2));
  // Then up, weaving in and out behind a wall.
  walk(0, -1, 2);
  for (let side = x === 4 ? 1 : -1; y > 1 - depth; side = -side) {
    walk(side, 0);
    walk(0, -1, Math.min(2 + pick(2), y + depth));
  }
  walk(0, -1, y + depth);
  walk(-1, 0, x - 1);
  return cells;
}

/** `deadEnd` is the number of steps from the start to the break. */
export function drawDetour(width: number, height: number, deadEnd: number, pick: (count: number) => number): GameMap {
  const blank = (symbol: string) => Array.from({ length: height }, () => Array<string>(width).fill(symbol));
  const [terrain, spawn] = [blank(TERRAIN.wall), blank(".")];
  const [depth, broken, turns] = [4 + pick(2), pick(2), pick(4)];
  const centre = [6 + pick(width - 12), 6 + pick(height - 12)] as const;
  const paint = (layer: string[][], [across, along]: Point, symbol: string) => {
    let [x, y] = [across, along + 2];
    for (let turn = 0; turn < turns; turn++) [x, y] = [-y, x];
    (layer[centre[1] + y] as string[])[centre[0] + x] = symbol;
  };
  for (let y = -1; y > -depth; y--) for (const x of [-1, 0, 1]) paint(terrain, [x, y], TERRAIN.gap);
  for (const [branch, side] of [-1, 1].entries())
    for (const [index, [x, y]] of drawBranch(depth, pick).entries())
      paint(terrain, [side * x, y], branch === broken && index + 1 === deadEnd ? TERRAIN.gap : TERRAIN.open);
  paint(terrain, [0, 0], TERRAIN.entrance);
  paint(spawn, [0, 0], "S");
  for (const y of [-depth, -depth - 1]) {
    paint(terrain, [0, y], TERRAIN.open);
    paint(spawn, [0, y], "f");
  }
  return { terrain: terrain.map((row) => row.join("")), spawn: spawn.map((row) => row.join("")) };
}
