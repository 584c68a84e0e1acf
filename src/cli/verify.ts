import { LIMITS } from "../config/limits.js";
import { verify } from "../results.js";
import { formatCount } from "../stats/format.js";
import { threadsFlag, wholeFlag } from "./flags.js";
import { printJson } from "./output.js";
import { type RunFlags, watched } from "./watch.js";

const gauge = ({ episodes, totalEpisodes }: { episodes: number; totalEpisodes: number }) => ({
  done: episodes,
  total: totalEpisodes,
  note: `${episodes}/${totalEpisodes}`,
});

export async function run(folder: string, flags: RunFlags & { sample?: string; all?: boolean }): Promise<void> {
  const sample = flags.all ? "all" : wholeFlag("sample", flags.sample, 1, LIMITS.episodes);
  const threads = threadsFlag(flags.threads);
  const result = await watched("interrupted", gauge, (watch) => verify(folder, { sample, threads, ...watch }));
  for (const problem of result.problems) console.error(`salticid: ${problem}`);
  if (!result.ok) process.exitCode = 2;
  if (flags.json) printJson(result);
  else if (result.ok) {
    const rerun = `, and ${formatCount(result.rerun_episodes)} of ${formatCount(result.episodes)} episodes or trials were played again with the same results`;
    console.log(`${folder} is intact: ${result.files} files were checked${result.episodes > 0 ? rerun : ""}.`);
    for (const note of result.notes) console.log(`Note: ${note}.`);
    if (result.digest) console.log(`digest ${result.digest}`);
  }
}
