// Runs the command in a fresh process, as users do, and measures it.

import { execFileSync, spawnSync } from "node:child_process";

export interface Figure {
  name: string;
  value: number;
  unit: string;
  /** Against something measured straight before or after it. */
  ratio?: number;
  of?: string;
}

const REPORT_MEMORY = `data:text/javascript,process.on("exit", () => console.error(process.resourceUsage().maxRSS))`;

export function runNode(...args: string[]): { stdout: string; seconds: number; megabytes: number } {
  const started = performance.now();
  const { stdout, stderr, status } = spawnSync(process.execPath, ["--import", REPORT_MEMORY, ...args], {
    encoding: "utf8",
    maxBuffer: 2 ** 30,
  });
  if (status !== 0) throw new Error(`node ${args.join(" ")} failed: ${stderr}`);
  return {
    stdout,
    seconds: (performance.now() - started) / 1000,
    megabytes: (1024 * Number(stderr.trim().split("\n").at(-1))) / 1e6,
  };
}

export const runCommand = (...args: string[]) => runNode("dist/cli/main.js", ...args);

export const rateOf = (...args: string[]): number => JSON.parse(runCommand(...args, "--json").stdout).steps_per_second;

/** Takes each measurement in turn, several times over, and gives the best of each. */
export function inTurns(measurements: (() => number)[], best = Math.max, turns = 2): number[] {
  const rounds = Array.from({ length: turns }, () => measurements.map((measure) => measure()));
  return measurements.map((_, index) => best(...rounds.map((round) => round[index] as number)));
}

/** A rate, and its ratio to another if there is a way to measure that. */
export function compare(name: string, measure: () => number, of?: string, reference?: () => number): Figure {
  const [value = 0, other] = inTurns(reference ? [measure, reference] : [measure]);
  return { name, value, unit: "steps/s", ...(other && { ratio: value / other, of }) };
}

/** `program` takes --envs, --seconds and --world, and prints its steps_per_second as JSON. */
export function baselineOf(program: string | undefined, envs: number, world: object): (() => number) | undefined {
  const args = ["--envs", `${envs}`, "--seconds", "1", "--world", JSON.stringify(world)];
  return program ? () => JSON.parse(execFileSync(program, args, { encoding: "utf8" })).steps_per_second : undefined;
}
