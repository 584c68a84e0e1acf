import { testClaim } from "../connectome/node/claim.js";
import { changesOf, threadsFlag, type WorldFlags } from "./flags.js";
import { formatTable, printJson } from "./output.js";
import { trialGauge, watched } from "./watch.js";

export async function run(
  policy: string,
  study: string | undefined,
  flags: WorldFlags & { threads?: string; json?: boolean },
): Promise<void> {
  const [threads, changes] = [threadsFlag(flags.threads), await changesOf(flags)];
  const result = await watched("interrupted", trialGauge, (watch) =>
    testClaim(policy, study, { threads, ...watch }, changes),
  );
  if (flags.json) return printJson(result);
  const figure = (value: number | null) => value?.toFixed(4) ?? "–";
  const rows = result.effects.map(({ control, score, mean, low, high }) => [
    control,
    score,
    figure(mean),
    `[${figure(low)}, ${figure(high)}]`,
  ]);
  console.log(`${result.policy}\n\n${formatTable([["normal less", "score", "mean", "95%"], ...rows], 2)}\n`);
  console.log(`behavioral_claim_allowed: ${result.behavioral_claim_allowed}`);
  for (const { name, value, needs, holds } of result.requirements)
    if (!holds) console.log(`  ${name} is ${figure(value)}, and needs ${needs}`);
}
