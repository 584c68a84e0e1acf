// Each variant's results over its runs, against the control's.

import { contextOf, countWeights, EVIDENCE_ENTRIES, modulesOf } from "../brain/architecture.js";
import { changeResolved } from "../config/overrides.js";
import { resolveWorld, type World } from "../config/world.js";
import { type Agent, BASELINES, scripted, subjectOf } from "../policies/agent.js";
import { usualMeasuresIn } from "../rollout/measures.js";
import { estimateSuite } from "../scenario/success.js";
import { estimateDifference } from "../stats/contrast.js";
import { type Estimate, estimateMean, orNull } from "../stats/estimate.js";
import { cohensD, meanOf } from "../stats/moments.js";
import { type Adjusted, adjustByHolm } from "../stats/multiple.js";
import { SHARE } from "../stats/scale.js";
import { VARIANT } from "../sweep/plan/axes.js";
import type { Plan } from "../sweep/plan/plan.js";
import type { Summary } from "../sweep/summary.js";
import { unseen } from "../train/recipe.js";
import { runsOf } from "./over-runs.js";
import { NOISE_LEVELS, trainedIn } from "./study.js";
import type { Subjects } from "./subjects.js";

export const OUTCOMES = ["survival", "return", "episode_success", "suite_success"] as const;
export type StudyOutcome = (typeof OUTCOMES)[number];
type Reported = StudyOutcome | "score";

/** A scripted policy has no runs, so its interval is that of its episodes. */
export interface OverRuns extends Estimate {
  /** One for each run. */
  values: number[];
  /** From the control, by Welch's method; null for the control and the scripted policies. */
  difference: Adjusted | null;
  /** Against the control; null if the two differ and neither has any spread. */
  cohens_d: number | null;
}

export interface VariantResult extends Record<StudyOutcome, OverRuns> {
  name: string;
  /** Only in a world with a goal. */
  score?: OverRuns;
  /** Null for a scripted policy. */
  weights: number | null;
  /** What differs from the control so that no one cause can be named. */
  confounds: string[];
}

const LARGEST_FAIR_RATIO = 1.2;

const underNoise = (agent: Agent, noise: string) => `${agent.policy}, in ${noise} noise`;

/** Every run of every variant, and the scripted policies, on the same episodes of the control's first world. */
export function holdoutPlan(subjects: Subjects): Plan {
  const { title, variants, seeds, analyses } = subjects.study;
  const world = unseen(variants[0]?.recipe.worlds[0] as World, "holdout");
  const entry = (name: string, agent: Agent, own: World, control: number | null) => ({
    name,
    labels: [name],
    ...agent,
    world: subjectOf(agent, subjects.loader.models, own).world,
    control,
  });
  const noisy = (analyses.includes("noise_matrix") ? NOISE_LEVELS : []).flatMap((noise) => {
    const own = resolveWorld(changeResolved(world, [{ keys: ["noise"], value: noise }]));
    return NOISE_LEVELS.flatMap((trained) => subjects.agentsOf(trainedIn(trained))).map((agent) =>
      entry(underNoise(agent, noise), agent, own, null),
    );
  });
  const conditions = [
    ...variants.flatMap(({ name }, index) =>
      subjects.agentsOf(name).map((agent, run) => entry(agent.policy, agent, world, index > 0 ? run : null)),
    ),
    ...BASELINES.map((name) => entry(name, scripted(name), world, null)),
    ...noisy,
  ];
  const used = new Set(conditions.map(({ model }) => model));
  const models = Object.fromEntries(Object.entries(subjects.loader.models).filter(([hash]) => used.has(hash)));
  return {
    title,
    seeds,
    episodes: 1,
    measures: usualMeasuresIn(conditions),
    occupancy: false,
    axes: [{ key: VARIANT, labels: conditions.map(({ name }) => name) }],
    conditions,
    models,
  };
}

/** For each run of a variant. */
export const holdoutMeans = (
  subjects: Subjects,
  { conditions }: Summary,
  name: string,
  metric: "survival" | "return" | "score",
  noise?: string,
) =>
  subjects.agentsOf(name).map((agent) => {
    const wanted = noise === undefined ? agent.policy : underNoise(agent, noise);
    return conditions.find((condition) => condition.name === wanted)?.metrics[metric].mean as number;
  });

function factsOf(subjects: Subjects, name: string) {
  const { architecture } = subjects.brainOf(name);
  const { steps, brain } = subjects.recipeOf(name);
  const modules = modulesOf(architecture);
  const later = [
    ...EVIDENCE_ENTRIES.map(([signal]) => signal),
    ...contextOf("action_center"),
    ...contextOf("motor_cortex"),
  ];
  const read = [...modules.flatMap(({ signals = [] }) => signals), ...(architecture.arbitration ? later : [])];
  const inputs = [...new Set(read)]
    .filter((signal) => !architecture.lesion.includes(signal))
    .sort()
    .join();
  return { weights: countWeights(modules), steps, inputs, credit: brain.credit };
}

export function compareVariants(subjects: Subjects, summary: Summary): VariantResult[] {
  const names = subjects.study.variants.map(({ name }) => name);
  const hasScore = summary.conditions[0]?.metrics.score !== undefined;
  const reported: Reported[] = hasScore ? ["score", ...OUTCOMES] : [...OUTCOMES];
  const valuesOf = (name: string): Record<Reported, number[]> => ({
    score: hasScore ? holdoutMeans(subjects, summary, name, "score") : [],
    survival: holdoutMeans(subjects, summary, name, "survival"),
    return: holdoutMeans(subjects, summary, name, "return"),
    episode_success: subjects.successes(name, ["core"]),
    suite_success: subjects
      .scores(name, ["core"])
      .map((scores) => meanOf(scores.map(({ success }) => Number(success === 1)))),
  });
  const [control, controlFacts] = [valuesOf(names[0] as string), factsOf(subjects, names[0] as string)];
  const scaleOf = (outcome: Reported) => (outcome === "return" ? {} : { range: SHARE });
  const differences = new Map(
    reported.map((outcome) => [
      outcome,
      adjustByHolm(
        names
          .slice(1)
          .map((name) =>
            estimateDifference(runsOf(valuesOf(name)[outcome]), runsOf(control[outcome]), scaleOf(outcome)),
          ),
      ),
    ]),
  );
  const overEpisodes = (name: string, outcome: Reported) => {
    if (outcome === "episode_success") return estimateSuite(subjects.scores(name, ["core"]).flat());
    return outcome === "suite_success"
      ? undefined
      : summary.conditions.find((own) => own.name === name)?.metrics[outcome];
  };
  return [...names, ...BASELINES].map((name, position) => {
    const own = valuesOf(name);
    const facts = names.includes(name) ? factsOf(subjects, name) : undefined;
    const overRuns = (outcome: Reported): OverRuns => {
      const sample = runsOf(own[outcome]);
      return {
        values: own[outcome],
        ...((!facts && overEpisodes(name, outcome)) || estimateMean(sample, scaleOf(outcome))),
        difference: differences.get(outcome)?.[position - 1] ?? null,
        cohens_d: facts ? orNull(cohensD(sample.values, runsOf(control[outcome]).values)) : null,
      };
    };
    const ratio = (facts ?? controlFacts).weights / controlFacts.weights;
    const confounds = [
      ...(Math.max(ratio, 1 / ratio) > LARGEST_FAIR_RATIO ? ["size"] : []),
      ...(["steps", "inputs", "credit"] as const).filter((key) => facts && facts[key] !== controlFacts[key]),
    ];
    const outcomes = Object.fromEntries(reported.map((outcome) => [outcome, overRuns(outcome)])) as Record<
      StudyOutcome,
      OverRuns
    >;
    return { name, weights: facts?.weights ?? null, confounds, ...outcomes };
  });
}
