// Sweeps and their files, through the command.

import { mkdtempSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { type Figure, inTurns, rateOf, runCommand, runNode } from "./measure.js";

export function* sweeps(scratch: string): Generator<Figure> {
  const folder = () => mkdtempSync(join(scratch, "out"));
  function compare(name: string, of: string, measure: () => number, reference: () => number): Figure {
    const [value = 0, other = 0] = inTurns([measure, reference]);
    return { name, value, unit: "steps/s", ratio: value / other, of };
  }
  const sweep = (...args: string[]) => rateOf("sweep", "--seeds=0..299999", ...args);
  const grid = join(scratch, "grid.yaml");
  writeFileSync(grid, "grid: {day_length: 27..46, night_length: 20..29, food_count: 2..6}");

  yield compare(
    "forager sweep, 1 thread",
    "VectorEnv",
    () => sweep("--threads=1"),
    () => rateOf("bench", "--threads=1"),
  );
  for (const policy of ["--policy=forager", "--policy=random"]) {
    yield compare(
      `${policy.slice(9)} sweep with --out`,
      "no --out",
      () => sweep(policy, "--out", folder()),
      () => sweep(policy),
    );
  }
  const timed = (...args: string[]) => {
    const { stdout, seconds } = runCommand("sweep", ...args, "--json");
    return JSON.parse(stdout).steps / seconds;
  };
  yield compare(
    "1,000 cells of 300 seeds, whole process",
    "one cell",
    () => timed(grid, "--seeds=0..299"),
    () => timed("--seeds=0..299999"),
  );
  yield { name: "record", value: rateOf("record", "--seeds=0..19999", "--out", folder()), unit: "steps/s" };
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
