// Numbers and commands, as people read them.

import { measureOf } from "../rollout/measures.js";
import type { Estimate } from "../stats/estimate.js";
import {
  decimals,
  formatCount,
  formatInterval as formatEnds,
  formatNumber,
  formatUnits,
  percents,
} from "../stats/format.js";
import { SHARE } from "../stats/scale.js";
import type { ConditionSummary } from "./summary.js";
import type { Exemplar } from "./tally.js";

function formatOf(metric: string) {
  const { scale, digits = 2 } = measureOf(metric);
  return scale?.range === SHARE ? percents(digits) : decimals(digits);
}

export const formatValue = (metric: string, value: number | null, signed = false) =>
  formatNumber(value, formatOf(metric), signed);

export const formatInterval = (metric: string, estimate: Estimate) => formatEnds(estimate, formatOf(metric));

export const formatEffectSize = (size: number | null) => formatNumber(size, decimals(2));

/** What the intervals are over, such as "10 maps". */
export function describeUnits(conditions: readonly ConditionSummary[]): string {
  const estimates = conditions.flatMap(({ metrics, effects }) =>
    [metrics, effects].flatMap((of) => (of ? [of.survival, of.return] : [])),
  );
  return [...new Set(estimates.map(({ unit }) => unit))]
    .map((unit) => {
      const counts = estimates
        .filter((estimate) => estimate.unit === unit)
        .map(({ units }) => units)
        .sort((a, b) => a - b);
      const [fewest = 0, units = 0] = [counts[0], counts.at(-1)];
      return `${fewest < units ? `${formatCount(fewest)} to ` : ""}${formatUnits({ unit, units })}`;
    })
    .join(", or ");
}

/** One word to a POSIX shell, whatever is in it. */
const shellWord = (text: string) => (/^[\w./:=@%+,-]+$/.test(text) ? text : `'${text.replaceAll("'", `'\\''`)}'`);

export function replayCommand(
  folder: string,
  { seed, episode }: Omit<Exemplar, "return">,
  condition: string | undefined,
): string {
  const chosen = condition === undefined ? "" : ` --condition ${shellWord(condition)}`;
  return `salticid replay ${shellWord(folder.replace(/^-/, "./-"))} --seed ${seed} --episode ${episode}${chosen}`;
}
