// The findings of an attribution or of a sampled design, whose conditions are too many to be read one by one.

import { figure, type Html, html, tableOfText } from "../../report/html.js";
import { dotPlot, extentOf, gridPlot } from "../../report/plots.js";
import { COLOURS, inGroups, TITLE_PX } from "../../report/svg.js";
import { wrap } from "../../report/text.js";
import { measureOf } from "../../rollout/measures.js";
import { SHARE } from "../../stats/scale.js";
import type { Attribution } from "../attribution/tally.js";
import { formatValue } from "../format.js";
import type { SampledDesign } from "../plan/design.js";
import type { Plan } from "../plan/plan.js";
import type { Summary } from "../summary.js";
import {
  chiefMeasures,
  factorsTable,
  interactionsTable,
  LESION_CAVEAT,
  rankedBy,
  sensitivityTable,
} from "../tables.js";

const MOST_FACTORS = 24;
const MOST_SCATTERED = { keys: 6, points: 1024 };

const titleOf = (metric: string, { measures }: Plan) => measureOf(metric, measures).title ?? metric;

/** Blue above zero, and orange below. */
function interactionMap({ interactions }: Attribution, order: string[], metric: string): object[] {
  const values = interactions.map(({ names, effects }) => {
    const [name = "", column = ""] = names.toSorted((a, b) => order.indexOf(b) - order.indexOf(a));
    const { mean = null, p_holm = null } = effects[metric] ?? {};
    return { name, column, mean, text: (p_holm ?? 1) < 0.05 ? formatValue(metric, mean, true) : "" };
  });
  const reach = Math.max(1e-9, ...values.map(({ mean }) => Math.abs(mean ?? 0)));
  const color = {
    field: "mean",
    type: "quantitative",
    legend: null,
    scale: { domain: [-reach, 0, reach], range: [COLOURS[1], "#f7f7f7", COLOURS[5]], interpolate: "rgb" },
  };
  return gridPlot(values, { rows: order.slice(1), columns: order.slice(0, -1), color });
}

async function attributionOf(plan: Plan, result: Attribution, metric: string): Promise<Html> {
  const title = titleOf(metric, plan);
  const ranked = rankedBy(result.factors, ({ effects }) => effects[metric]);
  const values = ranked.slice(0, MOST_FACTORS).map(({ name, effects }) => ({ name, ...effects[metric] }));
  const format = measureOf(metric).scale?.range === SHARE ? "+%" : undefined;
  const omission = ranked.length > MOST_FACTORS ? ` These are the ${MOST_FACTORS} largest.` : "";
  const dots = figure(
    dotPlot([{ title: `${title}: what having each adds`, format, values }], true),
    `Shapley values, with 95% intervals.${omission}`,
  );
  const hasPairs = interactionsTable(result, metric, 1).length > 1;
  const pairs =
    "Interactions, numbered where they differ from zero. Blue pairs add more together than apart, and orange ones less.";
  const [first] = values;
  return html`<h2>${title}</h2><p>All together add ${formatValue(metric, result.total[metric]?.mean ?? null, true)}${
    first?.mean ? `, and the largest part is that of ${first.name}, ${formatValue(metric, first.mean, true)}` : ""
  }.</p>${await dots}${
    hasPairs &&
    (await figure(
      interactionMap(
        result,
        ranked.map(({ name }) => name),
        metric,
      ),
      pairs,
    ))
  }
<details><summary>The values as a table</summary>${tableOfText(factorsTable(result, metric))}</details>`;
}

function scatterPlot(plan: Plan, { conditions }: Summary, keys: string[], metric: string): object[] {
  // Of a Sobol design, only the first row of each point is independent of the rest.
  const design = plan.design as SampledDesign;
  const every = design.kind === "sobol" ? design.keys.length + 2 : 1;
  const shown = conditions.filter((_, at) => at % every === 0).slice(0, MOST_SCATTERED.points);
  const axis = (field: string, title: string, scale: object) => ({
    field,
    type: "quantitative",
    scale,
    axis: { title: wrap(title, 150, TITLE_PX), tickCount: 4 },
  });
  const domain = extentOf(shown.map(({ metrics }) => metrics[metric]?.mean));
  const panels = keys.map((key) => ({
    data: { values: shown.map(({ labels, metrics }) => ({ x: labels[key], y: metrics[metric]?.mean })) },
    width: 160,
    height: 130,
    mark: { type: "circle", size: 14, opacity: 0.5, color: COLOURS[0], aria: false },
    encoding: { x: axis("x", key, { zero: false }), y: axis("y", titleOf(metric, plan), { domain, nice: true }) },
  }));
  return inGroups(panels, 9).map((concat) => ({ columns: 3, concat }));
}

async function sampleOf(plan: Plan, summary: Summary, metric: string): Promise<Html> {
  const { sensitivity } = summary;
  const ranked = rankedBy(Object.entries(sensitivity?.[metric] ?? {}), ([, { total }]) => total).slice(0, MOST_FACTORS);
  const keys = sensitivity
    ? ranked.slice(0, MOST_SCATTERED.keys).map(([key]) => key)
    : (plan.design as SampledDesign).keys.slice(0, MOST_FACTORS);
  const panel = (title: string, order: "first" | "total") => ({
    title,
    values: ranked.map(([name, indices]) => ({ name, ...indices[order] })),
  });
  const indices =
    sensitivity &&
    html`${await figure(dotPlot([panel("Alone", "first"), panel("With interactions", "total")], true), "Sobol's indices: the share of the variance that each key explains, with 95% intervals over the points.")}
<details><summary>The indices as a table</summary>${tableOfText(sensitivityTable(sensitivity, metric))}</details>`;
  return html`<h2>${titleOf(metric, plan)}</h2>${indices}${await figure(scatterPlot(plan, summary, keys, metric), "The mean at each point, while all the other keys vary too.")}`;
}

export async function designSections(plan: Plan, summary: Summary): Promise<Html> {
  const sections: Html[] = [];
  for (const metric of chiefMeasures(summary.conditions[0]?.metrics ?? {}))
    sections.push(
      await (summary.factors
        ? attributionOf(plan, summary as Summary & Attribution, metric)
        : sampleOf(plan, summary, metric)),
    );
  const orders = summary.permutations ? `${summary.permutations} sampled orders` : "every order";
  const preface = html`<p>A factor's Shapley value is what having it adds, on average over ${orders} in which the factors could be added
(Keinan et al., 2004). The values add up to intact less all lesioned. <strong>${LESION_CAVEAT}</strong></p>`;
  return html`${summary.factors && preface}${sections}<p>summary.json has every measure, and every condition.</p>`;
}
