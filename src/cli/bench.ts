import { parse, real } from "../config/parsing.js";
import { describeMachine } from "../engine/node/provenance.js";
import { type Timing, timeSteps } from "../engine/node/timing.js";
import { beneath, ConfigError } from "../errors.js";
import { loadPlan } from "../sweep/plan/load.js";
import { availableCores } from "../system/cores.js";
import { changesOf, numeric, threadsFlag, wholeFlag } from "./flags.js";
import { formatRate, formatTable, printJson } from "./output.js";

interface Flags {
  envs: string;
  threads?: string;
  seconds: string;
  set?: string[];
  json?: boolean;
}

export async function run(file: string | undefined, flags: Flags): Promise<void> {
  const envs = wholeFlag("envs", flags.envs, 1, 2 ** 24);
  const seconds = beneath(["--seconds"], () => parse(real(0.1, 3600), numeric(flags.seconds)));
  const { plan } = await loadPlan(file, await changesOf(flags));
  if (plan.conditions.length > 1)
    throw new ConfigError([], `${file}: expected one world, got ${plan.conditions.length} conditions`);
  const world = plan.conditions.map((condition) => condition.world);

  const chosen = threadsFlag(flags.threads);
  const timings: Timing[] = [];
  for (const threads of new Set(chosen ? [chosen] : [1, availableCores()])) {
    timings.push(await timeSteps({ envs, threads, world }, seconds));
  }
  const machine = describeMachine();
  if (flags.json) return printJson({ ...timings.at(-1), timings, machine });
  const rows = timings.map((timing) => [
    `${timing.threads}`,
    formatRate(timing.steps_per_second),
    timing.ns_per_step.toFixed(1),
    formatRate(timing.mean_steps_per_second),
  ]);
  console.log(`VectorEnv.step, ${envs} environments, random actions; ${machine.cpu}, ${machine.cores} cores\n`);
  console.log(formatTable([["threads", "best 0.1 s", "ns a step", "mean"], ...rows], 0));
}
