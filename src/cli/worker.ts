import { work } from "../worker.js";
import { queueFlag, threadsFlag } from "./flags.js";
import { printJson } from "./output.js";

export async function run(flags: {
  queue?: string | true;
  threads?: string;
  allowCode?: boolean;
  json?: boolean;
}): Promise<void> {
  const { queue = "", onNotice } = queueFlag(flags.queue ?? true);
  const controller = new AbortController();
  for (const name of ["SIGINT", "SIGTERM"]) process.once(name, () => controller.abort());
  const result = await work({
    queue,
    threads: threadsFlag(flags.threads),
    allowCode: flags.allowCode,
    signal: controller.signal,
    onNotice,
  });
  if (flags.json) printJson(result);
  else console.log(`${result.jobs} jobs done`);
}
