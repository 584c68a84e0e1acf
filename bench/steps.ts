// VectorEnv.step, across batch sizes, threads and worlds.

import { execFileSync } from "node:child_process";
import { type Figure, inTurns, rateOf } from "./measure.js";

const HUNTERS = ["visual_hunter", "olfactory_hunter"];

/** A burrow in scattered clutter, with food anywhere and predators along the top and bottom. */
function openMap(side: number) {
  const terrain = Array.from({ length: side }, (_, y) =>
    Array.from(
      { length: side },
      (_, x) => (y === side >> 1 ? "DIE"[x - (side >> 1)] : undefined) ?? ((x * 7 + y * y * 13) % 17 === 0 ? ":" : "."),
    ).join(""),
  );
  const spawn = terrain.map((row, y) =>
    row
      .replace(/[IE]/g, "-")
      .replace(/[.:]/g, y % (side - 1) === 0 ? "b" : "f")
      .replace("D", "S")
      .replaceAll("-", "."),
  );
  return { terrain, spawn };
}

const WORLDS: Record<string, object> = {
  default: {},
  "medium noise, both hunters": { noise: "medium", predators: HUNTERS },
  "high noise": { noise: "high" },
  "biong rules": { rules: "biong" },
  corridor_escape: { map: "corridor_escape" },
  "two_shelters, both hunters": { map: "two_shelters", predators: HUNTERS },
  "5 predators": { predators: Array(5).fill("lizard") },
  "1 food": { food_count: 1 },
  "32 foods": { food_count: 32 },
  "no delay": { perception: { perceptual_delay_ticks: 0 } },
  "delay 8": { perception: { perceptual_delay_ticks: 8 } },
  "episodes of 5 ticks": { max_ticks: 5 },
  "64×64 map, vision 8": { map: openMap(64), vision_range: 8 },
};

/** `baseline` is a program that takes --envs and --world, and prints its steps_per_second as JSON. */
export function* steps(baseline: string | undefined): Generator<Figure> {
  const ours = (envs: number, threads: number, world: object) => () =>
    rateOf(
      "bench",
      `--envs=${envs}`,
      `--threads=${threads}`,
      "--seconds=1.5",
      ...Object.entries(world).map(([key, value]) => `--set=${key}=${JSON.stringify(value)}`),
    );
  const theirs = (envs: number, world: object) =>
    baseline
      ? [
          () =>
            JSON.parse(
              execFileSync(baseline, ["--envs", `${envs}`, "--world", JSON.stringify(world)], { encoding: "utf8" }),
            ).steps_per_second,
        ]
      : [];
  function compare(name: string, of: string, measurements: (() => number)[]): Figure {
    const [value = 0, other] = inTurns(measurements);
    return { name, value, unit: "steps/s", ...(other && { ratio: value / other, of }) };
  }

  for (const [name, world] of Object.entries(WORLDS))
    yield compare(`4,096 envs: ${name}`, "baseline", [ours(4096, 1, world), ...theirs(4096, world)]);
  for (const envs of [1, 64]) yield compare(`${envs} envs`, "baseline", [ours(envs, 1, {}), ...theirs(envs, {})]);
  yield compare("1,000,000 envs", "4,096 envs", [ours(1e6, 1, {}), ours(4096, 1, {})]);
  yield compare("4,096 envs, 2 threads", "1 thread", [ours(4096, 2, {}), ours(4096, 1, {})]);
}
