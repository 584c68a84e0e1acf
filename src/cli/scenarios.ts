import { type ScenarioResult, type Scorecard, scenarios } from "../scenario/scenarios.js";
import type { Estimate } from "../stats/estimate.js";
import { formatEstimate, formatUnits, percents } from "../stats/format.js";
import { changesOf, type WorldFlags } from "./flags.js";
import { formatTable, printJson } from "./output.js";

const percent = percents(0);
const withInterval = (estimate: Estimate | undefined) => (estimate ? formatEstimate(estimate, percent) : "");

function describeSuite(result: ScenarioResult, index: number): string {
  const { suite = "", scenarios: count, passed, behaviour_passed } = result.suites[index] ?? {};
  const cards: Scorecard[] = [result, result.baselines.stay, result.baselines.random];
  const rows = result.scenarios.flatMap(({ name, suite: own, checks }, row) => {
    if (own !== suite) return [];
    const having = (test: (rate: number | null) => boolean) =>
      Object.keys(checks).filter((check) => test(checks[check] ?? null));
    const failed = having((rate) => rate !== null && rate < 1).map(
      (check) => `${check} ${percent(checks[check] ?? 0)}`,
    );
    const skipped = having((rate) => rate === null).map((check) => `${check} n/a`);
    const label = result.trained_on.includes(name) ? `${name} *` : name;
    return [
      [
        label,
        [...failed, ...skipped].join(", "),
        ...cards.map((card) => withInterval(card.scenarios[row]?.estimates.success)),
      ],
    ];
  });
  const table = formatTable(
    [
      [suite, "checks that do not always pass", result.policy, "stay", "random"],
      ...rows,
      ["episode success", "", ...cards.map((card) => withInterval(card.suites[index]?.estimate))],
      ["passed in every episode", "", ...cards.map((card) => `${card.suites[index]?.passed} of ${count}`)],
    ],
    2,
  );
  return behaviour_passed === passed
    ? table
    : `${table}\nBy behaviour alone, as stay and random are judged: ${behaviour_passed} of ${count}.`;
}

export async function run(names: string[], flags: WorldFlags & { json?: boolean }): Promise<void> {
  const result = await scenarios(names.length > 0 ? { scenarios: names } : {}, await changesOf(flags));
  if (flags.json) return printJson(result);
  console.log(result.suites.map((_, index) => describeSuite(result, index)).join("\n\n"));
  const units = new Set(result.scenarios.map(({ estimates }) => formatUnits(estimates.success)));
  console.log(
    `\n${result.episodes} episodes of each scenario. Intervals cover 95%, and are over ${[...units].join(", or ")}.`,
  );
  if (result.trained_on.length > 0) console.log("* The brain was trained on this scenario's start.");
}
