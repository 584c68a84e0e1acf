import { LIMITS } from "../config/limits.js";
import { formatCount } from "../sweep/format.js";
import { verify } from "../sweep/verify.js";
import { threadsFlag, wholeFlag } from "./flags.js";
import { printJson } from "./output.js";
import { sweepGauge, watched } from "./watch.js";

export async function run(
  folder: string,
  flags: { sample?: string; all?: boolean; threads?: string; json?: boolean },
): Promise<void> {
  const sample = flags.all ? "all" : wholeFlag("sample", flags.sample, 1, LIMITS.episodes);
  const threads = threadsFlag(flags.threads);
  const result = await watched("interrupted", sweepGauge, (watch) => verify(folder, { sample, threads, ...watch }));
  for (const problem of result.problems) console.error(`salticid: ${problem}`);
  if (!result.ok) process.exitCode = 2;
  if (flags.json) printJson(result);
  else if (result.ok) {
    const rerun = `${formatCount(result.rerun_episodes)} of ${formatCount(result.episodes)} episodes`;
    console.log(
      `${folder} is intact: ${result.files} files match their hashes, and ${rerun} were played again with the same results.\ndigest ${result.digest}`,
    );
  }
}
