// Sweeps and their files, through the command.

import { mkdtempSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { baselineOf, compare, type Figure, inTurns, rateOf, runCommand, runNode } from "./measure.js";

export function* sweeps(scratch: string, baseline: string | undefined): Generator<Figure> {
  const folder = () => mkdtempSync(join(scratch, "out"));
  const sweep = (...args: string[]) => rateOf("sweep", "--seeds=0..299999", ...args);
  const grid = join(scratch, "grid.yaml");
  writeFileSync(grid, "grid: {day_length: 27..46, night_length: 20..29, food_count: 2..6}");

  yield compare(
    "forager sweep, 1 thread",
    () => sweep("--threads=1"),
    "VectorEnv",
    () => rateOf("bench", "--threads=1"),
  );
  const policies = { stay: 1e5, random: 2e5, forager: 5e4, wary_forager: 5e4, driven: 5e4, trained: 1e4, circuit: 100 };
  for (const [policy, seeds] of Object.entries(policies)) {
    const measure = () => rateOf("sweep", "--threads=1", `--policy=${policy}`, `--seeds=1..${seeds}`);
    yield compare(`policy ${policy}, 1 thread`, measure, "baseline", baselineOf(baseline, 4096, {}));
  }
  const long = () => rateOf("sweep", "--threads=1", "--policy=trained", "--seeds=1..48", "--set=max_ticks=100000");
  yield compare("policy trained, episodes of 100,000 ticks", long, "baseline", baselineOf(baseline, 4096, {}));
  for (const policy of ["forager", "random"]) {
    const flag = `--policy=${policy}`;
    yield compare(
      `${policy} sweep with --out`,
      () => sweep(flag, "--out", folder()),
      "no --out",
      () => sweep(flag),
    );
  }
  const timed = (...args: string[]) => {
    const { stdout, seconds } = runCommand("sweep", ...args, "--json");
    return JSON.parse(stdout).steps / seconds;
  };
  yield compare(
    "1,000 cells of 300 seeds, whole process",
    () => timed(grid, "--seeds=0..299"),
    "one cell",
    () => timed("--seeds=0..299999"),
  );
  yield compare("record", () => rateOf("record", "--seeds=0..9999", "--out", folder()));
  yield compare("train", () => rateOf("train", "--steps=2e6", "--out", folder()));
}

export function* ownCode(scratch: string): Generator<Figure> {
  const sweep = (...args: string[]) => rateOf("sweep", "--seeds=0..399999", ...args);
  const tumble = ["--policy=examples/policies/run-and-tumble.js", "--seeds=0..999999"];
  const plan = join(scratch, "measures.yaml");
  const measures =
    "first_meal: {first: steps, among: meals > 0}, outside: {sum: not sheltered}, hunger_peak: {max: hunger}";
  writeFileSync(plan, `measures: {${measures}}`);
  yield compare("a module, all cores", () => sweep(...tumble), "forager", sweep);
  yield compare(
    "the same with --out",
    () => sweep(...tumble, "--out", mkdtempSync(join(scratch, "out"))),
    "forager",
    sweep,
  );
  yield compare("three measures of one's own", () => sweep(plan), "none", sweep);
  yield compare("occupancy", () => sweep("--set=occupancy=true"), "none", sweep);
}

export function* questions(scratch: string, reward: Record<string, number>): Generator<Figure> {
  const sweep = (...args: string[]) => rateOf("sweep", "--threads=1", ...args);
  const kinds = {
    forager: ["when: night, lesion: vision", "when: steps == 12, force: MOVE_LEFT", "set: {hunger: 0.5}"],
    driven: ["when: steps < 30, nudge: {threat: 0.1}"],
    trained: ["when: steps >= 36, silence: sleep_center"],
  };
  for (const [policy, interventions] of Object.entries(kinds)) {
    const plain = [`--policy=${policy}`, `--seeds=1..${policy === "trained" ? 1e4 : 5e4}`];
    for (const own of interventions)
      yield compare(
        `${policy} with ${own}`,
        () => sweep(...plain, `--set=interventions=[{${own}}]`),
        "none",
        () => sweep(...plain),
      );
  }
  const [attribution = 0, plain = 0] = inTurns(
    [["attribute"], ["sweep", "--seeds=0..127999"]].map(
      (args) => () => runCommand(...args, "--policy=trained").seconds,
    ),
    Math.min,
  );
  yield {
    name: "seven senses of 1,000 seeds",
    value: attribution,
    unit: "s",
    ratio: attribution / plain,
    of: "as many plain episodes",
  };

  const costs = Object.entries(reward)
    .filter(([, value]) => value > 0 && value < 0.5)
    .slice(0, 19);
  const ranges = {
    ...Object.fromEntries(costs.map(([key, value]) => [`reward.${key}`, [value / 2, 2 * value]])),
    vision_range: [1, 8],
  };
  const plan = join(scratch, "sobol.json");
  writeFileSync(plan, JSON.stringify({ seeds: "0..99", sample: { points: 512, ranges } }));
  const { megabytes, seconds } = runCommand("sweep", plan, "--out", join(scratch, "sobol"));
  yield { name: "Sobol design of 20 keys, 512 points and 100 seeds: peak memory", value: megabytes, unit: "MB" };
  yield { name: "the same: time", value: seconds, unit: "s" };
}

export function* startUp(): Generator<Figure> {
  const commands = [["--help"], ["sweep", "--seeds=0"]];
  const [bare = 0, ...others] = inTurns(
    [() => runNode("-e", "0").seconds, ...commands.map((args) => () => runCommand(...args).seconds)],
    Math.min,
    10,
  );
  yield* commands.map((args, index) => ({
    name: `salticid ${args.join(" ")}, beyond bare node`,
    value: (others[index] ?? 0) - bare,
    unit: "s",
  }));
}

export function* memory(scratch: string): Generator<Figure> {
  function* cost(name: string, ...args: string[]): Generator<Figure> {
    const { megabytes, seconds } = runCommand(...args);
    yield { name: `${name}: peak memory`, value: megabytes, unit: "MB" };
    if (args[0] !== "bench") yield { name: `${name}: time`, value: seconds, unit: "s" };
  }
  const [first = "", second = "", merged = ""] = ["first", "second", "merged"].map((name) => join(scratch, name));
  // Short episodes make the same rows in a fraction of the time.
  const sweep = ["sweep", "--seeds=0..19999999", "--policy=random", "--set=max_ticks=20"];
  yield* cost("1,000,000 envs", "bench", "--envs=1000000", "--threads=2", "--seconds=8");
  yield* cost("sweep of 20 million episodes of 20 ticks", ...sweep, "--out", join(scratch, "whole"));
  runCommand(...sweep, "--shard=1/2", "--out", first);
  runCommand(...sweep, "--shard=2/2", "--out", second);
  yield* cost("merge of them", "merge", first, second, "--out", merged);
  yield* cost("verify of them", "verify", merged);
  yield* cost("report of them", "report", merged);
}
