// Numbers and commands, as people read them.

import type { Estimate } from "./summary.js";
import type { Exemplar, Metric } from "./tally.js";

const NOT_KNOWN = "–";

export const formatCount = (count: number) => Math.round(count).toLocaleString("en-US");

const withoutMinusZero = (digits: string) => digits.replace(/^-(?=[0.%]+$)/, "");

const isShare = (metric: Metric) => metric === "survival" || metric === "night_shelter_share";

export function formatValue(metric: Metric, value: number | null, signed = false): string {
  if (value === null) return NOT_KNOWN;
  const digits = isShare(metric)
    ? `${(100 * value).toFixed(2)}%`
    : value.toFixed(metric === "ticks" || metric === "sleep_ticks" ? 1 : 2);
  return signed && value > 0 ? `+${digits}` : withoutMinusZero(digits);
}

export function formatInterval(metric: Metric, { low, high }: Estimate): string {
  return low === null ? "" : `[${[low, high].map((end) => formatValue(metric, end).replace("%", "")).join(", ")}]`;
}

export const formatEffectSize = (size: number | null) =>
  size === null ? NOT_KNOWN : withoutMinusZero(size.toFixed(2));

/** One word to a POSIX shell, whatever is in it. */
const shellWord = (text: string) => (/^[\w./:=@%+,-]+$/.test(text) ? text : `'${text.replaceAll("'", `'\\''`)}'`);

export function replayCommand(folder: string, { seed, episode }: Exemplar, condition: string | undefined): string {
  const chosen = condition === undefined ? "" : ` --condition ${shellWord(condition)}`;
  return `salticid replay ${shellWord(folder.replace(/^-/, "./-"))} --seed ${seed} --episode ${episode}${chosen}`;
}
