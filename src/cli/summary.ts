// A sweep's summary, for the terminal.

import { USUAL_MEASURES } from "../rollout/measures.js";
import { formatCount, formatP } from "../stats/format.js";
import type { Attribution } from "../sweep/attribution/tally.js";
import { describeUnits, formatEffectSize, formatInterval, formatValue } from "../sweep/format.js";
import { POINT } from "../sweep/plan/axes.js";
import type { ConditionSummary, Estimate, Summary } from "../sweep/summary.js";
import { chiefMeasures, factorsTable, interactionsTable, LESION_CAVEAT, sensitivityTable } from "../sweep/tables.js";
import { formatTable } from "./output.js";

function describeOne({ name, metrics, causes_of_death, episodes }: ConditionSummary): string {
  const rows = Object.entries(metrics).map(([metric, estimate]) => [
    metric.replaceAll("_", " "),
    formatValue(metric, estimate.mean),
    formatInterval(metric, estimate),
  ]);
  const deaths = Object.entries(causes_of_death)
    .filter(([, count]) => count > 0)
    .sort(([, a], [, b]) => b - a)
    .map(([cause, count]) => `${cause.replace("_", " ")} ${formatValue("survival", count / episodes)}`);
  return `${formatTable([[name, "mean", "95% interval"], ...rows])}\n\nDeaths: ${deaths.join(", ") || "none"}`;
}

function describeMany(conditions: readonly ConditionSummary[]): string {
  const cells = (metric: string, estimate: Estimate, signed = false) => [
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
            formatP(of.survival.p_holm),
            ...cells("return", of.return, true),
            formatP(of.return.p_holm),
            formatEffectSize(of.return.cohens_d),
          ],
        ]
      : [],
  );
  const tables = [formatTable([["condition", "survival", "95%", "return", "95%", "meals", "bites"], ...means])];
  if (effects.length > 0)
    tables.push(
      formatTable(
        [["paired effect of", "against", "survival", "95%", "p, Holm", "return", "95%", "p, Holm", "d"], ...effects],
        2,
      ),
    );
  for (const metric of Object.keys(conditions[0]?.metrics ?? {}).filter(
    (name) => !USUAL_MEASURES.built_in.includes(name),
  )) {
    const rows = conditions.map(({ name, metrics, effects: of }) => {
      const effect = of?.[metric];
      return [
        name,
        ...cells(metric, metrics[metric] as Estimate),
        ...(effect ? [...cells(metric, effect, true), formatP(effect.p_holm)] : []),
      ];
    });
    tables.push(formatTable([[metric, "mean", "95%", "paired effect", "95%", "p, Holm"], ...rows]));
  }
  return tables.join("\n\n");
}

const MOST_PAIRS = 5;
const MOST_POINTS = 20;

function describeAttribution(result: Attribution): string {
  const tables = chiefMeasures(result.total).flatMap((metric) => {
    const pairs = interactionsTable(result, metric, MOST_PAIRS);
    return [formatTable(factorsTable(result, metric)), ...(pairs.length > 1 ? [formatTable(pairs, 2)] : [])];
  });
  return [...tables, LESION_CAVEAT].join("\n\n");
}

function describePoints(conditions: readonly ConditionSummary[]): string {
  const [{ labels, metrics }] = conditions as [ConditionSummary];
  const [keys, measures] = [Object.keys(labels), chiefMeasures(metrics)];
  const rows = conditions
    .slice(0, MOST_POINTS)
    .map((own) => [
      ...Object.values(own.labels).map((label) =>
        String(typeof label === "number" ? Number(label.toPrecision(5)) : label),
      ),
      ...measures.map((metric) => formatValue(metric, own.metrics[metric]?.mean ?? null)),
    ]);
  const rest = conditions.length - rows.length;
  return (
    formatTable([[...keys, ...measures], ...rows]) +
    (rest > 0 ? `\nand ${formatCount(rest)} more, which --json and a bundle have` : "")
  );
}

function describeFindings(summary: Summary): string {
  const { conditions, factors, sensitivity } = summary;
  const first = conditions[0] as ConditionSummary;
  if (factors) return describeAttribution(summary as Summary & Attribution);
  if (sensitivity)
    return [
      ...chiefMeasures(sensitivity).map((metric) => formatTable(sensitivityTable(sensitivity, metric))),
      "Each is a share of the variance, with a 95% interval over the design's points.",
    ].join("\n\n");
  if (POINT in first.labels) return describePoints(conditions);
  return conditions.length === 1 ? describeOne(first) : describeMany(conditions);
}

export function describeSummary(summary: Summary): string {
  const { conditions, seeds, episodes, steps, digest } = summary;
  const units = POINT in (conditions[0]?.labels ?? {}) ? "" : `Intervals are over ${describeUnits(conditions)}.\n`;
  const one =
    /^\d+$/.test(seeds) &&
    `the one seed ${seeds}${episodes === conditions.length && Number(seeds) > 1 ? ` (for ${seeds} seeds, write 0..${Number(seeds) - 1})` : ""}`;
  const played = `${formatCount(episodes)} ${episodes === 1 ? "episode" : "episodes"} of ${one || `seeds ${seeds.length > 60 ? `${seeds.slice(0, 60)}…` : seeds}`}`;
  const caveat = conditions.some(({ policy }) => policy === "oracle") ? "The oracle reads the true state. " : "";
  return `${describeFindings(summary)}\n\n${caveat}${units}${played}, ${formatCount(steps)} steps; digest ${digest}`;
}
