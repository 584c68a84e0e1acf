// Each mechanic beside a slow, plain statement of its rule, on random maps.

import * as fc from "fast-check";
import { outcomes, registry, sweep, VectorEnv } from "salticid";
import { describe, expect, test } from "vitest";
import { actionFor, anyMap, check, DOWN, fileWith, open, RIGHT, STAY, signal, UP } from "./support";

const MOVES = { up: [0, -1], down: [0, 1], left: [-1, 0], right: [1, 0] };
const INSTANT = { perceptual_delay_ticks: 0 };

/** Bellman and Ford's cheapest ways from some cells, through any but the `barred` terrain. */
function costsFrom(sources, terrain, barred, costOf = () => 1) {
  const costs = terrain.map((row) => Array(row.length).fill(Infinity));
  for (const [x, y] of sources) costs[y][x] = 0;
  for (let changed = true; changed;) {
    changed = false;
    for (const [y, row] of terrain.entries())
      for (let x = 0; x < row.length; x++)
        for (const [move, [dx, dy]] of Object.entries(MOVES)) {
          const cost = (costs[y - dy]?.[x - dx] ?? Infinity) + costOf(move);
          if (barred.includes(row[x]) || cost >= costs[y][x]) continue;
          costs[y][x] = cost;
          changed = true;
        }
  }
  return costs;
}

/** Plays one episode, and shows `look` the state before and after each step. */
async function eachStep(world, seed, look, choose = (tick) => actionFor(seed, tick) % 5) {
  const env = await VectorEnv.create({ world: { max_ticks: 40, ...world }, autoreset: "disabled" });
  env.reset({ seed });
  for (let before = env.state(0); before.outcome === "running"; before = env.state(0)) {
    const action = choose(before.tick, before, env);
    env.step([action]);
    look({ env, before, after: env.state(0), action });
  }
  await env.close();
}

/** Walks to the nearest food, or home once `isFed`. */
const forage =
  (isFed = () => false) =>
  (_, state, env) => {
    const { terrain } = env.fields(0);
    const steps = costsFrom(isFed(state) ? sheltersIn(terrain) : state.food, terrain, "#~");
    const left = Object.values(MOVES).map(([dx, dy]) => steps[state.cell[1] + dy]?.[state.cell[0] + dx] ?? Infinity);
    return left.indexOf(Math.min(...left));
  };

const sheltersIn = (terrain) =>
  terrain.flatMap((row, y) => [...row].flatMap((symbol, x) => ("EID".includes(symbol) ? [[x, y]] : [])));

describe("a plume", () => {
  const OPPOSITE = { up: "down", down: "up", left: "right", right: "left" };
  const winds = fc.record({ wind: fc.constantFrom(0, 0.3, 1), wind_to: fc.constantFrom("any", "up", "right") });

  test("is as strong as the cheapest open way from any food, and points back along it", () =>
    check(
      fc.property(anyMap, winds, fc.integer({ min: 1, max: 30 }), fc.nat(), (map, plume, range, seed) =>
        eachStep(
          { map, plume, food_smell_range: range, perception: INSTANT, max_ticks: 12 },
          seed,
          ({ env, after: { food, cell, wind_to } }) => {
            const { terrain, food_smell } = env.fields(0);
            const extra = (move) => (move === wind_to ? -0.5 : move === OPPOSITE[wind_to] ? 3 : 1);
            const costOf = (move) => Math.round(16 * (1 + plume.wind * extra(move)));
            const costs = costsFrom(food, terrain, "#", costOf);
            const strengths = costs.map((row) => row.map((cost) => Math.fround(Math.max(0, 1 - cost / (16 * range)))));
            expect(food_smell).toEqual(strengths);
            const [x, y] = cell;
            const [, way] = Object.entries(MOVES).find(
              ([move, [dx, dy]]) => costs[y + dy]?.[x + dx] + costOf(OPPOSITE[move]) === costs[y][x],
            );
            const smelt = ["strength", "dx", "dy"].map((part) => signal(env, `food_smell_${part}`));
            expect(smelt).toEqual(strengths[y][x] > 0 ? [strengths[y][x], ...way] : [0, 0, 0]);
          },
          forage(),
        ),
      ),
    ));

  test("has lulls in that share of cells, which drift with a wind that differs between episodes", async () => {
    const map = { pool: 0, width: 30, height: 30, walls: 0 };
    const env = await open({ envs: 60, world: { map, food_smell_range: 512, plume: { wind: 0.2, patchiness: 0.4 } } });
    env.reset();
    const lullsOf = (slot) => env.fields(slot).food_smell.map((row) => row.map((strength) => strength === 0));
    const before = Array.from({ length: 60 }, (_, slot) => lullsOf(slot));
    expect(before.flat(2).filter(Boolean).length / (60 * 900)).toBeCloseTo(0.4, 1.5);
    env.step(Array(60).fill(STAY));
    for (const [slot, lulls] of before.entries()) {
      const [[dx, dy], after, { terrain }] = [MOVES[env.state(slot).wind_to], lullsOf(slot), env.fields(slot)];
      for (let y = 1; y < 29; y++)
        for (let x = 1; x < 29; x++)
          if (terrain[y][x] !== "#" && terrain[y - dy][x - dx] !== "#" && after[y][x] !== lulls[y - dy][x - dx])
            expect.fail(`slot ${slot}, cell ${x},${y} did not drift`);
    }
    expect(new Set(before.map((_, slot) => env.state(slot).wind_to)).size).toBe(4);
  });
});

describe("a gap", () => {
  test("stops the spider and the predators", () =>
    check(
      fc.property(anyMap, fc.nat(), (map, seed) =>
        eachStep({ map }, seed, ({ env, before, after, action }) => {
          const { terrain } = env.fields(0);
          const [dx, dy] = Object.values(MOVES)[action] ?? [0, 0];
          const [x, y] = [before.cell[0] + dx, before.cell[1] + dy];
          expect(after.cell).toEqual("#~".includes(terrain[y]?.[x] ?? "#") ? before.cell : [x, y]);
          for (const { cell } of after.predators) expect(".:").toContain(terrain[cell[1]][cell[0]]);
        }),
      ),
    ));

  test("is seen across as open ground is, unlike a wall", () =>
    check(
      fc.property(anyMap, async (map) => {
        const [pooled] = [await open({ world: { map } })];
        pooled.reset();
        const [{ terrain }, { cell }] = [pooled.fields(0), pooled.state(0)];
        const spawn = terrain.map((row, y) =>
          row.replace(/./g, (own, x) => (`${x},${y}` === `${cell}` ? "S" : own === "." ? "f" : ".")),
        );
        const sightWith = async (symbol) => {
          const drawn = { terrain: terrain.map((row) => row.replaceAll("~", symbol)), spawn };
          const env = await open({
            world: { map: drawn, predators: [], vision_range: 20, perception: { fov_half_angle: 180 } },
          });
          env.reset();
          return env.fields(0).certainty;
        };
        expect(await sightWith("~")).toEqual(await sightWith("."));
      }),
      12,
    ));

  test("can be drawn in a map file, whose title may still be underlined with one", async () => {
    const rows = [".~..", ".~..", "SE..", "...."];
    const env = await open({
      world: { predators: [], map: fileWith("map.txt", `A ravine\n~~~~~~~~\n${rows.join("\n")}`) },
    });
    expect(env.worlds[0].map.terrain).toEqual(rows.map((row) => row.replace("S", ".")));
  });
});

describe("bites", () => {
  const hunters = ["visual_hunter", "olfactory_hunter", "lizard"];
  const isOn = (cell) => (predator) => String(predator.cell) === String(cell);

  test("of a fixed damage take just that, and nothing saves a spider from the last", async () => {
    let [bites, deaths] = [0, 0];
    await check(
      fc.property(anyMap, fc.constantFrom(0.4, 1), fc.nat(), (map, bite_damage, seed) =>
        eachStep(
          { map, bite_damage, predators: hunters, food_count: 12 },
          seed,
          ({ before, after }) => {
            if (after.bites === before.bites) return;
            bites++;
            if (before.health > bite_damage + 0.06)
              expect(after.health - before.health + bite_damage).toBeCloseTo(0.025, 1.2);
            if (before.health > bite_damage) return;
            expect(after).toMatchObject({ health: 0, outcome: "predator" });
            deaths++;
          },
          forage(),
        ),
      ),
    );
    expect(Math.min(bites - deaths, deaths)).toBeGreaterThan(3);
  });

  test("come from no harmless predator, and guards sit on the food in turn", async () => {
    const met = new Set();
    await check(
      fc.property(anyMap, fc.integer({ min: 1, max: 5 }), fc.nat(), (map, guard_ticks, seed) =>
        eachStep(
          { map, guard_ticks, harmless_kind: true, predators: hunters, food_count: 2 },
          seed,
          ({ before, after }) => {
            const shift = Math.floor(before.tick / guard_ticks);
            for (const [index, { cell }] of after.predators.entries())
              expect(String(after.food[(shift + index) % 3] ?? cell)).toBe(String(cell));
            const guard = after.meals > before.meals && before.predators.find(isOn(after.cell));
            expect(after.bites - before.bites).toBe(Number(Boolean(guard) && guard.name !== after.harmless));
            if (guard) met.add(guard.name === after.harmless);
          },
          forage(),
        ),
      ),
    );
    expect(met.size).toBe(2);
  });

  test("the harmless kind is drawn evenly, and lasts a life", async () => {
    const world = { predators: hunters, harmless_kind: true, extensions: { aversion: {}, lifetime: 2 } };
    const env = await open({ envs: 900, world });
    const [first, second, third] = [0, 1, 2].map(() => {
      env.reset();
      return Array.from({ length: 900 }, (_, slot) => env.state(slot).harmless);
    });
    expect(second).toEqual(first);
    expect(third).not.toEqual(first);
    for (const name of hunters) expect(first.filter((own) => own === name).length / 900).toBeCloseTo(1 / 3, 1);
  });
});

test("with no predator, every sign of one is blank, as under that lesion", () =>
  check(
    fc.property(
      anyMap,
      fc.constantFrom("none", "high"),
      fc.constantFrom("grounded", "biong"),
      async (map, noise, rules) => {
        const world = { map, noise, rules, predators: [], extensions: { aversion: {}, control: {}, a5: {} } };
        const [env, blind] = [await open({ envs: 4, world }), await open({ envs: 4, world, lesion: "predators" })];
        for (const each of [env, blind]) each.reset();
        for (let tick = 0; tick < 50; tick++) {
          for (const each of [env, blind]) each.step([0, 1, 2, 3].map((slot) => actionFor(slot, tick)));
          expect(env.observations).toEqual(blind.observations);
          expect(env.episodeBites).toEqual(new Int32Array(4));
        }
      },
    ),
    10,
  ));

describe("a goal", () => {
  const goals = fc
    .record({
      meals: fc.integer({ min: 1, max: 4 }),
      part: fc.constantFrom({}, { home: 0.6 }, { time: 0.5 }),
      death: fc.constantFrom(0, 0.5, 1),
      shaping: fc.constantFrom(0, 0.25),
    })
    .map(({ part, ...goal }) => ({ home: 0, time: 0, ...goal, ...part }));

  test("pays the change in the score and its shaping, and ends the episode when it is met", async () => {
    const endings = new Set();
    await check(
      fc.property(anyMap, goals, fc.nat(), (map, goal, seed) => {
        const isFed = ({ meals }) => goal.home > 0 && meals >= goal.meals;
        const choose = (tick, ...rest) => (actionFor(seed, tick) > 6 ? UP : forage(isFed)(tick, ...rest));
        const world = { map, goal, bite_damage: 1, predators: ["visual_hunter", "lizard"] };
        const look = ({ env, before, after }) => {
          const { terrain } = env.fields(0);
          const isDead = after.health === 0;
          const isHome = "EID".includes(terrain[after.cell[1]][after.cell[0]]);
          const isMet = !isDead && goal.time === 0 && after.meals >= goal.meals && (goal.home === 0 || isHome);
          const earned =
            (1 - goal.home - goal.time) * Math.min(1, after.meals / goal.meals) + (goal.time * after.steps) / 40;
          expect(after.score).toBeCloseTo(isMet ? 1 : earned * (isDead ? 1 - goal.death : 1), 12);
          const steps = costsFrom(isFed(before) ? sheltersIn(terrain) : before.food, terrain, "#~");
          const gained = steps[before.cell[1]][before.cell[0]] - steps[after.cell[1]][after.cell[0]];
          expect(env.rewards[0]).toBeCloseTo(after.score - before.score + goal.shaping * gained, 6);
          expect([env.terminated[0], env.truncated[0]]).toEqual([
            +(isMet || isDead),
            +(!isMet && !isDead && after.steps === 40),
          ]);
          if (after.outcome === "running") return;
          const ending = [
            env.episodeScores[0],
            env.episodeMeals[0],
            env.episodeBites[0],
            outcomes[env.episodeOutcomes[0]],
          ];
          expect(ending).toEqual([after.score, after.meals, after.bites, after.outcome]);
          endings.add(isMet ? "met" : after.outcome);
        };
        return eachStep(world, seed, look, choose);
      }),
      60,
    );
    expect([...endings]).toEqual(expect.arrayContaining(["met", "predator", "survived"]));
  });

  test("can add the world's own reward, and the components still add up", async () => {
    const goal = { time: 1, world_reward: 0.5 };
    const [plain, env] = [await open({}), await open({ world: { goal }, rewardComponents: true })];
    for (const each of [plain, env]) each.reset();
    for (const action of [UP, UP, UP, RIGHT, DOWN]) {
      for (const each of [plain, env]) each.step([action]);
      expect(env.rewards[0]).toBeCloseTo(1 / 120 + 0.5 * plain.rewards[0], 6);
      expect(env.rewardComponents.reduce((sum, value) => sum + value)).toBeCloseTo(env.rewards[0], 6);
    }
  });

  test("gives a sweep a score, which is the share of ticks lived where a condition has none", async () => {
    const conditions = { plain: {}, fed: { goal: { meals: 3 } } };
    const [plain, fed] = (await sweep({ seeds: "0..49", policy: "random", conditions })).conditions;
    expect(plain.metrics.score.mean).toBeCloseTo(plain.metrics.ticks.mean / 120, 12);
    expect(fed.metrics.score.mean).toBeCloseTo(fed.mean_return, 12);
    expect((await sweep({ seeds: "0..3" })).conditions[0].metrics).not.toHaveProperty("score");
  });
});

test("withheld signals are blank for every policy, just as under a lesion", async () => {
  const plan = { seeds: "0..99", policy: "wary_forager", noise: "low" };
  const [withheld, lesioned, intact] = await Promise.all(
    [{ withhold: ["smell"] }, { lesion: "smell" }, {}].map((change) => sweep({ ...plan, ...change }, { threads: 1 })),
  );
  expect(withheld.digest).toBe(lesioned.digest);
  expect(withheld.digest).not.toBe(intact.digest);
  const env = await open({ envs: 8, world: { max_ticks: 2 }, lesion: "interoception", autoreset: "same_step" });
  env.reset();
  for (const action of [UP, UP]) env.step(Array(8).fill(action));
  const hunger = registry.signals.indexOf("hunger");
  expect([env.observations[hunger], env.finalObservations[hunger], env.state(0).hunger > 0]).toEqual([0, 0, true]);
});

test.each([
  [{ goal: {} }, /goal.meals: expected at least 1/],
  [{ goal: { meals: 1, home: 0.5, time: 0.5 } }, /goal.home: expected 0 beside time/],
  [{ harmless_kind: true }, /harmless_kind: expected predators of two names/],
  [{ predators: [], bite_damage: 1 }, /bite_damage: would change nothing/],
  [{ withhold: ["smel"] }, /withhold\[0\].*"smell"/],
  [{ plume: { wnd: 1 } }, /plume.wnd: unknown key.*"wind"/],
  [{ level: 2 }, /level: expected a task beside it/],
  [{ task: "scan", level: 4 }, /level: expected a whole number from 1 to 3/],
  [{ task: "scan", level: 2, map: { clutter: 0.2 } }, /level: would change nothing/],
  [{ split: "test" }, /split: would change nothing/],
  [{ map: { pool: 0, dead_end: 3 } }, /map.width: expected at least 15/],
  [{ map: { pool: 0, food_steps: 100 } }, /no usable map/],
  [{ extensions: { retina: { size: 8 } } }, /size: expected one of 3, 5, 7, 9, 11/],
])("%j is refused", (world, message) => expect(VectorEnv.create({ world })).rejects.toThrow(message));

test("a mechanic that is switched off leaves no trace in the world", async () => {
  const off = { goal: false, plume: false, bite_damage: 0, harmless_kind: false, guard_ticks: 0, withhold: [] };
  expect((await open({ world: off })).worlds).toEqual((await open({})).worlds);
});
