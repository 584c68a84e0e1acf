// What a sweep's report says first: what was run, and what was found.

import { isDeepStrictEqual } from "node:util";
import { isRecord } from "../../config/parsing.js";
import { presetOf } from "../../config/preset-names.js";
import { resolveWorld } from "../../config/world.js";
import { labelOf } from "../../policies/scripted.js";
import { type Html, html } from "../../report/html.js";
import { formatCount, formatCounted } from "../../stats/format.js";
import { formatInterval, formatValue } from "../format.js";
import { POINT, shortKey, VARIANT } from "../plan/axes.js";
import type { Condition, Plan } from "../plan/plan.js";
import type { ConditionSummary, Estimate, Summary } from "../summary.js";
import { chiefMeasures, rankedBy } from "../tables.js";

const MOST_NAMED = { settings: 12, ofSection: 4, effects: 3, letters: 80 };

export const sayEstimate = (metric: string, estimate: Estimate, signed = false) =>
  `${formatValue(metric, estimate.mean, signed)} ${formatInterval(metric, estimate)}`.trim();

/** As key=value: what all of `values` agree on, where that is not the usual. */
function sharedSettings(values: readonly unknown[], usual: unknown, key = ""): string[] {
  const [first] = values;
  const agree = values.every((own) => isDeepStrictEqual(own, first));
  if (agree && (first === undefined || isDeepStrictEqual(first, usual))) return [];
  if (key === "map" || key === "noise") {
    if (!agree) return [];
    const preset = presetOf(key, first);
    if (preset || key === "map") return [`${key}=${preset ?? "(its own)"}`];
  }
  if (values.every(isRecord)) {
    const inner = Object.keys(values[0] ?? {}).flatMap((name) =>
      sharedSettings(
        values.map((own) => own[name]),
        isRecord(usual) ? usual[name] : undefined,
        key ? `${key}.${name}` : name,
      ),
    );
    return key && inner.length > MOST_NAMED.ofSection ? [`${key} (${inner.length} keys)`] : inner;
  }
  const text = JSON.stringify(first)?.replaceAll('"', "") ?? "";
  return agree ? [`${key}=${text.length > MOST_NAMED.letters ? `${text.slice(0, MOST_NAMED.letters)}…` : text}`] : [];
}

export function describeSettings(conditions: readonly Partial<Condition>[]): Html | false {
  const settings = sharedSettings(
    conditions.map(({ world, lesion = [], interventions, params }) => ({ ...world, lesion, interventions, params })),
    { ...resolveWorld({}), lesion: [] },
  );
  const more = settings.length - MOST_NAMED.settings;
  const named = settings.slice(0, MOST_NAMED.settings).map((own, at) => html`${at > 0 && ", "}<code>${own}</code>`);
  return (
    settings.length > 0 &&
    html` These settings differ from the defaults throughout: ${named}${more > 0 && `, and ${more} more`}.`
  );
}

export function describeRun(plan: Plan, summary: Summary, shard: string | null): Html {
  const { conditions } = summary;
  const kinds: Record<string, string> = {
    [VARIANT]: summary.factors ? "combinations of lesions" : "named variants",
    [POINT]: "sampled points",
  };
  const design = plan.axes
    .map(({ key, labels }) => `${formatCount(labels.length)} ${kinds[key] ?? `values of ${shortKey(key)}`}`)
    .join(" × ");
  const policies = [...new Set(plan.conditions.map(({ policy }) => labelOf(policy)))];
  const who = policies.length === 1 ? `The policy ${policies[0]}` : `${formatCount(policies.length)} policies`;
  const episodes = `${formatCounted(conditions[0]?.episodes ?? 0, "episode")} of seeds ${summary.seeds}${shard ? ` (shard ${shard} only)` : ""}`;
  const what =
    conditions.length > 1
      ? `${formatCount(conditions.length)} conditions (${design}), each on the same ${episodes}: ${formatCount(summary.steps)} steps in all.`
      : `${episodes}: ${formatCount(summary.steps)} steps.`;
  return html`${who} played ${what}${describeSettings(plan.conditions)}`;
}

function describeDesign({ factors, sensitivity }: Summary, metric: string): string | undefined {
  const [factor] = rankedBy(factors ?? [], ({ effects }) => effects[metric]);
  const [key] = rankedBy(Object.entries(sensitivity?.[metric] ?? {}), ([, { total }]) => total);
  const part = factor?.effects[metric];
  if (part?.mean)
    return `The largest part of ${metric} is owed to ${factor?.name}: ${sayEstimate(metric, part, true)}.`;
  if (key?.[1].total.mean)
    return `The key that explains most of the variance of ${metric} is ${key[0]}, with a total index of ${key[1].total.mean.toFixed(2)}.`;
}

function describeMeasure(conditions: readonly ConditionSummary[], metric: string, isDesign: boolean): string {
  const meanOf = ({ metrics }: ConditionSummary) => metrics[metric]?.mean ?? 0;
  const sorted = conditions.toSorted((a, b) => meanOf(a) - meanOf(b));
  const [low, high] = [sorted[0], sorted.at(-1)] as [ConditionSummary, ConditionSummary];
  if (conditions.length === 1) return `Mean ${metric} was ${sayEstimate(metric, low.metrics[metric] as Estimate)}.`;
  if (meanOf(low) === meanOf(high)) return `Mean ${metric} was ${formatValue(metric, meanOf(low))} in every condition.`;
  const end = (own: ConditionSummary) => `${formatValue(metric, meanOf(own))}${isDesign ? "" : ` (${own.name})`}`;
  return `Mean ${metric} ran from ${end(low)} to ${end(high)}.`;
}

function describeEffects(conditions: readonly ConditionSummary[], metric: string): string | false {
  const effects = conditions.flatMap(({ name, effects }) => (effects?.[metric] ? { name, ...effects[metric] } : []));
  const clear = effects
    .filter(({ p_holm }) => (p_holm ?? 1) < 0.05)
    .sort((a, b) => Math.abs(b.mean ?? 0) - Math.abs(a.mean ?? 0));
  const named = clear.slice(0, MOST_NAMED.effects).map((own) => `${own.name}, ${sayEstimate(metric, own, true)}`);
  const list = named.length > 0 ? `${clear.length > named.length ? ". The largest" : ""}: ${named.join("; ")}` : "";
  return (
    effects.length > 0 &&
    `Of ${formatCounted(effects.length, "comparison")} with a control, ${formatCount(clear.length)} clearly changed ${metric} (adjusted p below 0.05)${list}.`
  );
}

/** A line for each of the chief measures. */
export function describeFindings(plan: Plan, summary: Summary): Html[] {
  const { conditions } = summary;
  return chiefMeasures(conditions[0]?.metrics ?? {}).map((metric, at) => {
    const sentences = plan.design
      ? (describeDesign(summary, metric) ?? describeMeasure(conditions, metric, true))
      : html`${describeMeasure(conditions, metric, false)} ${describeEffects(conditions, metric)}`;
    return html`${at > 0 && html`<br>`}${sentences}`;
  });
}
