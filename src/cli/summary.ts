// A sweep's summary, for the terminal.

import { formatCount, formatEffectSize, formatInterval, formatValue } from "../sweep/format.js";
import type { ConditionSummary, Estimate, Summary } from "../sweep/summary.js";
import { METRICS, type Metric } from "../sweep/tally.js";
import { formatTable } from "./output.js";

function describeOne({ name, metrics, causes_of_death, episodes }: ConditionSummary): string {
  const rows = METRICS.map((metric) => [
    metric.replaceAll("_", " "),
    formatValue(metric, metrics[metric].mean),
    formatInterval(metric, metrics[metric]),
  ]);
  const deaths = Object.entries(causes_of_death)
    .filter(([, count]) => count > 0)
    .sort(([, a], [, b]) => b - a)
    .map(([cause, count]) => `${cause.replace("_", " ")} ${formatValue("survival", count / episodes)}`);
  return `${formatTable([[name, "mean", "95% interval"], ...rows])}\n\nDeaths: ${deaths.join(", ") || "none"}`;
}

function describeMany(conditions: readonly ConditionSummary[]): string {
  const cells = (metric: Metric, estimate: Estimate, signed = false) => [
    formatValue(metric, estimate.mean, signed),
    formatInterval(metric, estimate),
  ];
  const means = conditions.map(({ name, metrics }) => [
    name,
    ...cells("survival", metrics.survival),
    ...cells("return", metrics.return),
    formatValue("meals", metrics.meals.mean),
    formatValue("bites", metrics.bites.mean),
  ]);
  const effects = conditions.flatMap(({ name, control, effects: of }) =>
    of
      ? [
          [
            name,
            control ?? "",
            ...cells("survival", of.survival, true),
            ...cells("return", of.return, true),
            formatEffectSize(of.return.cohens_d),
          ],
        ]
      : [],
  );
  const tables = [formatTable([["condition", "survival", "95%", "return", "95%", "meals", "bites"], ...means])];
  if (effects.length > 0)
    tables.push(formatTable([["paired effect of", "against", "survival", "95%", "return", "95%", "d"], ...effects], 2));
  return tables.join("\n\n");
}

export function describeSummary({ conditions, episodes, steps, digest }: Summary): string {
  const [first] = conditions;
  const body = first && conditions.length === 1 ? describeOne(first) : describeMany(conditions);
  return `${body}\n\n${formatCount(episodes)} episodes, ${formatCount(steps)} steps; digest ${digest}`;
}
