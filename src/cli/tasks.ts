import { listTasks, taskSchema } from "../benchmark/suite.js";
import { parse } from "../config/parsing.js";
import { beneath, ConfigError } from "../errors.js";
import { queueFlag, threadsFlag } from "./flags.js";
import { formatTable, printJson } from "./output.js";
import { type RunFlags, trainingGauge, watched } from "./watch.js";

interface Flags extends RunFlags {
  certify?: string | true;
  queue?: string | true;
}

function list(flags: Flags): void {
  const idle = (["out", "threads", "queue"] as const).find((name) => flags[name] !== undefined);
  if (idle) throw new ConfigError([`--${idle}`], "would change nothing; expected --certify beside it");
  const tasks = listTasks();
  const rows = tasks.map(({ name, needs, knob, situation }) => [name, needs, knob, situation]);
  if (flags.json) printJson({ tasks });
  else console.log(formatTable([["task", "needs", "levels 1 to 3 set", "situation"], ...rows], 4));
}

export async function run(flags: Flags): Promise<void> {
  const { certify: name, out = "certificate" } = flags;
  if (name === undefined) return list(flags);
  const tasks = name === true ? undefined : [beneath(["--certify"], () => parse(taskSchema, name))];
  const options = { out, tasks, threads: threadsFlag(flags.threads), ...queueFlag(flags.queue) };
  const [{ certify }, { certificateTable }] = await Promise.all([
    import("../benchmark/certify.js"),
    import("../benchmark/tables.js"),
  ]);
  const result = await watched("interrupted; run the same command to carry on", trainingGauge, (watch) =>
    certify({ ...options, ...watch }),
  );
  if (!result.certified) process.exitCode = 1;
  if (flags.json) return printJson(result);
  console.log(formatTable(certificateTable(result.tasks)));
  console.log(
    `\n${result.certified ? "The certificate holds" : "The certificate does not hold"}. Each task's work is in ${out}.`,
  );
}
