import { readFileSync } from "node:fs";
import { join } from "node:path";
import * as fc from "fast-check";
import { parquetReadObjects } from "hyparquet";
import { registry, replay, scenarios, sweep, VectorEnv, verify } from "salticid";
import { describe, expect, test } from "vitest";
import { anyWorld, check, cli, fileWith, NOISY, open, STAY, scratch } from "./support";

const ONE = { threads: 1 };
const GRU = "test/samples/brain-v2.safetensors";
const NEVER = "steps < 0";

/** A digest covers the condition's name, so each is given the same. */
const digestOf = async (plan) => (await sweep({ seeds: "0..59", ...plan, conditions: { only: null } }, ONE)).digest;
const framesOf = (plan, seed = 0) => Array.fromAsync(replay(plan, { seed }));
const marked = (frames) =>
  frames.flatMap(({ events }, at) => (events.some(({ type }) => type === "intervention") ? at : []));

test("one that never fires changes no bit", () =>
  check(
    fc.asyncProperty(anyWorld, fc.constantFrom("forager", "trained", "driven"), async (world, policy) => {
      const own = { trained: { silence: "sleep_center" }, driven: { nudge: { threat: 1 } } }[policy];
      const interventions = [{ when: NEVER, lesion: "vision", force: "STAY", set: { hunger: 1 }, ...own }];
      expect(await digestOf({ world, policy, interventions })).toBe(await digestOf({ world, policy }));
    }),
    10,
  ));

test.each(["forager", "trained", "driven"])("a lesion that always fires is the plain one, under %s", async (policy) => {
  const plan = { ...NOISY, policy };
  const always = await digestOf({ ...plan, interventions: [{ when: "steps >= 0", lesion: "smell" }] });
  expect(always).toBe(await digestOf({ ...plan, lesion: "smell" }));
  expect(always).not.toBe(await digestOf(plan));
});

test("forcing STAY is the policy stay, and forcing one move is a branch from the same past", async () => {
  const stay = await digestOf({ ...NOISY, policy: "stay" });
  for (const policy of ["trained", "random"])
    expect(await digestOf({ ...NOISY, policy, interventions: [{ force: "STAY" }] })).toBe(stay);
  const plain = await framesOf({});
  const force = plain[5].action === "MOVE_LEFT" ? "MOVE_RIGHT" : "MOVE_LEFT";
  const branch = await framesOf({ interventions: [{ when: "steps == 4", force }] });
  expect(branch.slice(0, 5)).toEqual(plain.slice(0, 5));
  expect([marked(branch), branch[5].action, branch[5].events[0].detail]).toEqual([[5], force, `force ${force}`]);
});

test("a condition reads the state, the past and the signals before each action", async () => {
  const firings = async (when) => marked(await framesOf({ max_ticks: 70, interventions: [{ when, lesion: "smell" }] }));
  expect(await firings("night and not before.night")).toEqual([37]);
  expect(await firings("tick == start.tick + 3")).toEqual([4]);
  expect((await firings("observed.night > 0"))[0]).toBe(38);
});

describe("set", () => {
  test("writes just its fields, and the spider senses them", async () => {
    const set = { hunger: 0.9, cell: [1, 1], tick: 40 };
    const frames = await framesOf({ policy: "stay", interventions: [{ when: "steps == 5", set }] });
    expect(frames[6].state).toMatchObject({ cell: [1, 1], tick: 41, steps: 6, night: true });
    expect(frames[6].signals).toMatchObject({ hunger: Math.fround(0.9), night: 1, on_shelter: 0 });
    expect(frames[6].state.food).toEqual(frames[5].state.food);
  });

  test("plays the same in a sweep as in a replay, which reads the state at every step", () =>
    check(
      fc.asyncProperty(anyWorld, async (world) => {
        const set = { fatigue: 0.5, heading: [1, 0], tick: 7 };
        const plan = { world, policy: "driven", interventions: [{ when: "steps mod 3 == 1", set }] };
        const [{ mean_return }] = (await sweep({ ...plan, seeds: 2 }, ONE)).conditions;
        expect((await framesOf(plan, 2)).at(-1).return).toBe(mean_return);
      }),
      12,
    ));
});

describe("silence", () => {
  test("of a proposer takes its share away, just while it fires", async () => {
    const frames = await framesOf({
      policy: "trained",
      interventions: [{ when: "steps in (3, 4)", silence: "hunger_center" }],
    });
    expect(frames.slice(1, 8).map(({ brain }) => brain.proposers.hunger_center.share === 0)).toEqual(
      [0, 0, 0, 1, 1, 0, 0].map(Boolean),
    );
  });

  test("is the same in the kernel as step by step, and leaves the next condition whole", async () => {
    const silence = ["hunger_center", "motor_cortex.0.0..5"];
    const conditions = {
      always: { interventions: [{ silence }] },
      intact: null,
      stepwise: {
        interventions: [
          { when: "steps >= 0", silence },
          { when: "night", silence: "hunger_center" },
        ],
      },
      again: null,
    };
    const plan = { policy: "trained", seeds: "0..99" };
    const [always, intact, stepwise, again] = (await sweep({ ...plan, conditions }, ONE)).conditions.map(
      (own) => own.mean_return,
    );
    const plain = (await sweep(plan, ONE)).conditions[0].mean_return;
    expect([stepwise, intact, again]).toEqual([always, plain, plain]);
    expect(always).toBeLessThan(plain);
  });

  test("of a connectome's motor neurons' inputs leaves it standing", async () => {
    const plan = { policy: "circuit", max_ticks: 12 };
    const moves = async (own) => (await framesOf({ ...plan, ...own })).slice(1).map(({ action }) => action);
    const [intact, silenced] = [
      await moves({}),
      await moves({ interventions: [{ when: "steps >= 4", silence: { role: "sensory" } }] }),
    ];
    expect(silenced.slice(0, 4)).toEqual(intact.slice(0, 4));
    expect(new Set(silenced.slice(6))).toEqual(new Set(["STAY"]));
    expect(intact.slice(6)).not.toEqual(silenced.slice(6));
  });
});

describe("a nudge", () => {
  const world = { extensions: { control: { budget: 1 } }, predators: [] };
  async function changeFrom(...nudges) {
    const [env, twin] = [await open({ world }), await open({ world })];
    for (const each of [env, twin]) each.reset();
    for (const nudge of nudges) env.nudge(nudge);
    const restored = await VectorEnv.restore(env.snapshot());
    for (const each of [env, twin, restored]) each.step([STAY]);
    expect(restored.state(0)).toEqual(env.state(0));
    await restored.close();
    return env.state(0).control.pressures.map((own, at) => own - twin.state(0).control.pressures[at]);
  }

  test("goes through the writer's decay, and all together get a fifth of the budget", async () => {
    const near = (threat, pain) => [threat * 0.94, pain * 0.9, 0, 0, 0, 0, 0].map((value) => expect.closeTo(value, 6));
    expect(await changeFrom({ threat: 0.05 })).toEqual(near(0.05, 0));
    expect(await changeFrom({ threat: 0.6 }, { pain: [0.2] })).toEqual(near(0.15, 0.05));
  });

  test("is the same from a plan as from a batch, and frightens a driven spider", async () => {
    const frames = await framesOf({
      world,
      policy: "stay",
      interventions: [{ when: "steps < 3", nudge: { threat: 0.1 } }],
    });
    const env = await open({ world });
    env.reset();
    for (let step = 0; step < 6; step++) {
      if (step < 3) env.nudge({ threat: 0.1 });
      env.step([STAY]);
    }
    expect(env.state(0).control).toEqual(frames[6].state.control);
    const conditions = { calm: null, anxious: { interventions: [{ nudge: { threat: 0.12 } }] } };
    expect(
      (await sweep({ policy: "driven", seeds: "0..99", conditions }, ONE)).conditions[1].effects.meals.high,
    ).toBeLessThan(0);
  });

  test("that a batch cannot take is refused", async () => {
    const env = await open({ envs: 2, world: [world, {}] });
    env.reset();
    expect(() => env.nudge({ thraet: 0.1 })).toThrow(/thraet.*threat/);
    expect(() => env.nudge({ threat: [0.1] })).toThrow(/threat: expected/);
    expect(() => env.nudge({ threat: 0.1 })).toThrow(/threat\[1\]: expected extensions.control/);
  });
});

test("they are stored, verified and replayed, under a module too, and apply in scenarios", async () => {
  const policy = fileWith("up.js", "export default () => (signals) => (signals.food_smell_dx > 0 ? 3 : 0);");
  const interventions = [
    { when: "steps == 2", force: "MOVE_DOWN" },
    { when: "night", lesion: "smell", set: { hunger: 0.2 } },
  ];
  const out = scratch();
  const plan = {
    seeds: "0..29",
    grid: { policy: [policy, "trained"], "interventions.1.set.hunger": [0.1, 0.8] },
    interventions,
  };
  const { conditions } = await sweep(plan, { ...ONE, out, transitions: true });
  expect(new Set(conditions.map(({ mean_return }) => mean_return)).size).toBe(4);
  expect(await verify(out, { ...ONE, sample: "all" })).toMatchObject({ ok: true });
  const [{ name, best }] = conditions;
  expect((await Array.fromAsync(replay(out, { seed: best.seed, condition: name }))).at(-1).return).toBe(best.return);
  await expect(sweep({ ...plan, interventions: interventions.with(0, { force: "STAY" }) }, { out })).rejects.toThrow(
    /different plan/,
  );
  const forced = await scenarios({ scenarios: ["core"], episodes: 4, interventions: [{ force: "STAY" }] });
  expect(forced.scenarios.map(({ measures }) => measures)).toEqual(
    forced.baselines.stay.scenarios.map(({ measures }) => measures),
  );
});

test.each([
  ["trained", "silence: slep_center", /silence.*slep_center.*sleep_center/],
  ["trained", "silence: sleep_center.0.999", /units from 0 to/],
  ["forager", "silence: sleep_center", /silence: expected a brain/],
  ["circuit", "silence: nobody", /neuron in the graph/],
  ["forager", "nudge: { threat: 0.1 }", /nudge: expected a policy that reads/],
  ["driven", "nudge: { thread: 0.1 }", /thread.*threat/],
  ["forager", "set: { hungr: 1 }", /hungr.*hunger/],
  ["forager", "set: { cell: [40, 40] }", /set.cell: expected/],
  ["forager", "force: LEFT", /force: expected/],
  ["forager", "lesion: visoin", /visoin.*vision/],
  ["forager", "when: nigth, force: STAY", /nigth.*night/],
  ["forager", "when: steps, force: STAY", /true or false/],
  ["forager", 'when: brain.valence == "sleep", force: STAY', /expected a brain/],
  ["forager", "when: night", /would change nothing/],
])("under %s, { %s } is refused with its line", (policy, text, message) => {
  const plan = `policy: ${policy}\nconditions:\n  intact:\n  changed:\n    interventions:\n      - { force: STAY }\n      - { ${text} }\n`;
  return expect(sweep(fileWith("plan.yaml", plan))).rejects.toThrow(RegExp(`plan.yaml:7.*${message.source}`));
});

describe("recorded activity", () => {
  test("has each decision's hidden units, gates and logits, with a silenced unit at zero", async () => {
    const out = scratch();
    const plan = { policy: GRU, seeds: 3, max_ticks: 9 };
    const [{ brain }] = (await framesOf(plan, 3)).slice(1);
    const [proposer] = Object.keys(brain.proposers);
    const interventions = [{ when: "steps >= 4", silence: `${proposer}.0.1` }];
    await sweep({ ...plan, interventions }, { ...ONE, out, transitions: true, activity: true });
    const file = new Uint8Array(readFileSync(join(out, "transitions/part-00000000000.parquet"))).buffer;
    const rows = await parquetReadObjects({ file });
    expect(registry.actions.map((action) => rows[0][`logit_${action}`])).toEqual(brain.logits);
    expect(rows[0][`gate_${proposer}`]).toBe(brain.proposers[proposer].gate);
    const isZero = (unit) => rows.slice(0, 9).map((row) => Number(row[`unit_${proposer}_0_${unit}`] === 0));
    expect([isZero(0).join(""), isZero(1).join(""), rows[9].logit_STAY]).toEqual([
      "000000000",
      "000011111",
      Number.NaN,
    ]);
    expect(await verify(out, { sample: "all" })).toMatchObject({ ok: true });
  });

  test("needs a brain", () =>
    expect(cli("record", "--activity", "--out", scratch()).stderr).toMatch(/activity: expected a brain/));
});
