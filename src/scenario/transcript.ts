// The record of one episode, of just the variables that its judge will ask for.

import type { Thought } from "../brain/thought.js";
import type { SlotHandle } from "../engine/arena.js";
import { World } from "../engine/generated/layout.js";
import type { Episode, Judge } from "./judge.js";

export class Transcript implements Episode {
  steps = -1;
  readonly delay: number;
  readonly series: Episode["series"];
  readonly known: Episode["known"] = new Map();

  /** The slot has just been reset. */
  constructor(
    private readonly judge: Judge,
    private readonly slot: SlotHandle,
    private readonly row: Float32Array,
    private readonly think: () => Thought | undefined,
  ) {
    this.delay = slot.heap.read(slot.world.address, World.delay);
    this.series = new Map([...judge.variables.keys()].map((name) => [name, []]));
    this.note();
  }

  /** Call it after each step. */
  note(): void {
    let thought: Thought | undefined;
    const moment = { slot: this.slot, row: this.row, thought: () => (thought ??= this.think()) };
    for (const [name, { read }] of this.judge.variables) this.series.get(name)?.push(read(moment));
    this.steps++;
  }
}
