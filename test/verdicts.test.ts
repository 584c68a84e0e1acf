// Verdicts on planted scores. Training brains that earn them would take hours.

import { uniformFloat64 } from "pure-rand/distribution/uniformFloat64";
import { mersenne } from "pure-rand/generator/mersenne";
import { expect, test } from "vitest";
import { testAdmission } from "../dist/ablate/admission.js";
import { testClaims } from "../dist/ablate/claims.js";
import { resolveStudy } from "../dist/ablate/study.js";
import { Subjects } from "../dist/ablate/subjects.js";
import { lookupsIn } from "../dist/policies/node/loader.js";

const CANDIDATE = "with_olfactory_center";
const study = resolveStudy({ variants: [CANDIDATE], analyses: ["claims", "admission"] }, lookupsIn());

/** `level` gives a variant's true success on a scenario. Each run is off by up to `noise`. */
function planted(level, seed = 0, noise = 0.02) {
  const random = mersenne(seed);
  const scatter = () => noise * (uniformFloat64(random) + uniformFloat64(random) - 1);
  const drawn = new Map();
  const subjects = Object.create(Subjects.prototype);
  const runsOf = (variant, scenario) => {
    const key = `${variant} ${scenario}`;
    if (!drawn.has(key))
      drawn.set(
        key,
        Array.from({ length: study.runs }, () => level(variant, scenario) + scatter()),
      );
    return drawn.get(key);
  };
  const overRuns = (make) => Array.from({ length: study.runs }, (_, run) => make(run));
  return Object.assign(subjects, {
    study,
    add() {},
    brainOf: () => ({ architecture: { lesion: [] } }),
    scores: (variant, scenarios) =>
      overRuns((run) =>
        scenarios.map((name) => {
          const success = runsOf(variant, name)[run];
          return { success, behaviour_success: success, checks: { engagement: 1 } };
        }),
      ),
    measure: (_, __, measures) =>
      overRuns(() => Object.keys(measures).map((_, at) => (at === 0 ? 0.55 + scatter() : 0.1))),
  });
}

const OWN = {
  drop_visual_cortex: /visual/,
  drop_sensory_cortex: /olfactory_[ap]/,
  drop_hunger_center: /forag/,
  drop_sleep_center: /rest/,
  drop_alert_center: /predator/,
};
const sound = (gain) => (variant, scenario) =>
  0.7 -
  (OWN[variant]?.test(scenario) ? 0.4 : 0) +
  (variant === CANDIDATE && scenario.includes("dissociation") ? gain : 0);
const statuses = (verdicts) => Object.fromEntries(verdicts.map(({ claim, status }) => [claim, status]));

test("a candidate that helps on its own task is admitted", () =>
  expect(statuses(testAdmission(planted(sound(0.25)), []))).toEqual({
    a5_may_be_tried: "allowed",
    [`${CANDIDATE}_is_admitted`]: "allowed",
  }));

test("one that makes no difference meets its condition at most 5% of the time", () => {
  const meets = (seed) =>
    testAdmission(planted(sound(0), seed, 0.2), [])[1].requirements.find(({ name }) => name.startsWith("d against"))
      .holds;
  expect(Array.from({ length: 200 }, (_, seed) => meets(seed)).filter(Boolean).length).toBeLessThanOrEqual(10);
});

test("a claim is allowed by its interval's bound, and not by its mean", () => {
  const memory = (noise) =>
    testClaims(planted((variant) => (variant === "modular_recurrent" ? 0.75 : 0.55), 3, noise)).find(({ claim }) =>
      claim.startsWith("memory"),
    );
  expect(memory(0.02).status).toBe("allowed");
  expect(memory(0.4)).toMatchObject({
    status: "not allowed",
    requirements: [{ value: expect.toSatisfy((gain) => gain > 0.1) }],
  });
});
