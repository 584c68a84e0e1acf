import { estimate, registry, replay, sweep } from "salticid";
import { expect, test } from "vitest";
import { cli, cliJson, open } from "./support";

const untimed = ({ seconds, steps_per_second, threads, ...summary }) => summary;

async function framesOf(plan, options) {
  const frames = [];
  for await (const frame of replay(plan, options)) frames.push(frame);
  return frames;
}

test("the whole summary is the same on any number of threads", async () => {
  const plan = { seeds: "0..6999", episodes: 2, policy: "random", grid: { noise: ["none", "low"] } };
  const [one, three] = [await sweep(plan, { threads: 1 }), await sweep(plan, { threads: 3 })];
  expect([one.threads, three.threads, one.episodes]).toEqual([1, 3, 28_000]);
  expect(untimed(three)).toEqual(untimed(one));
});

test("the digest ignores order, and nothing else", async () => {
  const digestOf = async (plan) => (await sweep({ seeds: "0..9", ...plan })).digest;
  const grid = (noise) => digestOf({ grid: { noise } });
  expect(await digestOf({ seeds: ["5..9", "0..4"] })).toBe(await digestOf({}));
  expect(await grid(["low", "high"])).toBe(await grid(["high", "low"]));
  const others = [
    {},
    { seeds: "1..10" },
    { episodes: 2 },
    { policy: "random" },
    { lesion: "smell" },
    { reward: { night_shelter_bonus: 0.0800001 } },
  ];
  expect(new Set(await Promise.all(others.map(digestOf))).size).toBe(others.length);
});

test("a sweep, its replay and VectorEnv tell the same episode", async () => {
  const plan = { seeds: "0..49", noise: "medium", lesion: "memory" };
  const [{ worst }] = (await sweep(plan)).conditions;
  const frames = await framesOf(plan, { seed: worst.seed });
  expect(frames.at(-1).return).toBe(worst.return);
  expect(frames.at(-1).events.at(-1).type).toBe("death");
  expect(frames.flatMap(({ events }) => events).filter(({ type }) => type === "meal")).toHaveLength(
    frames.at(-1).state.meals,
  );

  const env = await open({ world: { noise: "medium" } });
  env.reset({ seed: worst.seed });
  for (const { action, signals } of frames.slice(1)) {
    env.step([registry.actions.indexOf(action)]);
    expect([...env.observations]).toEqual(Object.values(signals));
  }
  expect(env.episodeReturns[0]).toBe(worst.return);
});

test("forager scans, and random takes every action", async () => {
  const actionsOf = async (policy) =>
    new Set(
      (await Promise.all([0, 1, 2, 3, 4].map((seed) => framesOf({ policy }, { seed }))))
        .flat()
        .map(({ action }) => action),
    );
  expect([...(await actionsOf("forager"))].some((action) => action?.startsWith("ORIENT"))).toBe(true);
  expect((await actionsOf("random")).size).toBe(1 + 9);
});

test("pairs meet the same episodes: a change that does nothing has no effect at all", async () => {
  const { conditions } = await sweep({
    seeds: "0..99",
    noise: "high",
    conditions: { numb: { lesion: "momentum" }, control: {} },
  });

  expect(conditions[0]).toMatchObject({
    control: "control",
    effects: { return: { n: 100, mean: 0, sd: 0, low: null, method: "too few", cohens_d: 0 } },
  });
});

test("curves and causes account for every death", async () => {
  const [{ survival_curve, causes_of_death, survival_rate }] = (
    await sweep({ seeds: "0..999", policy: "stay", max_ticks: 481 })
  ).conditions;
  expect(survival_curve.ticks_per_point).toBe(3);
  expect([survival_curve.alive.length, survival_curve.alive.at(-1)]).toEqual([162, survival_rate]);
  expect(causes_of_death).toEqual({
    predator: 0,
    starvation: Math.round(1000 * (1 - survival_rate)),
    exhaustion: 0,
    sleep_debt: 0,
  });
});

test("progress is reported, and a signal aborts", async () => {
  const controller = new AbortController();
  const seen = [];
  const onProgress = ({ episodes }) => seen.push(episodes) > 2 && controller.abort(new Error("enough"));
  await expect(
    sweep({ seeds: "0..4000000000", max_ticks: 20 }, { signal: controller.signal, onProgress }),
  ).rejects.toThrow("enough");
  expect(seen).toEqual([0, 65_536, 131_072]);
});

test("a dry run counts, and estimates the steps", async () => {
  const plan = { seeds: "0..9999", grid: { policy: ["stay", "random"] } };
  const [guess, { steps }] = [await estimate(plan), await sweep(plan)];
  expect(guess).toMatchObject({
    episodes: 20_000,
    conditions: [{ name: "policy=stay" }, { name: "policy=random", control: "policy=stay" }],
  });
  expect(guess.estimated_steps / steps).toBeCloseTo(1, 1);
});

test("the command prints the fixed keys, or a readable summary", () => {
  const result = cliJson("sweep", "--seeds", "3..12", "--episodes", "3", "--policy", "stay");
  expect(result).toMatchObject({
    episodes: 30,
    digest: expect.stringMatching(/^[0-9a-f]{32}$/),
    conditions: [{ survival_rate: expect.any(Number), mean_return: expect.any(Number) }],
  });
  expect(result.steps_per_second).toBeCloseTo(result.steps / result.seconds);
  expect(cli("sweep", "--seeds", "0")).toMatchObject({
    status: 0,
    stderr: "",
    stdout: expect.stringMatching(/^survival +100.00%/m),
  });
});
