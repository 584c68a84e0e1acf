import type { SingleWorld } from "../config/world.js";
import type { Point } from "./kinds.js";
import type { SlotState } from "./state.js";

/** The terrain, with * for food, P for a predator and the spider as ^ v < > (or @, on a slant). */
export function draw({ map }: SingleWorld, state: SlotState): string {
  const rows = map.terrain.map((row) => [...row]);
  const put = ([x, y]: Point, symbol: string) => rows[y]?.splice(x, 1, symbol);
  for (const food of state.food) put(food, "*");
  for (const predator of state.predators) put(predator.cell, "P");
  put(state.cell, { "0,-1": "^", "0,1": "v", "-1,0": "<", "1,0": ">" }[String(state.heading)] ?? "@");

  const body = (["health", "hunger", "fatigue", "sleep_debt"] as const).map(
    (name) => `${name} ${state[name].toFixed(2)}`,
  );
  const predators = state.predators.map(({ name, mode }) => `${JSON.stringify(name).slice(1, -1)} ${mode}`);
  return [
    `tick ${state.tick}, ${state.night ? "night" : "day"}, ${state.sleep_phase}; ${predators.join(", ") || "no predator"}`,
    body.join("  "),
    ...rows.map((row) => row.join(" ")),
  ].join("\n");
}
