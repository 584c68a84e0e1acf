import { existsSync } from "node:fs";
import { runScore, type ScoreConfig, scorePlan } from "../benchmark/score.js";
import { ORACLE_CAVEAT, standingsTable } from "../benchmark/tables.js";
import { spelling } from "../config/parsing.js";
import { refuseCount } from "../config/seeds.js";
import { beneath, ConfigError, quote } from "../errors.js";
import { formatCount } from "../stats/format.js";
import { numeric, queueFlag, threadsFlag } from "./flags.js";
import { formatTable, printJson } from "./output.js";
import { sweepGauge, watched } from "./watch.js";

interface Flags {
  policy: string[];
  task?: string[];
  level?: string[];
  seeds?: string;
  sampleActions?: boolean;
  out?: string;
  csv?: boolean;
  threads?: string;
  queue?: string | true;
  json?: boolean;
}

/** Either each is a run for all the tasks, or each is `task=policy`. */
function policyOf(given: readonly string[]): ScoreConfig["policy"] {
  const pairs = given.map((text) => /^([^=]+)=(.+)$/s.exec(text)?.slice(1) ?? []);
  // A path may have an equals sign in it too.
  if (pairs.every(([task], index) => !task || existsSync(given[index] as string))) return given;
  const byTask: Record<string, string[]> = Object.create(null);
  for (const [index, [task, policy]] of pairs.entries()) {
    if (!task || !policy)
      throw new ConfigError(["--policy"], `expected task=policy, as in the others, got ${quote(given[index])}`);
    byTask[spelling(task)] = [...(byTask[spelling(task)] ?? []), policy];
  }
  return byTask;
}

const listed = (values: string[] | undefined) => values?.flatMap((text) => text.split(","));

export async function run(flags: Flags): Promise<void> {
  const { seeds, sampleActions: sample_actions, out, csv } = flags;
  beneath(["--seeds"], () => refuseCount(seeds));
  const choices = { tasks: listed(flags.task), levels: listed(flags.level)?.map(numeric) };
  const plan = scorePlan({ policy: policyOf(flags.policy), seeds, sample_actions, ...choices } as ScoreConfig);
  const options = { out, csv, threads: threadsFlag(flags.threads), ...queueFlag(flags.queue) };
  const result = await watched(
    out ? "interrupted; run the same command to carry on" : "interrupted",
    sweepGauge,
    (watch) => runScore(plan, { ...options, ...watch }),
  );
  if (flags.json) return printJson(result);
  console.log(formatTable(standingsTable([{ ...result, name: "policy" }, ...result.baselines]), 2));
  console.log(`\nScores on test layouts, with 95% intervals. ${ORACLE_CAVEAT}`);
  console.log(`${formatCount(result.episodes)} episodes; digest ${result.digest}`);
  if (out) console.log(`The bundle is in ${out}; salticid report draws it.`);
}
