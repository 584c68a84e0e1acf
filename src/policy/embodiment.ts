import type { Body } from "../connectome/body.js";
import type { Arena } from "../engine/arena.js";
import { Slot } from "../engine/generated/layout.js";

/** Gives a function that has a spiking body choose the action of an arena's first slot. A life is a seed's episodes. */
export function embody(arena: Arena, body: Body): () => void {
  const [slot, row] = [arena.addressOf(0), arena.rowOf(0)];
  const read = (name: "steps" | "seed" | "episode" | "meals" | "bites") => arena.heap.read(slot, Slot[name]);
  let before = { meals: 0, bites: 0 };
  return () => {
    const now = { meals: read("meals"), bites: read("bites") };
    if (read("steps") === 0) {
      body.beginEpisode(read("seed"), read("episode"), read("episode") === 0);
      before = now;
    }
    arena.arrays.actions[0] = body.act(row, { ate: now.meals > before.meals, bitten: now.bites > before.bites });
    before = now;
  };
}
