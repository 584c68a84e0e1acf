// BIONG's five claim tests. Scores are shares of episodes passed, with reflexes off.

import { countWeights, modulesOf } from "../brain/architecture.js";
import { architectureOf } from "../brain/design.js";
import { encodeBrain } from "../brain/file.js";
import { registry } from "../registry/index.js";
import { meanOf } from "../stats/moments.js";
import { needs, type Requirement } from "../stats/requirement.js";
import { initWeights } from "../train/init-weights.js";
import { matrixOf } from "./noise.js";
import { gainOver, overRuns, overVariants } from "./over-runs.js";
import { FULL, NOISE_LEVELS, trainedIn } from "./study.js";
import { SETS, type Subjects } from "./subjects.js";
import { type Verdict, verdictOn } from "./verdict.js";

export const AUSTERE = { world: { reward: "austere" } };
/** What claims 1, 2 and 5 also need: no help at evaluation, and no reliance on shaped rewards. */
function unaidedVerdict(
  subjects: Subjects,
  claim: string,
  variant: string,
  scenarios: string[],
  own: Requirement[],
): Verdict {
  const { arbitration, prior_strength } = subjects.recipeOf(variant).brain;

  const shared = [
    ...scenarios.map((name) =>
      needs(`${name} under austere reward`, overRuns(subjects.successes(variant, [name], AUSTERE)), "≥", 0.5),
    ),
    needs("steering at evaluation", Number(arbitration === "constrained"), "≤", 0),
  ];
  const caveats =
    arbitration === "fixed"
      ? ["arbitration is fixed"]
      : prior_strength > 0.25
        ? ["the arbiter starts as the fixed sums"]
        : [];
  return verdictOn(subjects, claim, scenarios, [...own, ...shared], caveats);
}

/** Adds each run's brain as it was before training: whole, or only its reflexes and proposers. */
function addUntrained(subjects: Subjects, name: "untrained" | "reflex_only", variant: string): string {
  const { brain } = subjects.recipeOf(variant);
  const whole = architectureOf(brain);
  const architecture = name === "untrained" ? whole : { ...whole, action_center: null, motor_cortex: null };
  const brains = Array.from({ length: subjects.study.runs }, (_, run) => {
    const weights = initWeights(modulesOf(whole), run, brain.prior_strength).slice(
      0,
      countWeights(modulesOf(architecture)),
    );
    return encodeBrain({ architecture, weights, history: null });
  });
  subjects.add(`(${name})`, brains, name === "untrained" ? 0 : 1);
  return `(${name})`;
}

function learning(subjects: Subjects): Verdict {
  const [variant, scenarios] = ["no_privileged_inputs", [...SETS.escape, ...SETS.shelter]];
  const gain = gainOver(
    subjects.successes(variant, scenarios),
    subjects.successes(addUntrained(subjects, "untrained", variant), scenarios),
  );
  const { lesion } = subjects.brainOf(variant).architecture;
  const leaks = registry.audit.filter(({ name, privileged }) => privileged && !lesion.includes(name));
  return unaidedVerdict(subjects, "learning_without_privileged_signals", variant, scenarios, [
    needs("trained − untrained", gain, "≥", 0.15),
    needs("privileged inputs", leaks.length, "≤", 0),
  ]);
}

function escaping(subjects: Subjects): Verdict {
  const trained = subjects.successes(FULL, SETS.escape);
  const reflexOnly = subjects.successes(addUntrained(subjects, "reflex_only", FULL), SETS.escape);
  return unaidedVerdict(subjects, "escape_without_reflex_support", FULL, SETS.escape, [
    needs("trained", overRuns(trained), "≥", 0.6),
    needs("trained − reflexes only", gainOver(trained, reflexOnly), "≥", 0.1),
  ]);
}

function memory(subjects: Subjects): Verdict {
  const gain = gainOver(subjects.successes("modular_recurrent", SETS.shelter), subjects.successes(FULL, SETS.shelter));
  return verdictOn(subjects, "memory_improves_shelter_return", SETS.shelter, [
    needs("recurrent − full", gain, "≥", 0.1),
  ]);
}

const NOISE_SCENARIOS = [...SETS.escape, ...SETS.hunter, "food_vs_predator_conflict"];

const successesIn = (subjects: Subjects, trained: string, noise: string) =>
  subjects.successes(trainedIn(trained), NOISE_SCENARIOS, { world: { noise } });

export const successUnderNoise = (subjects: Subjects) =>
  matrixOf((trained, noise) => meanOf(successesIn(subjects, trained, noise)));

function robustness(subjects: Subjects): Verdict {
  // By the level trained under, and then by run.
  const rows = NOISE_LEVELS.map((trained) => {
    const others = NOISE_LEVELS.filter((noise) => noise !== trained).map((noise) =>
      successesIn(subjects, trained, noise),
    );
    return successesIn(subjects, trained, trained).map((own, run) => ({
      own,
      others: meanOf(others.map((runs) => runs[run] as number)),
    }));
  });
  return verdictOn(subjects, "noise_preserves_threat_valence", NOISE_SCENARIOS, [
    needs("off-diagonal", overVariants(rows.map((runs) => runs.map(({ others }) => others))), "≥", 0.6),
    needs(
      "diagonal − off-diagonal",
      overVariants(
        rows.map((runs) => runs.map(({ own, others }) => own - others)),
        [-1, 1],
      ),
      "≤",
      0.15,
    ),
  ]);
}

/** In bits. */
function jensenShannon(p: readonly number[], q: readonly number[]): number {
  const from = (own: readonly number[], other: readonly number[]) =>
    own.reduce(
      (sum, chance, at) =>
        sum + (chance === 0 ? 0 : chance * Math.log2((2 * chance) / (chance + (other[at] as number)))),
      0,
    );
  return (from(p, q) + from(q, p)) / 2;
}

function specialisation(subjects: Subjects): Verdict {
  // The pincer is in both V and O, so it cancels.
  const bias = (variant: string) => {
    const olfactory = subjects.successes(variant, ["olfactory_ambush"]);
    const visual = subjects.successes(variant, ["visual_hunter_open_field"]);
    return overRuns(
      visual.map((success, run) => (success - (olfactory[run] as number)) / 2),
      [-0.5, 0.5],
    );
  };
  const engaged = subjects
    .scores(FULL, SETS.hunter)
    .map((scores) => scores.filter(({ checks }) => checks.engagement === 1).length);
  const divergences = ["visual_cortex", "sensory_cortex"].map((cortex) => {
    const [visual = [], olfactory = []] = ["visual_step", "olfactory_step"].map((among) => {
      const chances = registry.actions.map((action) => [action, { mean: `brain.chance.${cortex}.${action}`, among }]);
      return subjects.measure(FULL, SETS.hunter, Object.fromEntries(chances));
    });
    return visual.map((chances, run) => jensenShannon(chances, olfactory[run] ?? []));
  });
  return unaidedVerdict(subjects, "specialization_emerges_with_multiple_predators", FULL, SETS.hunter, [
    needs("V − O without the visual cortex", bias("drop_visual_cortex"), "≤", -0.1),
    needs("V − O without the sensory cortex", bias("drop_sensory_cortex"), "≥", 0.1),
    needs("scenarios always engaged", overRuns(engaged, [0, SETS.hunter.length]), "≥", 2),
    needs(
      "divergence",
      overRuns(engaged.map((_, run) => meanOf(divergences.map((runs) => runs[run] as number)))),
      "≥",
      0.1,
    ),
  ]);
}

export const testClaims = (subjects: Subjects): Verdict[] =>
  [learning, escaping, memory, robustness, specialisation].map((test) => test(subjects));
