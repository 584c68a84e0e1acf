import { spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import * as fc from "fast-check";
import { merge, registry, replay, scenarios, sweep, train, VectorEnv, verify } from "salticid";
import { describe, expect, test } from "vitest";
import { PREDATOR_PRESETS } from "../dist/config/presets.js";
import { Arena } from "../dist/engine/arena.js";
import { Control, World } from "../dist/engine/generated/layout.js";
import { loadKernel } from "../dist/engine/node/load.js";
import { resolveOptions } from "../dist/engine/options.js";
import { PRESSURES } from "../dist/registry/extensions.js";
import { feelingsOf, inWords } from "../dist/rollout/felt.js";
import { seal, unseal } from "../dist/store/container.js";
import { actionsAt, anyWorld, check, cli, open, play, STAY, scratch, signal } from "./support";

const ALL = { aversion: {}, control: {}, a5: {} };
const INNER = registry.extensions.signals;
const EVERYTHING = INNER.map(({ name }) => name);
const BITTEN = [{ identity: "visual_hunter", mode: "strike", value: 0.35 }];
const near = (values) => values.map((value) => expect.closeTo(value, 3.7));
const moves = (env, tick) => actionsAt(env, tick).map((action) => action % 4);

describe("aversion", () => {
  test("an initial fear of a kind that the world lacks spreads, fades and is restored as that kind's own would", async () => {
    const worldWith = (identity, generalise) => ({
      predators: ["olfactory_hunter"],
      extensions: { aversion: { generalise, alpha: 0, initial: [{ identity, mode: "strike", value: 0.8 }] } },
    });
    const [own, spread, off] = await Promise.all(
      [worldWith("olfactory_hunter", false), worldWith("visual_hunter", true), worldWith("visual_hunter", false)].map(
        async (world) => {
          const env = await open({ envs: 16, world, observe: ["predator_aversion"] });
          env.reset({ seed: 1 });
          const before = play(env, 0, 20);
          const restored = await VectorEnv.restore(env.snapshot());
          return before + play(restored, 20, 40);
        },
      ),
    );
    expect([spread === own, off === own]).toEqual([true, false]);
  });

  test.each([
    [true, "Red wasp", 0.6],
    [true, "red:mantis", 0.3],
    [true, "wasps", 0],
    [false, "Red wasp", 0],
  ])(
    "with generalise %s, the fears of red_hunter and blue-wasp give %s an aversion of %d",
    async (generalise, name, expected) => {
      const initial = [
        { identity: "red_hunter", mode: "strike", value: 0.3 },
        { identity: "blue-wasp", mode: "collision", value: 0.6 },
      ];
      const predators = [name, "red_hunter", "blue-wasp"].map((own) => ({ ...PREDATOR_PRESETS.lizard, name: own }));
      const env = await open({
        envs: 64,
        world: { predators, extensions: { aversion: { generalise, initial, tau: 1e12, alpha: 0, events: 1e5 } } },
      });
      env.reset({ seed: 1 });
      for (let tick = 0; tick < 30; tick++) env.step(moves(env, tick));
      const lifts = env.takeEvents().events.filter(({ type }) => type === "aversion_lift");
      const felt = (identity) =>
        [...new Set(lifts.flatMap((lift) => (lift.identity === identity ? lift.aversion.toFixed(4) : [])))].map(Number);
      // A fear spreads one step, and not on through a name between.
      expect([felt(name), felt("red_hunter")]).toEqual([expected > 0 ? [expected] : [], [0.3]]);
      expect(env.state(0).aversions.map(({ identity }) => identity)).toEqual(["red_hunter", "blue-wasp"]);
    },
  );

  test("each bite makes one write, in its own slot, of its own size", async () => {
    const extensions = { aversion: { events: 4096 } };
    const world = { predators: ["visual_hunter", "olfactory_hunter"], max_ticks: 1000, extensions };
    const env = await open({ envs: 128, threads: 2, world });
    env.reset({ seed: 1 });
    const modes = new Set();
    let before = Array.from({ length: env.envs }, (_, slot) => env.state(slot));
    for (let tick = 0; tick < 60; tick++) {
      env.step(moves(env, tick));
      const writes = env.takeEvents().events.filter(({ type }) => type === "aversion_write");
      const after = before.map((_, slot) => env.state(slot));
      expect(writes.map(({ slot }) => slot)).toEqual([...after.keys()].filter((i) => after[i].bites > before[i].bites));
      for (const { slot, identity, mode, intensity, value } of writes) {
        const old = before[slot].aversions.find((entry) => entry.identity === identity && entry.mode === mode);
        expect(value).toBeCloseTo(Math.min(1, (old?.value ?? 0) * 0.995 + 0.35 * intensity), 5);
        expect(after[slot].predators.find(({ name }) => name === identity).cell).toEqual(
          mode === "strike" ? after[slot].cell : expect.anything(),
        );
        modes.add(mode);
      }
      for (const { bites, aversions } of after) expect(aversions.length > 0).toBe(bites > 0);
      before = after;
    }
    expect(modes).toEqual(new Set(["collision", "strike"]));
  });

  test.each([
    ["visual_hunter", true],
    ["lizard", false],
    ["olfactory_hunter", false],
  ])("a visual hunter's bite lifts %s: %s", async (predator, lifted) => {
    const initial = [...BITTEN, { ...BITTEN[0], mode: "collision", value: 0.7 }];
    const aversion = { initial, gate: 1, tau: 1e12, events: 3 };
    const env = await open({ envs: 32, world: { predators: [predator], extensions: { aversion } } });
    env.reset({ seed: 2 });
    const seen = new Set();
    for (let tick = 0; tick < 50; tick++) {
      env.step(moves(env, tick));
      for (let slot = 0; slot < env.envs; slot++) {
        const [salience, inherent, learned] = env.extensions.aversion.subarray(3 * slot);
        expect(salience).toBeCloseTo(inherent + (1 - inherent) * learned, 5);
        if (signal(env, "predator_visible", slot)) expect(learned).toBeCloseTo(lifted ? 0.7 : 0);
        seen.add(learned);
      }
    }
    const { events, dropped } = env.takeEvents();
    expect([seen.size, events.length, dropped > 0]).toEqual(lifted ? [2, 3, true] : [1, 0, false]);
  });

  test("it fades with time across the episodes of a life, and a new life starts afresh", async () => {
    const world = { predators: ["visual_hunter"], extensions: { aversion: { initial: BITTEN }, lifetime: 0 } };
    const env = await open({ world, autoreset: "same_step" });
    env.reset({ seed: 0 });
    const values = Array.from({ length: 1200 }, () => {
      env.step([STAY]);
      return env.state(0).aversions[0]?.value ?? 0;
    });
    expect(values[199]).toBeCloseTo(0.1284, 4);
    expect([values.findIndex((value) => value < 0.05) + 1, values.indexOf(0) + 1]).toEqual([389, 1169]);
    env.reset({ seed: 0 });
    expect(env.state(0).aversions).toEqual(BITTEN);
  });

  test("a wary forager is bitten less than its naive twin, which is the plain forager", async () => {
    const world = { predators: ["visual_hunter"], extensions: { lifetime: 0, aversion: { tau: 2000 } } };
    const naive = { policy: "wary_forager", "extensions.aversion.alpha": 0 };
    const conditions = { control: {}, naive, wary: { policy: "wary_forager" } };
    const [, same, wary] = (await sweep({ world, conditions, seeds: "0..299", episodes: 20 })).conditions;
    expect(same.effects.return).toMatchObject({ mean: 0, sd: 0 });
    expect(wary.effects.bites.high).toBeLessThan(0);
  });
});

describe("control signals", () => {
  function writer(control) {
    const arena = new Arena(loadKernel("full"), resolveOptions({ world: { extensions: { control } } }));
    const { heap, kernel } = arena;
    const record = kernel.controlOf(arena.addressOf(0));
    const [pressures, baselines] = [Control.pressures, Control.baselines].map(({ offset }) =>
      heap.array(Float32Array, 7, record + offset),
    );
    const write = (given, sums) => {
      pressures.set(given);
      const padded = Float32Array.from({ length: 8 }, (_, at) => sums[at] ?? 0);
      kernel.writeSums(record, heap.read(arena.worlds[0].address, World.inner), heap.store(padded));
      return given.map((value, at) => pressures[at] - value);
    };
    const levels = () => [Control.rewardLevel, Control.activationLevel].map((field) => heap.read(record, field));
    return {
      write,
      levels,
      pressures,
      baselines,
      kernel,
      setpoints: arena.options.worlds[0].extensions.control.setpoints,
    };
  }
  const UNDECAYING = { decays: Object.fromEntries(PRESSURES.map((name) => [name, 0])) };

  test("the budget pays for recovery first", () => {
    const { write } = writer(UNDECAYING);
    expect(write([0.2, 0, 0.6], [0.4, 0.5, -0.2])).toEqual(near([0.0889, 0.1111, -0.2]));
    expect(write([0.2, 0, 0.9, 0.9], [0.1, 0, -0.4, -0.4])).toEqual(near([0.06, 0, -0.24, -0.24]));
  });

  test("levels, habituation and drift have their reference values", () => {
    const { write, levels, kernel, pressures, baselines, setpoints } = writer(UNDECAYING);
    for (let step = 0; step < 120; step++) write([0.8], []);
    const feelings = feelingsOf({ pressures, baselines }, setpoints);
    expect([baselines[0], feelings[0].felt, inWords(feelings)]).toEqual([
      ...near([0.5605, 0.4357]),
      "Something is near.",
    ]);
    write([0.8, 0.4, 0.5, 0.2, 0.1, 0.1, 0], []);
    expect(levels()).toEqual(near([-0.4381, 0.7321]));
    expect([1, 2, 5].map((meals) => kernel.habituation(meals))).toEqual(near([0.68, 0.4624, 0.18]));
  });

  test("forty steps of one of BIONG's recorded episodes give the reference signals", async () => {
    const env = await open({ world: { extensions: { control: {}, a5: {} } }, observe: EVERYTHING.slice(3) });
    env.reset({ seed: 0, episodes: [3585571086] });
    for (const action of "0000800331413112445444011100710102033331") env.step([Number(action)]);
    const row = [...env.observations];
    expect(row.slice(0, 9)).toEqual(near([0.506, 0.3093, 0.607, 0.3732, 0.1768, 0.2038, 0.2779, -0.3271, 0.4901]));
    expect(row.slice(13, 20)).toEqual(near([0.8727, 1, 0.1313, 0, 1, 0, 0]));
    expect(row.slice(20)).toEqual(
      near([0.5855, 0.0496, 0.1319, 0.512, 0.65, 0.3431, 0.9613, 0.4282, 0.6948, 0.658, -0.3636, 0, 0.1333]),
    );
    const candidates = registry.extensions.interfaces.slice(2).flatMap(({ signals }) => signals);
    expect(env.extensions.a5[candidates.indexOf("arousal_level")]).toBe(signal(env, "arousal_level"));
    expect(env.extensions.a5[candidates.lastIndexOf("fatigue")]).toBeGreaterThan(0);
  });

  test("a replay tells what is felt, without a number or a label, and ends with its diagnoses", async () => {
    const texts = new Set();
    for await (const { felt } of replay({ policy: "driven" }, { seed: 3 })) texts.add(felt);
    expect(texts.size).toBeGreaterThan(3);
    for (const text of texts) expect(text).not.toMatch(new RegExp(`\\d|${EVERYTHING.join("|")}`));
    const { stdout } = cli(
      "replay",
      "--policy=stay",
      "--seed=1",
      "--set=extensions.control=true",
      "--set=start={hunger: 0.1}",
    );
    expect(stdout).toMatch(/Diagnoses:\n.*flat reward, ticks \d+ to \d+: first check/s);
  });

  test("the driven policy depends on its drives", async () => {
    const conditions = { control: {}, aimless: { lesion: ["drive_flee", "drive_forage", "drive_rest"] } };
    const [driven, aimless] = (await sweep({ policy: "driven", seeds: "0..299", conditions })).conditions;
    expect(driven.survival_rate).toBeGreaterThan(aimless.survival_rate + 0.5);
  });
});

describe("with everything on", () => {
  test("the base is unchanged, signals keep their ranges, and a snapshot carries on exactly", () =>
    check(
      fc.property(anyWorld, fc.nat(40), fc.nat(3), async (world, pause, lifetime) => {
        const options = { envs: 4, autoreset: pause % 2 ? "same_step" : "next_step" };
        const plain = await open({ ...options, world });
        const extensions = { ...ALL, lifetime, aversion: { initial: BITTEN } };
        const env = await open({ ...options, world: [{ ...world, extensions }, world] });
        for (const each of [plain, env]) each.reset({ seed: pause });
        expect(play(env, 0, pause)).toBe(play(plain, 0, pause));
        const twin = await VectorEnv.restore(env.snapshot());
        for (let tick = pause; tick < pause + 40; tick++) {
          expect(twin.extensions).toEqual(env.extensions);
          expect(Object.values(env.extensions).every((rows) => rows.every((value) => Math.abs(value) <= 1))).toBe(true);
          for (const each of [env, twin]) play(each, tick, tick + 1);
        }
        expect(env.extensions.control.subarray(20, 40)).toEqual(new Float32Array(20));
      }),
    ));

  test("a snapshot without them takes them on newborn, and one of another version is refused", async () => {
    const sample = readFileSync("test/samples/snapshot-v1.bin");
    const [plain, grown] = [await VectorEnv.restore(sample), await VectorEnv.restore(sample, { extensions: ALL })];
    expect(grown.extensions.control[PRESSURES.indexOf("appetite")]).toBe(signal(plain, "hunger"));
    expect(play(grown, 17, 90)).toBe(play(plain, 17, 90));
    const format = { kind: "snapshot", version: 2 };
    const body = unseal(format, grown.snapshot());
    body.extension_interfaces.control = "2 abc";
    await expect(VectorEnv.restore(seal(format, body))).rejects.toThrow(/version and fingerprint of control/);
  });

  test("a life is never split, by threads, shards, verify or replay", async () => {
    const extensions = { lifetime: 7, aversion: { initial: BITTEN } };
    // A seed has more episodes than the 2,500 that would otherwise make a chunk.
    const plan = { policy: "wary_forager", seeds: "0..2", episodes: 3000, predators: ["visual_hunter"], extensions };
    const [first, second, out] = [scratch(), scratch(), scratch()];
    const whole = await sweep(plan, { threads: 2 });
    await sweep(plan, { shard: "1/2", out: first, threads: 1 });
    await sweep(plan, { shard: "2/2", out: second });
    expect((await merge([first, second], { out })).digest).toBe(whole.digest);
    expect(await verify(out)).toMatchObject({ ok: true });
    await expect(sweep(plan, { shard: "1/4" })).rejects.toThrow(/at most 3 shards, one for each seed/);
    for (const { seed, episode, return: expected } of [whole.conditions[0].best, whole.conditions[0].worst]) {
      let last = null;
      for await (last of replay(out, { seed, episode }));
      expect([last.return, last.state.episodes_lived]).toEqual([expected, (episode % 7) + 1]);
    }
    expect((await sweep({ ...plan, extensions: { ...extensions, lifetime: 1 } })).digest).not.toBe(whole.digest);
  });

  test("a brain takes a candidate as its sixth proposer, with the gates of its valence", async () => {
    const out = scratch();
    const recipe = {
      variant: "with_arousal_center",
      brain: { arbitration: "fixed" },
      steps: 1,
      validation_episodes: 1,
    };
    await train(recipe, { out });
    const followed = new Set();
    let before = null;
    for await (const frame of replay({ policy: out, start: { fatigue: 0.3 }, reflexes: 1 }, { seed: 1 })) {
      const leader = before?.signals.arousal_level > 0.5 ? "visual_cortex" : "sleep_center";
      if (before) expect(frame.brain.proposers.arousal_center.gate).toBe(frame.brain.proposers[leader].gate);
      if (before) followed.add(leader);
      before = frame;
    }
    expect(followed.size).toBe(2);
    const { baselines } = await scenarios({ policy: out, scenarios: ["candidates"], episodes: 4 });
    expect(baselines.stay.scenarios.map(({ success }) => success)).toEqual([0, 0, 0]);
  });

  test("the conditioning example runs", () => {
    const { stdout } = spawnSync(process.execPath, ["examples/conditioning.js", join(scratch(), "plot.svg")]);
    expect(JSON.parse(stdout).map(({ y }) => y > 0.1 || y)).toEqual([true, 0, 0]);
  });
});

test("a stored snapshot keeps a fear that has spread from an absent kind", async () => {
  const aversion = { generalise: true, initial: [{ identity: "olfactory_hunter", mode: "strike", value: 0.8 }] };
  const fresh = await open({ envs: 2, world: { predators: ["visual_hunter"], extensions: { aversion } } });
  fresh.reset({ seed: 1 });
  for (let step = 0; step < 5; step++) fresh.step([0, 1]);
  const stored = await VectorEnv.restore(readFileSync("test/samples/snapshot-spread-v2.bin"));
  expect(play(stored, 0, 200)).toEqual(play(fresh, 0, 200));
});
