// VectorEnv.step, across worlds, batch sizes and threads.

import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { Hexapod, VectorEnv } from "salticid";
import { baselineOf, compare, type Figure, rateOf } from "./measure.js";

const HUNTERS = ["visual_hunter", "olfactory_hunter"];
const MAPS = ["side_burrow", "corridor_escape", "two_shelters", "exposed_feeding_ground", "entrance_funnel"];

/** Spelt out, since the baseline generates none. */
async function generatedMap(side: number) {
  const pooled = await VectorEnv.create({ world: { map: { pool: 0, width: side, height: side } } });
  pooled.reset();
  const [x, y] = pooled.state(0).cell;
  const terrain = pooled
    .fields(0)
    .terrain.map((row, at) => (at === y ? `${row.slice(0, x)}S${row.slice(x + 1)}` : row));
  return (await VectorEnv.create({ world: { map: { terrain } } })).worlds[0]?.map;
}

const delayed = (ticks: number) => ({ perception: { perceptual_delay_ticks: ticks } });
const lizards = (count: number) => ({ predators: Array(count).fill("lizard") });

const ours =
  (envs: number, threads: number, ...args: string[]) =>
  () =>
    rateOf("bench", `--envs=${envs}`, `--threads=${threads}`, `--seconds=${envs > 1e5 ? 8 : 1}`, ...args);

export async function* worlds(scratch: string, baseline: string | undefined): AsyncGenerator<Figure> {
  const [small, medium, large] = await Promise.all([32, 128, 256].map(generatedMap));
  const shared: Record<string, object> = {
    default: {},
    ...Object.fromEntries(MAPS.map((map) => [map, { map }])),
    "generated, 32×32": { map: small },
    "generated, 128×128": { map: medium },
    ...Object.fromEntries(["low", "medium", "high"].map((noise) => [`${noise} noise`, { noise }])),
    "medium noise, both hunters": { noise: "medium", predators: HUNTERS },
    "biong rules": { rules: "biong" },
    "biong rules, high noise, 1 food": { rules: "biong", noise: "high", food_count: 1 },
    "both hunters": { predators: HUNTERS },
    "5 predators": lizards(5),
    "8 predators, 32×32": { map: small, ...lizards(8) },
    "1 food": { food_count: 1 },
    "32 foods": { food_count: 32 },
    ...Object.fromEntries([0, 2, 8].map((ticks) => [`delay ${ticks}`, delayed(ticks)])),
    "delay 8, high noise, 1 food": { ...delayed(8), noise: "high", food_count: 1 },
    "no sight, high noise, 1 food": { vision_range: 0, noise: "high", food_count: 1 },
    "episodes of 1 tick": { max_ticks: 1 },
    "episodes of up to 100,000 ticks": { max_ticks: 100_000 },
  };
  const beyondBaseline: Record<string, object> = {
    "generated, 256×256": { map: large },
    "a pool of 100 maps": { map: { pool: "0..99" } },
    "16 predators, 256×12": { map: { pool: 0, width: 256, height: 12 }, ...lizards(16) },
    "200 foods, 128×128": { map: medium, food_count: 200 },
    "all extensions": { extensions: { aversion: {}, control: {}, a5: {} } },
  };
  const file = join(scratch, "world.json");
  for (const [name, world] of Object.entries({ ...shared, ...beyondBaseline })) {
    writeFileSync(file, JSON.stringify(world));
    const [of, reference] =
      name in shared ? ["baseline", baselineOf(baseline, 4096, world)] : ["default", ours(4096, 1)];
    yield compare(name, ours(4096, 1, file), of, reference);
  }
}

/** `detour` and `life` have the retina, and write its signals too. */
export function* tasks(names: readonly string[]): Generator<Figure> {
  for (const name of names)
    for (const level of [1, 3])
      yield compare(
        `${name} ${level}`,
        ours(4096, 1, `--set=task=${name}`, `--set=level=${level}`),
        "default",
        ours(4096, 1),
      );
}

/** The body alone, with torques that are drawn beforehand and change every 20 steps; the best slice of 100,000. */
export function* hexapod(): Generator<Figure> {
  const torques = Array.from({ length: 64 }, () =>
    Float64Array.from(Hexapod.joints, () => 0.004 * (Math.random() - 0.5)),
  );
  const body = new Hexapod();
  const slice = () => {
    const started = performance.now();
    for (let step = 0; step < 100_000; step++) body.step(torques[Math.floor(step / 20) % 64] as Float64Array);
    return 1e8 / (performance.now() - started);
  };
  yield compare("the body alone", () => Math.max(...Array.from({ length: 10 }, slice)), "default", ours(4096, 1));
}

export function* batches(baseline: string | undefined): Generator<Figure> {
  for (const envs of [1, 64]) yield compare(`${envs} envs`, ours(envs, 1), "baseline", baselineOf(baseline, envs, {}));
  yield compare("1,000,000 envs", ours(1e6, 1), "4,096 envs", ours(4096, 1));
  yield compare("4,096 envs, 2 threads", ours(4096, 2), "1 thread", ours(4096, 1));
}
