import { addressOf, Records } from "../support/arrays";
import { Cell, Spawn } from "./grid";

/** Both are doubles, so that one vector moves them. */
@unmanaged
export class Taken {
  /** Among the map's food cells. */
  position: f64;
  /** Of this cell and the taken ones before it. */
  weight: f64;
}

/** The most foods, the spider and the two ends. */
export const TAKEN_BYTES: usize = offsetof<TakenCells>() + (256 + 3) * offsetof<Taken>();

/** The food cells on which no new food can be put, in order, between an entry before every cell and one after. */
@unmanaged
export class TakenCells {
  count: i32;
  private padding: i32;

  /** From 0 to `count` + 1. */
  @inline at(index: i32): Taken {
    return changetype<Records<Taken>>(addressOf(this) + offsetof<TakenCells>()).at(index);
  }

  @inline clear(foodCells: i32): void {
    this.count = 0;
    v128.store(addressOf(this.at(0)), f64x2(-1, 0));
    v128.store(addressOf(this.at(1)), f64x2(foodCells, 0));
  }

  /** Any other cell than a food cell is left out. */
  @inline add(cell: Cell, weight: f64): void {
    if (!(cell.spawn & Spawn.food)) return;
    const position = f64(cell.foodIndex);
    const added = f64x2(0, weight);
    let entry = addressOf(this.at(++this.count));
    for (; changetype<Taken>(entry).position > position; entry -= offsetof<Taken>())
      v128.store(entry, f64x2.add(v128.load(entry), added), offsetof<Taken>());
    v128.store(entry, f64x2(position, changetype<Taken>(entry).weight + weight), offsetof<Taken>());
  }
}
