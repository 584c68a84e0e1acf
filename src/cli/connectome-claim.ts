import { testClaim } from "../claims.js";
import { decimals, formatEstimate, formatNumber, formatP, formatUnits } from "../stats/format.js";
import { changesOf, threadsFlag } from "./flags.js";
import { formatTable, printJson } from "./output.js";
import { type RunFlags, trialGauge, watched } from "./watch.js";

export async function run(
  policy: string,
  study: string | undefined,
  flags: RunFlags & { saveLearning?: string },
): Promise<void> {
  const [threads, changes] = [threadsFlag(flags.threads), await changesOf(flags)];
  const result = await watched("interrupted", trialGauge, (watch) =>
    testClaim(policy, study, { threads, saveLearning: flags.saveLearning, ...watch }, changes),
  );
  if (flags.json) return printJson(result);
  // The hexapod moves by fractions of a millimetre.
  const figure = decimals(result.effects.every(({ mean }) => Math.abs(mean ?? 0) < 0.01) ? 7 : 4);
  const rows = result.effects.map((effect) => [
    effect.control,
    effect.score,
    formatEstimate(effect, figure, true),
    formatP(effect.p_holm),
  ]);
  const headings = ["normal less", "score", "mean [95%]", "p (Holm)"];
  const units = formatUnits({ unit: "life", units: result.effects[0]?.units ?? 0 });
  console.log(`${result.policy}, over ${units} in each condition\n\n${formatTable([headings, ...rows], 2)}\n`);
  console.log(`behavioral_claim_allowed: ${result.behavioral_claim_allowed}`);
  for (const { name, value, low, high = null, needs, holds } of result.requirements) {
    const found =
      low === undefined
        ? formatNumber(value, (own) => String(Number(own.toFixed(4))))
        : formatEstimate({ mean: value, low, high }, figure);
    if (!holds) console.log(`  ${name} is ${found}, and needs ${needs}`);
  }
}
