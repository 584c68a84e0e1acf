import { readFileSync } from "node:fs";
import { join } from "node:path";
import { replay, report, score, sweep, tasks, verify } from "salticid";
import { describe, expect, test } from "vitest";
import { BlindSearch } from "../dist/benchmark/blind.js";
import { barsOf, judge } from "../dist/benchmark/certificate.js";
import { readCertificate } from "../dist/benchmark/certify.js";
import { mapsOfPool } from "../dist/config/map-pool.js";
import { resolveWorld } from "../dist/config/world.js";
import { cli, cliJson, fileWith, scratch } from "./support";

const TASKS = await tasks();
const ONE = { threads: 1 };

describe.each(TASKS)("$name", ({ name: task, reward_threshold }) => {
  test("never changes", async () => {
    const plan = { task, seeds: "0..39", grid: { level: [1, 2, 3], policy: ["random", "oracle"] } };
    const { digest, conditions } = await sweep(plan, ONE);
    // A change here is a new version of the task. Never update this snapshot for an old one.
    expect(digest).toMatchSnapshot();
    for (const { name, metrics } of conditions)
      if (name.includes("oracle")) expect(metrics.score.mean).toBeGreaterThanOrEqual(barsOf(task).oracle);
      else expect(metrics.score.mean).toBeLessThan(barsOf(task).blind);
  });

  test("has a reference brain that reaches the bar, and acts in a replay as in a sweep", async () => {
    const plan = { task, policy: "reference" };
    const [{ metrics, mean_return }] = (await sweep({ ...plan, seeds: "0..199" }, ONE)).conditions;
    expect(metrics.score.mean).toBeGreaterThan(barsOf(task).reference);
    expect(mean_return).toBeGreaterThan(reward_threshold);
    const [alone] = (await sweep({ ...plan, seeds: 3 }, ONE)).conditions;
    const frames = await Array.fromAsync(replay(plan, { seed: 3 }));
    expect(frames.at(-1).state.score).toBe(alone.metrics.score.mean);
    expect(frames.length - 1).toBe(alone.metrics.ticks.mean);
  });
});

test.each(TASKS)("no layout of $name is in two splits", ({ name: task, levels }) => {
  for (const level of levels) {
    const splits = ["train", "validation", "test"].map(
      (split) => new Set(mapsOfPool(resolveWorld({ task, level, split }).map).map(({ terrain }) => terrain.join())),
    );
    const sizes = splits.map(({ size }) => size);
    expect(Math.min(...sizes)).toBeGreaterThan(100);
    expect(splits.reduce((all, maps) => all.union(maps)).size).toBe(sizes.reduce((sum, size) => sum + size));
  }
});

describe("score", () => {
  const few = { tasks: ["scan", "plume"], levels: [1, 3], seeds: "0..99" };

  test("gives each level what a sweep does, and their mean, in a bundle with a report", async () => {
    const out = scratch();
    const result = await score({ ...few, policy: "forager" }, { ...ONE, out });
    const grid = { task: few.tasks, level: few.levels };
    const means = (await sweep({ policy: "forager", seeds: few.seeds, grid }, ONE)).conditions.map(
      ({ metrics }) => metrics.score.mean,
    );
    const own = result.tasks.flatMap(({ levels }) => levels.map(({ mean }) => mean));
    expect(own).toEqual(means.map((mean) => expect.closeTo(mean, 12)));
    expect(result.mean.mean).toBeCloseTo(means.reduce((sum, mean) => sum + mean) / 4, 12);
    expect(result.baselines.map(({ name }) => name)).toEqual(["reference", "oracle", "random"]);
    expect((await verify(out, { ...ONE, sample: 100 })).ok).toBe(true);
    await report(out);
    expect(readFileSync(join(out, "report.html"), "utf8")).toContain("The oracle reads the true state");
  });

  test("over runs that differ has an interval that spans them", async () => {
    const { runs, mean } = await score({ ...few, policy: ["oracle", "stay", "oracle"] }, ONE);
    expect([runs, mean.unit]).toEqual([3, "training run"]);
    expect(mean.high - mean.low).toBeGreaterThan(0.5);
  });

  test("takes a policy for each task from the command", () => {
    const { tasks } = cliJson("score", "--policy=scan=oracle", "--policy=plume=stay", "--level=1", "--seeds=0..29");
    expect(tasks.map(({ task, mean }) => [task, Math.round(mean.mean)])).toEqual([
      ["scan", 1],
      ["plume", 0],
    ]);
  });

  test("takes a module", async () => {
    const policy = fileWith("up.js", "export default () => () => 0;");
    expect((await score({ ...few, policy }, ONE)).mean.mean).toBeLessThan(0.1);
  });

  test.each([
    [["--policy=scna=stay"], /scna.*scan/],
    [["--policy=stay", "--level=4"], /level.*1 to 3.*4/],
    [["--policy=stay", "--seeds=1000000000..1000000009"], /seeds/],
    [["--policy=scan=stay", "--policy=scan=random", "--policy=plume=stay"], /plume.*expected 2/],
  ])("refuses %j", (flags, message) => {
    const { status, stderr } = cli("score", ...flags);
    expect([status, stderr]).toEqual([2, expect.stringMatching(message)]);
  });
});

describe("the certificate", () => {
  test("searches well enough to find a free score where there is one", () => {
    const map = { pool: "0..3", width: 8, height: 8, walls: 0, clutter: 0, home: "patch", food_steps: 2 };
    const search = new BlindSearch(resolveWorld({ map, predators: [], max_ticks: 40, goal: { meals: 2 } }));
    const { constant, script } = search.find();
    expect(search.score(constant, 200).mean).toBeLessThan(0.6);
    expect(search.score(script, 200).low).toBeGreaterThan(0.8);
  });

  test("of format 1 opens, and fails if any point does, or if too few tasks have headroom", async () => {
    const plume = await readCertificate("test/samples/certificate-v1");
    const suite = (...roomy) => TASKS.map(({ name }) => ({ ...plume, task: name, has_headroom: roomy.includes(name) }));
    expect(judge([plume])).toEqual({ certified: true, headroom: null });
    for (const point of Object.keys(plume.holds))
      expect(judge([{ ...plume, holds: { ...plume.holds, [point]: false } }]).certified).toBe(false);
    expect(judge(suite("life", "scan", "wary")).certified).toBe(true);
    expect(judge(suite("life", "scan")).certified).toBe(false);
    expect(judge(suite("plume", "scan", "wary")).certified).toBe(false);
  });
});
