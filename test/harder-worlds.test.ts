import { createHash } from "node:crypto";
import * as fc from "fast-check";
import { sweep, VectorEnv } from "salticid";
import { expect, test } from "vitest";
import { walkFrom } from "../dist/config/map.js";
import { mapsOfPool } from "../dist/config/map-pool.js";
import { check, DOWN, LEFT, open, play, RIGHT, STAY, signal, UP } from "./support";

async function history(world, actions, read) {
  const env = await open({ world });
  env.reset({ seed: 2 });
  return actions.map((action) => {
    env.step([action]);
    return read(env);
  });
}

test("sleeping for ever is fatal in the ten-day task, and only because rest feeds nobody", async () => {
  const conditions = { task: {}, relieved: { "reward.rest_hunger_relief": 1 } };
  const result = await sweep({ policy: "stay", seeds: "0..199", world: { task: "ten_days" }, conditions });
  const [task, relieved] = result.conditions;
  expect([task.survival_rate, task.causes_of_death.starvation]).toEqual([0, 200]);
  expect(relieved.survival_rate).toBeGreaterThan(0.1);
});

test("a motor delay does the same things later", async () => {
  const actions = [UP, UP, UP, LEFT, LEFT, RIGHT, DOWN];
  const cell = (env) => env.state(0).cell;
  const late = await history({ motor_delay: 3 }, [...actions, STAY, STAY, STAY], cell);
  expect(late).toEqual(await history({}, [STAY, STAY, STAY, ...actions], cell));
  expect(new Set(late.map(String)).size).toBeGreaterThan(3);
});

const survivalOf = async (plan) => (await sweep(plan)).conditions.map(({ survival_rate }) => survival_rate);

test("the scripted foragers allow for a motor delay", async () => {
  const grid = { policy: ["forager", "wary_forager", "driven"] };
  expect(Math.min(...(await survivalOf({ seeds: "0..1999", motor_delay: 1, grid })))).toBeGreaterThan(0.8);
  const [two, four, eight] = await survivalOf({ seeds: "0..499", grid: { motor_delay: [2, 4, 8] } });
  expect(two).toBeGreaterThan(0.85);
  expect(four).toBeGreaterThan(0.65);
  expect(eight).toBeGreaterThan(0.4);
});

test("the forager keeps its reckoning at the longest perceptual delay, and its bits at shorter ones", async () => {
  const [survival] = await survivalOf({ seeds: "0..499", perception: { perceptual_delay_ticks: 16 } });
  expect(survival).toBeGreaterThan(0.25);
  const grid = {
    policy: ["forager", "wary_forager", "driven"],
    noise: ["none", "high"],
    "perception.perceptual_delay_ticks": [0, 4, 15],
    lesion: [[], ["hunger", "last_move_dx", "last_move_dy"]],
  };
  expect((await sweep({ seeds: "0..19", grid })).digest).toBe("db5f3ae1e15f8269ed1e7fee616249fd");
});

test("generated maps are the same in every version", () => {
  const shape = { width: 12, height: 12, walls: 0.08, clutter: 0.1 };
  expect(mapsOfPool({ pool: 0, ...shape })[0].terrain).toEqual([
    "............",
    "##..........",
    "............",
    "......:::...",
    "............",
    "............",
    "............",
    ":.#........:",
    "....:#.E###.",
    "...###.EID#.",
    ".......E###.",
    "............",
  ]);
  const pools = [
    { ...shape, pool: "0..99" },
    { pool: "4294967290..4294967295", width: 40, height: 9, walls: 0.3, clutter: 0.5 },
    { pool: "0..49", width: 8, height: 8, walls: 0.3, clutter: 0 },
  ];
  const hash = createHash("sha256").update(JSON.stringify(pools.map(mapsOfPool)));
  expect(hash.digest("hex").slice(0, 16)).toBe("113108ce15d9b1b1");
});

test("gusts weaken smell in time, by at most their depth", async () => {
  const world = { food_count: 1, food_smell_range: 40, perception: { perceptual_delay_ticks: 0 } };
  const smell = (gusts) =>
    history({ ...world, ...gusts }, Array(12).fill(STAY), (env) => signal(env, "food_smell_strength"));
  const steady = await smell({});
  const shares = (await smell({ gust_depth: 0.5, gust_period: 6 })).map((value, tick) => value / steady[tick]);
  expect(Math.min(...shares)).toBeCloseTo(0.5);
  expect(Math.max(...shares)).toBeCloseTo(1);
  expect(shares[1]).toBeCloseTo(shares[7]);
});

test("generated maps are connected, repeat for a seed and differ between seeds", () =>
  check(
    fc.property(
      fc.nat(1e9),
      fc.integer({ min: 8, max: 40 }),
      fc.integer({ min: 8, max: 40 }),
      fc.constantFrom(0.08, 0.3),
      (seed, width, height, walls) => {
        const shape = { width, height, walls, clutter: 0.1 };
        const [first, second] = mapsOfPool({ pool: `${seed}..${seed + 1}`, ...shape });
        expect(mapsOfPool({ pool: seed, ...shape })).toEqual([first]);
        expect(second).not.toEqual(first);
        const y = first.spawn.findIndex((row) => row.includes("S"));
        const reached = walkFrom(first.terrain, [first.spawn[y].indexOf("S"), y]).filter((steps) => steps >= 0);
        expect(reached).toHaveLength(first.terrain.join("").replaceAll("#", "").length);
      },
    ),
  ));

test("a pool spreads episodes over its maps, and all of this survives a snapshot", async () => {
  const start = { hunger: 0.9, respawn_cells: [[0, 0]] };
  const world = [{ map: { pool: "0..7" }, motor_delay: 5, gust_depth: 0.7, max_ticks: 30 }, { start }];
  const env = await open({ envs: 32, world, autoreset: "same_step" });
  env.reset({ seed: 1 });
  expect(env.state(1).hunger).toBe(0.9);
  expect(new Set([0, 2, 4, 6, 8, 10, 12, 14].map((slot) => `${env.fields(slot).terrain}`)).size).toBeGreaterThan(3);
  play(env, 0, 43);
  expect(play(await VectorEnv.restore(env.snapshot()), 43, 140)).toBe(play(env, 43, 140));
});
