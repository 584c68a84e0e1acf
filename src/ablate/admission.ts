// The rule for admitting a sixth proposer: the ladder below it must be sound first.

import { A4 } from "../brain/design.js";
import type { CandidateName } from "../registry/extensions.js";
import { momentsOf, pooledDeviationOf } from "../stats/moments.js";
import { needs, type Requirement } from "../stats/requirement.js";
import { AUSTERE } from "./claims.js";
import { gainOver, overRuns, runsOf } from "./over-runs.js";
import type { ProbeResult } from "./probes.js";
import { FULL } from "./study.js";
import { GATE_SCENARIOS, SETS, type Subjects } from "./subjects.js";
import { type Verdict, verdictOn } from "./verdict.js";

/** Where losing each proposer should show. */
const OWN_SCENARIOS: Record<(typeof A4)[number], string[]> = {
  visual_cortex: ["visual_hunter_open_field", "visual_olfactory_pincer"],
  sensory_cortex: ["olfactory_ambush", "visual_olfactory_pincer"],
  hunger_center: ["open_field_foraging", "exposed_day_foraging", "food_deprivation"],
  sleep_center: [...SETS.shelter, "sleep_vs_exploration_conflict"],
  alert_center: [...SETS.escape, "food_vs_predator_conflict"],
};

/** A proposer with more of the contribution than this has taken over. */
const COLLAPSED_SHARE = 0.7;

/** Behaviour alone counts, since a missing proposer fails the checks that name it whatever the spider does. */
const behaviour = (subjects: Subjects, variant: string, scenarios: readonly string[]) =>
  subjects.successes(variant, scenarios, {}, "behaviour_success");

function ladderRequirements(subjects: Subjects, probes: readonly ProbeResult[]): Requirement[] {
  const [a2 = [], a3 = [], a4 = []] = ["three_center_modular", "four_center_modular", FULL].map((rung) =>
    subjects.successes(rung, GATE_SCENARIOS, AUSTERE),
  );
  const shares = subjects.measure(
    FULL,
    GATE_SCENARIOS,
    Object.fromEntries(A4.map((name) => [name, { mean: `brain.share.${name}` }])),
  );
  const variances = shares.map((run) => momentsOf(Float64Array.from(run)).squares / run.length);
  const failedProbes = probes.filter(({ level, outcome }) => level === 4 && outcome !== "passed");
  return [
    needs("A2 on the gate scenarios", overRuns(a2), "≥", 0.5),
    needs("A3 − A2", gainOver(a3, a2), "≥", -0.05),
    needs("A4 − A2", gainOver(a4, a2), "≥", -0.1),
    needs("failed probes", failedProbes.length, "≤", 0),
    needs("variance of contribution shares", overRuns(variances), ">", 0.01),
    needs("largest contribution share", overRuns(shares.map((run) => Math.max(...run))), "≤", COLLAPSED_SHARE),
    ...A4.map((name) => {
      const own = OWN_SCENARIOS[name];
      return needs(
        `deficit without ${name}`,
        gainOver(behaviour(subjects, FULL, own), behaviour(subjects, `drop_${name}`, own)),
        ">",
        0,
      );
    }),
  ];
}

const HUNGER_AGAINST_SLEEP = ["two_shelter_tradeoff"];

const CANDIDATE_SCENARIOS: Record<CandidateName, string[]> = {
  olfactory_center: ["olfactory_visual_dissociation"],
  nociceptive_center: ["pain_escape_latency"],
  arousal_center: ["arousal_state_transition"],
  metabolic_regulation_center: HUNGER_AGAINST_SLEEP,
  thermoregulation_center: HUNGER_AGAINST_SLEEP,
};

/** Two deficits that point more nearly the same way than this are alike. */
const ALIKE_COSINE = 0.8;
/** Of success rates over runs, so that d stays finite where every run scores the same. */
const LEAST_DEVIATION = 0.01;

/** Cohen's d, with Welch's interval for the difference on the same scale. */
export function effectSizeOf(values: readonly number[], control: readonly number[]) {
  const { mean, low, high } = gainOver(values, control);
  const deviation = pooledDeviationOf(runsOf(values).values, runsOf(control).values);

  const scaled = (end: number | null) => (end === null ? null : end / Math.max(deviation, LEAST_DEVIATION));
  return { mean: scaled(mean), low: scaled(low), high: scaled(high) };
}

function candidateRequirements(subjects: Subjects, variant: string, own: string[]): Requirement[] {
  const [a5, a4] = [behaviour(subjects, variant, own), behaviour(subjects, FULL, own)];
  const everywhere = [...new Set([...Object.values(OWN_SCENARIOS), ...Object.values(CANDIDATE_SCENARIOS)].flat())];
  const deficit = (whole: string, lacking: string, run: number) =>
    everywhere.map(
      (name) =>
        (behaviour(subjects, whole, [name])[run] as number) - (behaviour(subjects, lacking, [name])[run] as number),
    );
  const likenesses = a5.map((_, run) => {
    const ours = deficit(variant, FULL, run);
    const cosines = A4.map((name) => {
      const theirs = deficit(FULL, `drop_${name}`, run);
      const product = ours.reduce((sum, value, at) => sum + value * (theirs[at] as number), 0);
      return product / (Math.hypot(...ours) * Math.hypot(...theirs)) || 0;
    });
    return Math.max(...cosines);
  });
  const onGates = (name: string) => subjects.successes(name, GATE_SCENARIOS, AUSTERE);
  return [
    ...(own === HUNGER_AGAINST_SLEEP ? [needs("A4, with hunger against sleep", overRuns(a4), "≤", 0.5)] : []),
    needs(`d against A4 on ${own.join(", ")}`, effectSizeOf(a5, a4), "≥", 0.3),
    needs("A5 − A4 on the gate scenarios", gainOver(onGates(variant), onGates(FULL)), "≥", -0.05),
    needs("likeness of its deficit to another proposer's", overRuns(likenesses, [-1, 1]), "≤", ALIKE_COSINE),
  ];
}

/** A verdict on the ladder, and one on each variant that has a candidate. */
export function testAdmission(subjects: Subjects, probes: readonly ProbeResult[]): Verdict[] {
  const ladder = ladderRequirements(subjects, probes);
  const unmet = needs("unmet conditions of the ladder", ladder.filter(({ holds }) => !holds).length, "≤", 0);
  const candidates = subjects.study.variants.flatMap(({ name, recipe: { brain } }) => {
    const own = brain.candidate && CANDIDATE_SCENARIOS[brain.candidate];
    return own
      ? verdictOn(subjects, `${name}_is_admitted`, own, [unmet, ...candidateRequirements(subjects, name, own)])
      : [];
  });
  return [verdictOn(subjects, "a5_may_be_tried", GATE_SCENARIOS, ladder), ...candidates];
}
