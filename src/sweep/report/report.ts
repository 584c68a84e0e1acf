// A bundle as one self-contained HTML page.

import { labelOf } from "../../policies/scripted.js";
import { type Content, facts, figure, type Html, html, opening, table } from "../../report/html.js";
import { dotPlot } from "../../report/plots.js";
import { MEASURES, type Metric, measureOf } from "../../rollout/measures.js";
import { formatCount, formatP } from "../../stats/format.js";
import { Bundle } from "../bundle/bundle.js";
import { summaryOf } from "../bundle/resume.js";
import { describeOutdated, outdatedIn } from "../bundle/revisions.js";
import { describeUnits, formatEffectSize, formatInterval, formatValue, replayCommand } from "../format.js";
import { shortKey } from "../plan/axes.js";
import type { Plan } from "../plan/plan.js";
import type { ConditionSummary, Estimate, Summary } from "../summary.js";
import type { Exemplar } from "../tally.js";
import { designSections } from "./designs.js";
import { findMedians } from "./medians.js";
import { describeFindings, describeRun } from "./opening.js";
import { causesOfDeath, heatMap, intervalPlot, occupancyMaps, survivalCurves } from "./plots.js";

/** Past this many conditions a plot with a row or a line for each is unreadable. The tables have them all. */
const MOST_PLOTTED = 200;
/** Longer tables start folded. */
const MOST_UNFOLDED = 36;

const MOST_MAPPED = 12;
const MOST_CELLS = 4096;
const plottedOf = ([first]: readonly ConditionSummary[]): Metric[] =>
  first?.metrics.score ? ["score", "survival", "meals"] : ["survival", "return", "meals"];

const folded = (rows: number, what: string, content: Html) =>
  rows > MOST_UNFOLDED
    ? html`<details><summary>${what} (${formatCount(rows)} rows)</summary>${content}</details>`
    : content;

const withInterval = (metric: string, estimate: Estimate, signed = false) =>
  html`${formatValue(metric, estimate.mean, signed)} <small>${formatInterval(metric, estimate)}</small>`;

/** An even spread of the conditions, and a sentence that says so if some are left out. */
function plotted<T>(items: readonly T[]): [T[], string] {
  if (items.length <= MOST_PLOTTED) return [[...items], ""];
  const every = Math.ceil(items.length / 50);
  return [
    items.filter((_, index) => index % every === 0),
    ` Only one in ${every} of the ${formatCount(items.length)} conditions is drawn.`,
  ];
}

/** The axis along which conditions differ from their controls; of several, the last. */
function comparedAxis({ axes, conditions }: Plan): Plan["axes"][number] | undefined {
  const differs = (axis: number) =>
    conditions.some(({ labels, control }) => control !== null && conditions[control]?.labels[axis] !== labels[axis]);
  return axes.findLast((_, axis) => differs(axis));
}

async function results(plan: Plan, { conditions }: Summary): Promise<Html> {
  const [shown, omission] = plotted(conditions);
  const others = plan.measures.built_in.filter(
    (name): name is Metric => !["survival", "return"].includes(name) && "title" in measureOf(name),
  );
  const rows = conditions.map(({ name, metrics }) => [
    name,
    withInterval("survival", metrics.survival),
    withInterval("return", metrics.return),
    ...others.map(
      (metric) =>
        html`<span title="${formatInterval(metric, metrics[metric])}">${formatValue(metric, metrics[metric].mean)}</span>`,
    ),
  ]);
  const headings = ["Condition", "Survival", "Return", ...others.map((metric) => MEASURES[metric].title)];

  // The compared axis runs across, and the longest of the rest runs down.
  const varied = plan.axes.filter(({ labels }) => labels.length > 1);
  const across = comparedAxis(plan);
  const [down] = varied.filter((axis) => axis !== across).sort((a, b) => b.labels.length - a.labels.length);
  const heatMaps: Html[] = [];
  for (const metric of plottedOf(conditions).slice(0, 2)) {
    if (
      !down ||
      !across ||
      conditions.length / down.labels.length / across.labels.length > 48 ||
      conditions.length > MOST_CELLS
    )
      break;
    const caption = `Mean ${metric} by ${shortKey(down.key)} (rows) and ${shortKey(across.key)} (columns). Lighter is higher.`;
    heatMaps.push(await figure(heatMap(conditions, varied, [down, across], metric), caption));
  }
  const means = () =>
    figure(intervalPlot(shown, "metrics", plottedOf(conditions)), `Means per episode, with 95% intervals.${omission}`);
  return html`<h2>Results</h2>${heatMaps.length > 0 ? heatMaps : conditions.length > 1 && (await means())}
${folded(rows.length, "Means per episode", table(headings, rows))}`;
}

async function effects({ conditions }: Summary): Promise<Html | undefined> {
  const compared = conditions.filter((condition) => condition.effects);
  if (compared.length === 0) return undefined;
  const [shown, omission] = plotted(compared);
  const rows = compared.map(({ name, control, effects: of }) => [
    html`${name} <small>against ${control ?? ""}</small>`,
    ...plottedOf(conditions).flatMap((metric) =>
      of
        ? [withInterval(metric, of[metric], true), formatP(of[metric].p_holm), formatEffectSize(of[metric].cohens_d)]
        : [],
    ),
  ]);
  const headings = ["Condition", ...plottedOf(conditions).flatMap((metric) => [`Change in ${metric}`, "p", "d"])];
  const caption = `Each condition's mean difference from its control on the same episodes, with 95% intervals. Shares change by percentage points. An interval may be narrower than its dot.${omission}`;
  return html`<h2>Paired effects</h2>${await figure(intervalPlot(shown, "effects", plottedOf(conditions)), caption)}
${folded(rows.length, "Paired differences and Cohen's d", table(headings, rows))}`;
}

async function ownMeasures({ measures }: Plan, { conditions }: Summary): Promise<Html[]> {
  const [shown, omission] = plotted(conditions);
  const sections: Html[] = [];
  for (const { name } of measures.own) {
    const panel = (of: "metrics" | "effects", title: string) => ({
      title,
      values: shown.map((own) => ({ name: own.name, ...own[of]?.[name] })),
    });
    const rows = conditions.map(({ name: condition, metrics, effects: of }) => {
      const [mean, effect] = [metrics[name] as Estimate, of?.[name]];
      return [
        condition,
        formatCount(mean.n),
        withInterval(name, mean),
        effect && withInterval(name, effect, true),
        effect && formatP(effect.p_holm),
      ];
    });
    const plot =
      conditions.length > 1 &&
      (await figure(
        dotPlot([panel("metrics", "Mean"), panel("effects", "Paired change")]),
        `${name}, with 95% intervals.${omission}`,
      ));
    sections.push(html`<h2>${name}</h2><p>Measured as <code>${JSON.stringify(measures.definitions[name])}</code>. Episodes with no value are left out.</p>
${plot}${folded(rows.length, name, table(["Condition", "Episodes", "Mean", "Paired change", "p"], rows))}`);
  }
  return sections;
}

async function occupancy(plan: Plan, { conditions }: Summary): Promise<Html | false> {
  const shown = conditions.slice(0, MOST_MAPPED);
  const omission =
    shown.length < conditions.length
      ? ` Only the first ${MOST_MAPPED} conditions are drawn; summary.json has them all.`
      : "";
  const caption = `The share of each condition's ticks that were spent in each cell, on a square-root scale.${omission}`;
  return plan.occupancy && html`<h2>Occupancy</h2>${await figure(occupancyMaps(shown), caption)}`;
}

async function survival(plan: Plan, { conditions }: Summary): Promise<Html> {
  const [shown, omission] = plotted(conditions);
  const [ticks] = plotted(plan.conditions.map(({ world }) => world.max_ticks));
  const curves = survivalCurves(shown, plan.axes, comparedAxis(plan), ticks);
  return html`<h2>Survival</h2>${await figure(curves, `The share of spiders still alive after each tick.${omission}`)}
${await figure(causesOfDeath(shown), `Deaths, by what did the most harm on the last tick.${omission}`)}`;
}

function episodes(folder: string, conditions: readonly ConditionSummary[], medians: readonly Exemplar[]): Html {
  const rows = conditions.flatMap(({ name, best, worst }, index) =>
    Object.entries({ best, median: medians[index] as Exemplar, worst }).map(([rank, episode], position) => [
      position === 0 && name,
      rank,
      formatValue("return", episode.return),
      html`<code>${replayCommand(folder, episode, conditions.length > 1 ? name : undefined)}</code>`,
    ]),
  );
  const list = table(["Condition", "Episode", "Return", "To replay it"], rows, "episodes");
  return html`<h2>Episodes</h2>${folded(rows.length, "The best, median and worst episode of each condition", list)}`;
}

function methods({ manifest, spec }: Bundle, summary: Summary): Html {
  const distinct = (values: string[]) => [...new Set(values)].join("; ");
  const { conditions } = spec.plan;
  const shared = (key: "rules" | "max_ticks") => distinct(conditions.map(({ world }) => String(world[key])));
  const provenance = {
    Policy: distinct(conditions.map(({ policy }) => labelOf(policy))),
    Rules: shared("rules"),
    "Ticks at most": shared("max_ticks"),
    "Digest of results": html`<code>${summary.digest}</code>`,
    "Registry fingerprint": html`<code>${manifest.fingerprint}</code>`,
    "Kernel SHA-256": html`<code>${distinct(manifest.runs.map((run) => run.kernel_sha256))}</code>`,
    Software: distinct(manifest.runs.map((run) => `salticid ${run.salticid} on Node ${run.node}`)),
    Machine: distinct(manifest.runs.map(({ machine }) => `${machine.cpu}, ${machine.cores} cores`)),
  };
  return html`<h2>Methods</h2>
<p>An episode is a pure function of its config, seed and number, and every condition meets the same ones. Intervals cover 95%, and are
over ${describeUnits(summary.conditions)}: Wilson's for a rate over episodes, Bonett and Price's for a paired difference of those, and
otherwise Student's t with a cluster-robust error, widened where few units differ. Each p is adjusted by Holm's method over that
measure's comparisons; the intervals are not.
Cohen's d divides by the two conditions' pooled deviation. The share of night in shelter leaves out episodes that ended before dusk.
The bundle's <code>plan.json</code> holds every condition's full config, and <code>salticid verify</code> checks the bundle and plays
a sample of it again. The world is that of BIONG, by Thales Matheus.</p>
${facts(provenance)}`;
}

/** What a study or a score, which keeps its episodes in a bundle, has to say before the bundle's own results. */
export interface Preface {
  run?: Content;
  found: Content;
  section: Html;
}

export async function sweepPage(folder: string, preface?: Preface): Promise<{ title: string; body: Html }> {
  const bundle = await Bundle.open(folder);
  const { plan } = bundle.spec;
  const summary = await summaryOf(bundle);
  const { conditions } = summary;
  const title = summary.title ?? "A salticid sweep";
  const ofEach = async () =>
    html`${await results(plan, summary)}${await effects(summary)}${await ownMeasures(plan, summary)}${await survival(plan, summary)}${await occupancy(plan, summary)}
${episodes(bundle.folder, conditions, await findMedians(bundle, conditions))}`;
  const run = html`${preface?.run} ${describeRun(plan, summary, bundle.manifest.shard)}`;
  const body = html`${opening(title, run, preface?.found ?? describeFindings(plan, summary))}
<p>Brackets hold 95% intervals. To watch any episode, give this report's folder to <code>salticid view</code>.</p>
${outdatedIn(bundle.spec).map((outdated) => html`<p><strong>Outdated:</strong> ${describeOutdated(outdated)}.</p>`)}
${preface?.section}${await (plan.design ? designSections(plan, summary) : ofEach())}${methods(bundle, summary)}`;
  return { title, body };
}
