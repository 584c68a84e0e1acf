import { addressOf, Records, Values } from "../support/arrays";
import { Cell, Spawn } from "./grid";

@unmanaged
export class Taken {
  /** Of the taken cells up to and including this one, and of the free ones. One vector holds both. */
  takenWeight: f64;
  freeWeight: f64;
  /** Among the map's food cells. */
  position: i32;
  private padding: i32;
}

/** The most foods, the spider and the two ends. */
export const TAKEN_BYTES: usize = offsetof<TakenCells>() + (256 + 3) * offsetof<Taken>();

/** The food cells on which no new food can be put, in order, between an entry before every cell and one after. */
@unmanaged
export class TakenCells {
  /** The running sums of all the food cells' weights. A map that has none keeps no list either. */
  sums: Values<f64>;
  count: i32;

  /** From 0 to `count` + 1. */
  @inline at(index: i32): Taken {
    return changetype<Records<Taken>>(addressOf(this) + offsetof<TakenCells>()).at(index);
  }

  @inline clear(sums: Values<f64>, foodCells: i32): void {
    this.sums = sums;
    this.count = 0;
    this.at(0).takenWeight = 0;
    this.at(0).position = -1;
    this.at(1).position = foodCells;
  }

  /** Any other cell than a food cell is left out. */
  @inline add(cell: Cell, weight: f64): void {
    if (!(cell.spawn & Spawn.food) || addressOf(this.sums) == 0) return;
    const position: i32 = cell.foodIndex;
    const change = f64x2(weight, -weight);
    let entries = changetype<Records<Taken>>(this.at(++this.count));
    for (; entries.at(0).position > position; entries = entries.from(-1)) {
      v128.store(addressOf(entries.at(1)), f64x2.add(v128.load(addressOf(entries)), change));
      entries.at(1).position = entries.at(0).position;
    }
    const takenWeight = entries.at(0).takenWeight + weight;
    v128.store(addressOf(entries.at(1)), f64x2(takenWeight, this.sums.get(position) - takenWeight));
    entries.at(1).position = position;
  }
}
