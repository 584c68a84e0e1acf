// Plays scenarios under a policy, and scores them.

import { poolOf } from "../config/map-pool.js";
import { beneath, ConfigError, movedBeneath } from "../errors.js";
import { type Agent, type Models, subjectOf } from "../policies/agent.js";
import { Formulas } from "../rollout/formulas.js";
import { EpisodeRunner } from "../rollout/runner.js";
import { transcribe } from "../rollout/transcript.js";
import type { Estimate } from "../stats/estimate.js";
import type { Scenario } from "./scenario.js";
import { type Draws, estimateOverSeeds, PASS_OR_FAIL } from "./success.js";

export interface ScenarioScore {
  name: string;
  suite: string;
  /** The share of episodes that pass every check that applies. */
  success: number;
  /** The same, leaving out the checks on a brain's insides. */
  behaviour_success: number;
  /** Each check's pass rate; null where it does not apply. */
  checks: Record<string, number | null>;
  /** The mean of each of the scenario's own measures, over the episodes that have one. */
  measures: Record<string, number | null>;
  /** The same with their intervals. */
  estimates: { success: Estimate; measures: Record<string, Estimate> };
}

export interface PlayedScenario extends ScenarioScore {
  /** 1 or 0 for each seed. */
  passed: number[];
  draws: Draws;
}

/** Plays episode 0 of each seed. */
function score(runner: EpisodeRunner, index: number, scenario: Scenario, seeds: Uint32Array): PlayedScenario {
  const { name, suite, checks } = scenario;
  const judge = new Formulas(scenario);
  const applicable = judge.checksFor(Boolean(runner.controllerOf(index).diagnosticsOf?.(0).valence));
  const results: { passed: string[]; measures: Record<string, number> }[] = [];
  const observer = transcribe(judge, (row, episode) => {
    results[row] = {
      passed: applicable.filter((check) => judge.checks[check]?.(episode)),
      measures: Object.fromEntries(Object.entries(judge.reported).map(([key, measure]) => [key, measure(episode)])),
    };
  });
  const { map } = runner.play({ seed: seeds, episode: new Uint32Array(seeds.length) }, [index], () => ({
    observers: [observer],
  }));
  const rateOf = (names: string[]) =>
    results.filter(({ passed }) => names.every((check) => passed.includes(check))).length / results.length;
  const pool = poolOf(scenario.world);
  const draws = pool && { places: Array.from(map, (seed) => seed - pool.first), size: pool.size };
  const passed = results.map((result) => Number(result.passed.length === applicable.length));
  const measured = scenario.reported.map(
    (key) =>
      [
        key,
        estimateOverSeeds(
          results.map(({ measures }) => measures[key] as number),
          draws,
        ),
      ] as const,
  );
  return {
    name,
    suite,
    success: rateOf(applicable),
    behaviour_success: rateOf(Object.keys(checks)),
    checks: Object.fromEntries(
      Object.keys(judge.checks).map((check) => [check, applicable.includes(check) ? rateOf([check]) : null]),
    ),
    measures: Object.fromEntries(measured.map(([key, { mean }]) => [key, mean])),
    estimates: { success: estimateOverSeeds(passed, draws, PASS_OR_FAIL), measures: Object.fromEntries(measured) },
    passed,
    draws,
  };
}

export function scoreScenarios(
  scenarios: readonly Scenario[],
  agent: Agent,
  models: Models,
  seeds: Uint32Array,
): PlayedScenario[] {
  const onBadWorld = (index: number, error: unknown): never => {
    if (error instanceof ConfigError && error.path[0] === "interventions") throw error;
    throw movedBeneath(["scenarios", scenarios[index]?.name ?? "", "world"], error);
  };
  const runner = new EpisodeRunner(
    scenarios.map(({ world }) => subjectOf(agent, models, world)),
    { onBadWorld },
  );
  return scenarios.map((scenario, index) =>
    beneath(["scenarios", scenario.name], () => score(runner, index, scenario, seeds)),
  );
}

export const meanSuccess = (scores: readonly ScenarioScore[]) =>
  scores.reduce((sum, { success }) => sum + success, 0) / scores.length;
