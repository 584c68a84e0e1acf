import * as fc from "fast-check";
import { registry, sweep } from "salticid";
import { describe, expect, test } from "vitest";
import {
  actionsAt,
  anyWorld,
  check,
  FACE_LEFT,
  FACE_RIGHT,
  LEFT,
  MAPS,
  NOISY,
  open,
  play,
  RIGHT,
  STAY,
  signal,
} from "./support";

const STATUE = {
  name: "statue",
  vision_range: 0,
  smell_range: 0,
  detection_style: "olfactory",
  move_interval: 1e6,
  detection_threshold: 1,
};

/** One row that matters, with a predator walled in far away. */
async function corridor(terrain, spawn, world = {}) {
  const map = {
    terrain: [terrain, "#".repeat(terrain.length), "#".repeat(terrain.length), ".".padEnd(terrain.length, "#")],
    spawn: [spawn, ...["", "", "p"].map((row) => row.padEnd(terrain.length, "."))],
  };
  const env = await open({
    rewardComponents: true,
    world: { map, food_count: 1, predators: [STATUE], perception: { perceptual_delay_ticks: 0 }, ...world },
  });
  env.reset({ seed: 1 });
  return env;
}

const component = (env, name) => env.rewardComponents[registry.rewardComponents.indexOf(name)];

describe("rules worked by hand", () => {
  test("the spawn stream is NumPy's: default_rng(SeedSequence([7, 123456]).spawn(6)[0])", async () => {
    const env = await open({});
    env.reset({ seed: 7, episodes: [123456] });
    const unit = (output) => Number(output >> 11n) * 2 ** -53;
    expect(env.state(0).hunger).toBe(0.4 + (0.6 - 0.4) * unit(0x4d5846b70d8be36cn));
    expect(env.state(0).fatigue).toBe(0.08 + (0.2 - 0.08) * unit(0x42b16d8448e8b209n));
  });

  test("certainty falls with distance, and what is behind is not seen", async () => {
    const env = await corridor("..E....", "S....ff");
    expect(["visible", "certainty", "dx"].map((part) => signal(env, `shelter_${part}`))).toEqual(
      [1, 0.6, 2 / 6].map(Math.fround),
    );
    env.step([FACE_LEFT]);
    expect(signal(env, "shelter_certainty")).toBe(0);
    expect(signal(env, "shelter_trace_strength")).toBeCloseTo(0.6 * 0.65, 6);
    expect(signal(env, "shelter_memory_age")).toBeCloseTo(1 / 20, 6);
  });

  test("clutter occludes", async () => {
    const env = await corridor(".:.E...", "S....ff");
    expect(["visible", "occluded", "certainty", "dx"].map((part) => signal(env, `shelter_${part}`))).toEqual([
      0,
      1,
      Math.fround(0.4 - 0.16),
      0,
    ]);
    expect(env.fields(0).visibility[0]).toEqual([
      "foveal",
      "foveal",
      "occluded",
      "occluded",
      "occluded",
      "outside",
      "outside",
    ]);
  });

  test("food is smelt by distance, and eaten on arrival", async () => {
    const env = await corridor("...E...", "fSf....");
    const [[x]] = env.state(0).food;
    const { hunger } = env.state(0);
    expect([signal(env, "food_smell_strength"), signal(env, "food_smell_dx")]).toEqual(
      [0.9, (x - 1) / 6].map(Math.fround),
    );
    env.step([x === 0 ? LEFT : RIGHT]);
    expect(component(env, "feeding")).toBeCloseTo(0.22 + 3 * (hunger + 0.016), 6);
    expect(env.state(0)).toMatchObject({
      meals: 1,
      food: [[2 - x, 0]],
      hunger: expect.closeTo(hunger + 0.016 - 0.32, 12),
    });
  });

  test("sleep deepens at night in a deep cell", async () => {
    const env = await corridor("DIE....", "S....ff", { day_length: 0 });
    const phases = [0, 1, 2].map(() => env.step([STAY]) ?? env.state(0).sleep_phase);
    expect(phases).toEqual(["SETTLING", "RESTING", "DEEP_SLEEP"]);
  });

  test("a delay returns an old percept, which an ORIENT refreshes", async () => {
    const env = await corridor("...E...", ".S...ff", { perception: { perceptual_delay_ticks: 1 } });
    env.step([LEFT]);
    expect([signal(env, "heading_dx"), signal(env, "last_move_dx")]).toEqual([1, 0]);
    expect(env.perception(0).food).toBe("delayed");
    env.step([FACE_RIGHT]);
    expect([signal(env, "heading_dx"), signal(env, "last_move_dx")]).toEqual([1, -1]);
    expect(env.perception(0)).toMatchObject({ shelter: "trace", predator: "uncertain" });
  });

  test("a predator orients, chases and bites", async () => {
    const hunter = { ...STATUE, smell_range: 20, move_interval: 1, detection_threshold: 0.1 };
    const env = await open({
      world: {
        map: { terrain: ["....#E", "######"], spawn: ["Sffp..", "......"] },
        food_count: 1,
        predators: [hunter],
      },
    });
    env.reset({ seed: 0 });
    const turns = [0, 1, 2, 3].map(() => env.step([STAY]) ?? env.state(0));
    expect(turns.map(({ predators: [{ mode, cell }], bites }) => `${mode} ${cell[0]} ${bites}`)).toEqual([
      "ORIENT 3 0",
      "CHASE 2 0",
      "CHASE 1 0",
      "CHASE 0 1",
    ]);
  });
});

// These were pinned from a kernel that reproduces BIONG's recorded episodes.
test("every map, rule set and noise level gives its pinned results", async () => {
  const grid = {
    map: MAPS,
    rules: ["grounded", "biong"],
    noise: ["none", "high"],
    predators: [["lizard"], NOISY.predators],
    policy: ["random", "forager"],
  };
  expect((await sweep({ seeds: "0..39", grid })).digest).toMatchInlineSnapshot(`"e1d541e20815be7a964f0be2aa7c275d"`);
  const env = await open({
    envs: 96,
    world: MAPS.flatMap((map) => [
      { map },
      { map, ...NOISY },
      { map, rules: "biong", perception: { perceptual_delay_ticks: 3 } },
    ]),
  });
  env.reset({ seed: 5 });
  expect(play(env, 0, 200)).toMatchInlineSnapshot(`"2bec2c7712da6169"`);
});

test("crowded food falls where it did in the first release", async () => {
  const grid = { food_count: [30, 120], noise: ["none", "high"] };
  const { digest } = await sweep({
    seeds: "0..19",
    map: { pool: "0..2", width: 24, height: 16 },
    grid,
    policy: "forager",
  });
  expect(digest).toBe("1f35fc343fa9877e0916486491de948f");
});

test("in any world, signals stay in range and components add up to the reward", () =>
  check(
    fc.property(anyWorld, fc.nat(), async (world, seed) => {
      const env = await open({ envs: 8, world, rewardComponents: true });
      env.reset({ seed });
      for (let tick = 0; tick < 80; tick++) {
        env.step(actionsAt(env, tick));
        const stray = env.observations.findIndex((value, at) => !(value >= registry.audit[at % 75].min && value <= 1));
        expect(registry.signals[stray % 75]).toBeUndefined();
        expect(env.rewardComponents.subarray(0, 17).reduce((sum, part) => sum + part)).toBeCloseTo(env.rewards[0], 4);
      }
    }),
  ));

test("the leanest build of the kernel agrees with the full one, bit for bit", () =>
  check(
    fc.property(anyWorld, fc.boolean(), async (drawn, lone) => {
      const world = { ...drawn, rules: "grounded", predators: drawn.predators.slice(0, lone ? 1 : 4) };
      const [lean, full] = [await open({ envs: 8, world }), await open({ envs: 8, world, rewardComponents: true })];
      for (const env of [lean, full]) env.reset({ seed: 3 });
      expect(play(lean, 0, 80)).toBe(play(full, 0, 80));
    }),
  ));

test("the largest world runs", async () => {
  const terrain = Array.from({ length: 256 }, (_, y) => (y === 128 ? "SDIE" : "").padEnd(256, y % 9 ? "." : ".:"));
  const predators = Array(16).fill("visual_hunter");
  const env = await open({
    envs: 4,
    world: {
      map: { terrain },
      food_count: 256,
      predators,
      perception: { perceptual_delay_ticks: 16 },
    },
  });
  env.reset({ seed: 1 });
  play(env, 0, 100);
  expect(new Set(env.state(3).food.map(String)).size).toBe(256);
  expect(new Set(env.state(3).predators.map(({ cell }) => String(cell))).size).toBe(16);
});

describe("crowded predators", () => {
  const lizards = (count) => Array(count).fill("lizard");
  const funnel = { map: "entrance_funnel", predators: lizards(10) };

  test("start as they always did where there is room, and closer together where there is none", async () => {
    expect((await sweep({ ...funnel, seeds: "35000..35646", max_ticks: 20 })).digest).toBe(
      "ad18023ce5e3254849eec050a51c17f3",
    );
    const env = await open({ world: funnel });
    env.reset({ seed: 35647 });
    expect(
      env
        .state(0)
        .predators.map(({ cell }) => cell)
        .join(" "),
    ).toMatchInlineSnapshot(`"6,4 6,8 9,10 11,6 9,1 3,0 2,11 0,9 0,3 6,0"`);
  });

  test("always get a cell each, away from the spider", () =>
    check(
      fc.property(
        fc.oneof(
          fc.constantFrom(...MAPS),
          fc.record({
            pool: fc.nat(1e6).map((seed) => `${seed}..${seed}`),
            width: fc.constant(8),
            height: fc.constant(9),
          }),
        ),
        fc.integer({ min: 7, max: 16 }),
        async (map, count) => {
          const env = await open({ envs: 32, world: { map, predators: lizards(count) } });
          env.reset({ seed: count });
          for (let slot = 0; slot < env.envs; slot++) {
            const { predators, cell } = env.state(slot);
            const distances = predators.map(({ cell: [x, y] }) => Math.abs(x - cell[0]) + Math.abs(y - cell[1]));
            expect(new Set(predators.map(({ cell }) => String(cell))).size).toBe(count);
            expect(Math.min(...distances)).toBeGreaterThanOrEqual(3);
          }
        },
      ),
    ));

  test("are refused only when they outnumber the cells", async () => {
    const map = { terrain: ["E......", "#######"], spawn: ["Sff...p", "......."] };
    const world = (count) => ({ map, food_count: 1, predators: lizards(count) });
    const env = await open({ world: world(4) });
    env.reset();
    expect(
      env
        .state(0)
        .predators.map(({ cell: [x] }) => x)
        .sort(),
    ).toEqual([3, 4, 5, 6]);
    await expect(open({ world: world(5) })).rejects.toThrow(/predators: the map has no room for 5: expected at most 4/);
  });
});

describe("the policies", () => {
  test("forager beats stay on every map, and eats and shelters on the default one", async () => {
    const { conditions } = await sweep({
      seeds: "0..499",
      grid: { map: MAPS, policy: ["stay", "forager"] },
      control: { policy: "stay" },
    });
    for (const { effects } of conditions.filter(({ policy }) => policy === "forager")) {
      expect(effects.survival.low).toBeGreaterThan(0.5);
      expect(effects.return.low).toBeGreaterThan(0);
    }
    const [stay, { metrics }] = conditions;
    expect(stay.survival_rate).toBeCloseTo(0.23, 1);
    expect(metrics.survival.low).toBeGreaterThan(0.7);
    expect(metrics.meals.low).toBeGreaterThan(3);
    expect(metrics.night_shelter_share.low).toBeGreaterThan(0.8);
  });

  test("forager is bitten less for sensing predators", async () => {
    const lesion = registry.signals.filter((name) => name.startsWith("predator_"));
    const { conditions } = await sweep({
      seeds: "0..999",
      predators: NOISY.predators,
      conditions: { wary: {}, heedless: { lesion } },
    });
    expect(conditions[1].effects.bites.low).toBeGreaterThan(1);
  });
});
