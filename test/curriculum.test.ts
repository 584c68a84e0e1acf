// What a trainer changes or reads as it goes: a live batch's worlds, settings drawn for each episode, the true state.

import { readFileSync } from "node:fs";
import * as fc from "fast-check";
import { sweep, VectorEnv, verify } from "salticid";
import { describe, expect, test } from "vitest";
import { actionsAt, anyWorld, check, open, play, STAY, scratch } from "./support";

const rowOf = (env, slot) =>
  env.observations.subarray(slot * env.signals.length, (slot + 1) * env.signals.length).join();
const slotsOf = (env) => Array.from({ length: env.envs }, (_, slot) => slot);
const anyOther = fc.oneof(
  anyWorld,
  fc.constantFrom({ task: "evade", map: { pool: "0..3" } }, { plume: {}, food_count: 60 }),
);

describe("setWorld", () => {
  test("lets each episode end in its own world, and plays the next as a batch of the new world would", () =>
    check(
      fc.property(anyWorld, anyOther, async (first, second) => {
        const options = { envs: 3, autoreset: "same_step" };
        const [env, old] = [await open({ ...options, world: first }), await open({ ...options, world: first })];
        const fresh = await open({ ...options, world: second });
        for (const each of [env, old, fresh]) each.reset({ seed: 5 });
        for (const each of [env, old]) play(each, 0, 7);
        await env.setWorld(second);
        const references = [old, old, old];
        for (let tick = 7; tick < 80; tick++) {
          for (const each of [env, old, fresh]) each.step(actionsAt(env, tick));
          for (const slot of slotsOf(env)) {
            expect(env.rewards[slot]).toBe(references[slot].rewards[slot]);
            if (references[slot] === old && env.terminated[slot] + env.truncated[slot] > 0) {
              const episodes = slotsOf(env).map(() => env.state(slot).episode);
              fresh.reset({ seed: 5, episodes, mask: slotsOf(env).map((own) => own === slot) });
              references[slot] = fresh;
            }
            expect(rowOf(env, slot)).toBe(rowOf(references[slot], slot));
          }
        }
        expect(references).toEqual([fresh, fresh, fresh]);
      }),
      20,
    ));

  test("is the same on any threads, and a snapshot taken part-way carries on", async () => {
    const make = (threads) =>
      open({ envs: 256, threads, autoreset: "same_step", world: { extensions: { aversion: {} } } });
    const [alone, shared] = [await make(1), await make(2)];
    for (const env of [alone, shared]) {
      env.reset();
      play(env, 0, 30);
      await env.setWorld([
        { noise: "high", predators: ["lizard", "lizard"] },
        { task: "scan", map: { pool: "0..3" } },
      ]);
      play(env, 30, 40);
    }
    expect(new Set(slotsOf(alone).map((slot) => alone.state(slot).predators.length))).toEqual(new Set([0, 1, 2]));
    const twin = await VectorEnv.restore(alone.snapshot());
    expect(new Set([alone, shared, twin].map((env) => play(env, 40, 200))).size).toBe(1);
    expect(shared.threads).toBe(2);
  });

  test("keeps the batch's lesion, and a refused world changes nothing", async () => {
    const [env, twin] = [await open({ lesion: "interoception" }), await open({ lesion: "interoception" })];
    for (const each of [env, twin]) each.reset();
    await expect(env.setWorld({ extensions: { a5: {} } })).rejects.toThrow(/a5: expected only extensions that/);
    await expect(env.setWorld({ map: { terrain: ["SE", ".."] }, food_count: 1 })).rejects.toThrow(/expected/);
    expect(play(env, 0, 150)).toBe(play(twin, 0, 150));
    await env.setWorld({ food_count: 9 });
    env.reset();
    expect([env.state(0).food.length, env.observations[env.signals.indexOf("hunger")]]).toEqual([9, 0]);
  });

  test("a snapshot of format 2 opens", async () => {
    const env = await VectorEnv.restore(readFileSync("test/samples/snapshot-v2.bin"));
    expect(play(env, 12, 60)).toMatchInlineSnapshot(`"a99501578e7435e9"`);
  });
});

describe("randomise", () => {
  const drawsOf = async (world, read) => {
    const env = await open({ envs: 1200, world });
    env.reset();
    env.step(Array(1200).fill(STAY));
    return slotsOf(env).map((slot) => read(env.state(slot)));
  };

  test("draws every combination about equally often", async () => {
    const randomise = { food_count: "2..4", predators: [[], ["lizard", "lizard"]] };
    const draws = await drawsOf(
      { randomise, map: { pool: "0..4" } },
      ({ food, predators }) => `${food.length} ${predators.length}`,
    );
    const counts = Object.values(Object.groupBy(draws, String)).map(({ length }) => length / 1200);
    expect(counts).toEqual(Array(6).fill(expect.closeTo(1 / 6, 1)));
  });

  test("spreads a range of fractions evenly", async () => {
    const start = { hunger: 0, fatigue: 0, sleep_debt: 0 };
    const world = { start, reward: { idle_hunger_cost: 0 }, randomise: { "reward.base_hunger_cost": "0.1..0.3" } };
    const sorted = (await drawsOf(world, ({ hunger }) => hunger)).sort((a, b) => a - b);
    expect([0, 300, 600, 1199].map((at) => sorted[at])).toEqual(
      [0.1, 0.15, 0.2, 0.3].map((value) => expect.closeTo(value, 1.7)),
    );
    expect(new Set(sorted).size).toBeGreaterThan(400);
  });

  test("an episode is that of the world that it drew, in a batch with a lesion and in a bundle", async () => {
    const world = { randomise: { noise: ["none", "high"], vision_range: [2, 9] } };
    const options = { envs: 40, autoreset: "disabled", lesion: "smell" };
    const env = await open({ ...options, world });
    const plain = await Promise.all(
      ["none", "high"].flatMap((noise) =>
        [2, 9].map((vision_range) => open({ ...options, world: { noise, vision_range } })),
      ),
    );
    for (const each of [env, ...plain]) {
      each.reset();
      for (const action of [0, 0, 0, 2, 2, 2]) each.step(Array(40).fill(action));
    }
    expect(
      new Set(slotsOf(env).map((slot) => plain.findIndex((other) => rowOf(other, slot) === rowOf(env, slot)))),
    ).toEqual(new Set([0, 1, 2, 3]));
    const out = scratch();
    await sweep({ ...world, seeds: "0..99" }, { out, threads: 1 });
    expect(await verify(out)).toMatchObject({ ok: true });
  });

  test("what is learned lasts a life, whatever its episodes draw", async () => {
    const extensions = {
      lifetime: 9,
      aversion: { tau: 1e12, initial: [{ identity: "lizard", mode: "strike", value: 0.5 }] },
    };
    const randomise = { "perception.perceptual_delay_ticks": "0..6", noise: ["none", "high"] };
    const env = await open({ envs: 20, autoreset: "same_step", world: { extensions, randomise, max_ticks: 2 } });
    env.reset();
    for (let tick = 0; tick < 11; tick++) env.step(Array(20).fill(STAY));
    const twin = await VectorEnv.restore(env.snapshot());
    for (const slot of slotsOf(env))
      expect(twin.state(slot).aversions).toMatchObject([{ value: expect.closeTo(0.5, 6) }]);
    expect(play(twin, 0, 30)).toBe(play(env, 0, 30));
  });

  test.each([
    [{ extensions: { lifetime: 2 }, randomise: { predators: [[], ["lizard"]] } }, /the same predators through a life/],
    [{ randomise: { food_cont: [1, 2] } }, /randomise.food_cont: unknown key.*food_count/],
    [{ randomise: { food_count: "0..2" } }, /randomise.food_count: expected a whole number from 1/],
    [{ randomise: { food_count: 3 } }, /expected a list, or a rising range/],
    [{ randomise: { max_ticks: [1, 2] } }, /expected a key other than/],
    [{ food_count: 2, randomise: { food_count: [1, 2] } }, /food_count: would change nothing/],
  ])("%j is refused", (world, message) => expect(VectorEnv.create({ world })).rejects.toThrow(message));
});

test("the true state's arrays agree with each slot's own, in worlds of any size", async () => {
  const env = await open({
    envs: 9,
    world: [{}, { task: "wary", map: { pool: "0..3" } }, { predators: [], food_count: 7 }],
  });
  env.reset();
  play(env, 0, 25);
  const truth = env.trueState();
  expect(Object.values(truth).map(({ shape }) => shape.slice(0, -1))).toEqual([[9], [9, 7], [9, 2]]);
  const rowsOf = (part, slot) => {
    const { columns, values } = truth[part];
    const each = values.length / 9 / columns.length;
    return Array.from({ length: each }, (_, row) =>
      Object.fromEntries(columns.map((name, at) => [name, values[(slot * each + row) * columns.length + at]])),
    ).filter(({ present }) => present !== 0);
  };
  for (const slot of slotsOf(env)) {
    const { cell, hunger, meals, score, food, predators, harmless } = env.state(slot);
    expect(rowsOf("spider", slot)).toMatchObject([
      { x: cell[0], y: cell[1], hunger: Math.fround(hunger), meals, score: Math.fround(score) },
    ]);
    expect(rowsOf("food", slot).map(({ x, y }) => [x, y])).toEqual(food);
    expect(rowsOf("predators", slot)).toMatchObject(
      predators.map(({ cell: [x, y], name }) => ({ x, y, harmless: +(name === harmless) })),
    );
  }
});
