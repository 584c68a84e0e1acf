import { registry, VectorEnv } from "salticid";
import { describe, expect, test } from "vitest";
import { actionFor, actionsAt, NOISY, open, play, STAY } from "./support";

const rowOf = (env, slot, rows = env.observations) => [
  ...rows.subarray(slot * env.signals.length, (slot + 1) * env.signals.length),
];
const episodesOf = (env) =>
  Array.from({ length: env.envs }, (_, slot) => `${env.state(slot).seed}:${env.state(slot).episode}`);

describe("determinism", () => {
  test.each([{}, NOISY])("threads change nothing (%#)", async (world) => {
    const hashes = [];
    for (const threads of [1, 2, 5]) {
      const env = await open({ envs: 1000, threads, world, autoreset: "same_step" });
      expect(env.threads).toBe(threads);
      env.reset({ seed: 9 });
      hashes.push(play(env, 0, 150));
    }
    expect(new Set(hashes).size).toBe(1);
  });

  test("an episode is the same in any slot of any batch, mixed or not", async () => {
    const [single, batch] = [
      await open({ world: NOISY }),
      await open({ envs: 300, threads: 2, world: [{ map: "two_shelters" }, NOISY] }),
    ];
    single.reset({ seed: 4, episodes: [277] });
    batch.reset({ seed: 4 });
    for (let tick = 0; tick < 20; tick++) {
      single.step([actionFor(277, tick)]);
      batch.step(actionsAt(batch, tick));
      expect(rowOf(batch, 277)).toEqual(rowOf(single, 0));
    }
  });

  test("seeds, slots and successive episodes all differ", async () => {
    const env = await open({ envs: 50 });
    const rows = new Set();
    for (const options of [{ seed: 0 }, {}, { seed: 1 }, { seed: 2 ** 32 - 1 }]) {
      env.reset(options);
      for (let slot = 0; slot < 50; slot++) rows.add(String(rowOf(env, slot)));
    }
    expect(rows.size).toBe(200);
  });
});

describe("resets", () => {
  test("number episodes as documented", async () => {
    const env = await open({ envs: 3 });
    const numbered = (options) => env.reset(options) ?? episodesOf(env).join(" ");
    expect(numbered()).toBe("0:0 0:1 0:2");
    expect(numbered()).toBe("0:3 0:4 0:5");
    expect(numbered({ seed: 7, episodes: [10, 0, 2 ** 32 - 1] })).toBe("7:10 7:0 7:4294967295");
    expect(numbered()).toBe("7:13 7:3 7:2");
    expect(numbered({ seeds: [4, 5, 6], mask: [true, false, true] })).toBe("4:0 7:3 6:0");
    expect(numbered({ mask: Uint8Array.of(1, 1, 0) })).toBe("4:1 7:6 6:0");
  });

  test("next_step returns the last row, then spends a step on the reset", async () => {
    const env = await open({ world: { max_ticks: 2 } });
    env.reset({ seed: 1 });
    const rewards = [0, 1].map(() => env.step([STAY]) ?? env.rewards[0]);
    expect([env.truncated[0], env.terminated[0], env.episodeLengths[0]]).toEqual([1, 0, 2]);
    expect(env.episodeReturns[0]).toBeCloseTo(rewards[0] + rewards[1], 6);
    env.step([0]);
    expect([env.truncated[0], env.rewards[0], env.state(0).tick, env.state(0).episode]).toEqual([0, 0, 0, 1]);
  });

  test("same_step returns the next first row, and keeps the last one", async () => {
    const [same, next] = await Promise.all(
      ["same_step", "next_step"].map((autoreset) =>
        open({ autoreset, world: { max_ticks: 2 }, observe: ["hunger_center"] }),
      ),
    );
    for (const env of [same, next]) env.reset({ seed: 1 }) ?? play(env, 0, 2);
    expect(rowOf(same, 0, same.finalObservations)).toEqual(rowOf(next, 0));
    next.step([0]);
    expect([same.truncated[0], rowOf(same, 0)]).toEqual([1, rowOf(next, 0)]);
  });

  test("disabled refuses to step a finished slot until it is reset", async () => {
    const env = await open({ envs: 2, autoreset: "disabled", world: [{ max_ticks: 5 }, { max_ticks: 1 }] });
    env.reset();
    env.step([4, 4]);
    expect(() => env.step([4, 4])).toThrow(/slot 1 has finished/);
    env.reset({ mask: env.truncated });
    env.step([4, 4]);
    expect([env.state(0).tick, env.state(1).tick]).toEqual([2, 1]);
  });

  test("dying on the last tick is termination", async () => {
    const probe = await open({ world: { reward: { base_hunger_cost: 0.5 } } });
    probe.reset();
    while (!probe.terminated[0]) probe.step([STAY]);
    const env = await open({ world: { reward: { base_hunger_cost: 0.5 }, max_ticks: probe.episodeLengths[0] } });
    env.reset();
    for (let tick = 0; tick < probe.episodeLengths[0]; tick++) env.step([STAY]);
    expect([env.terminated[0], env.truncated[0], env.state(0).outcome]).toEqual([1, 0, "starvation"]);
  });
});

test("observe gives just the chosen columns", async () => {
  const observe = ["alert_v1", "hunger"];
  const [part, whole] = [await open({ envs: 4, observe }), await open({ envs: 4 })];
  for (const env of [part, whole]) env.reset({ seed: 2 }) ?? play(env, 0, 30);
  expect(part.signals).toEqual(["predator_visible", "predator_dx", "predator_dy", "hunger"]);
  expect(rowOf(part, 3)).toEqual(registry.columnsOf(observe).map((column) => rowOf(whole, 3)[column]));
});

test("inspecting changes nothing, and the drawing shows the state", async () => {
  const [watched, left] = [await open({ envs: 2, world: NOISY }), await open({ envs: 2, world: NOISY })];
  for (const env of [watched, left]) env.reset({ seed: 2 });
  for (let tick = 0; tick < 60; tick++) {
    for (const method of ["state", "render", "fields", "perception", "snapshot"]) watched[method](1);
    expect(play(watched, tick, tick + 1)).toBe(play(left, tick, tick + 1));
  }
  const { food, cell } = watched.state(1);
  const rows = watched.render(1).split("\n").slice(2);
  expect(rows[cell[1]][2 * cell[0]]).toMatch(/[<>^v]/);
  expect(watched.fields(1).food_smell[food[0][1]][food[0][0]]).toBe(1);
});

describe("bad calls", () => {
  test.each([
    ["step", [0, 9], /actions\[1\]: expected a whole number from 0 to 8, got 9/],
    ["step", Int8Array.of(0, -1), /got -1/],
    ["step", Int32Array.of(256, 0), /got 256/],
    ["step", BigInt64Array.of(0n, 9n), /got 9/],
    ["step", [1.5, 0], /got 1.5/],
    ["step", [0, Number.NaN], /got NaN/],
    ["step", [0, "3"], /got "3"/],
    ["step", [0], /expected a list of 2, one for each environment, got a list of 1/],
    ["step", undefined, /got nothing/],
    ["reset", { seed: -1 }, /seed: expected a whole number from 0 to 4294967295, got -1/],
    ["reset", { sead: 1 }, /sead: unknown key; did you mean "seed"/],
    ["reset", { seed: 1, seeds: [1, 2] }, /got both/],
    ["reset", { seed: 1, episodes: [1, 2 ** 32] }, /episodes\[1\]/],
    ["reset", { seed: 1, mask: [1, 2] }, /mask\[1\]/],
    ["render", 2, /slot: expected a whole number from 0 to 1, got 2/],
  ])("%s(%o) is refused and changes nothing", async (method, argument, message) => {
    const env = await open({ envs: 2 });
    env.reset({ seed: 1 });
    const before = env.snapshot();
    expect(() => env[method](argument)).toThrow(message);
    expect(env.snapshot()).toEqual(before);
  });

  test("calls out of order are refused", async () => {
    const env = await open({ envs: 2 });
    expect(() => env.step([0, 0])).toThrow(
      expect.objectContaining({ code: "BAD_CALL_ORDER", message: "cannot call step() before reset()" }),
    );
    expect(() => env.reset({ mask: [1, 0] })).toThrow(/first reset must cover every slot/);
    env.reset();
    await env.close();
    expect(() => env.step([0, 0])).toThrow("cannot call step(): the batch is closed");
  });

  test.each([
    [{ envs: 0 }, /envs: expected a whole number/],
    [{ thread: 2 }, /did you mean "threads"/],
    [{ reward_components: true }, /did you mean "rewardComponents"/],
    [{ autoreset: "samestep" }, /did you mean "same_step"/],
    [{ observe: ["hunger", "alert_centre"] }, /observe\[1\].*did you mean "alert_center"/],
    [{ envs: 2, world: [{}, { noise: 3 }] }, /world\[1\].noise: expected one of/],
    [{ envs: 2 ** 24 }, /one kernel holds 4/],
  ])("create(%o) is refused", (options, message) => expect(VectorEnv.create(options)).rejects.toThrow(message));
});
