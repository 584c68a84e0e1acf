// Plays scenarios under a policy, and scores them.

import { LANES } from "../brain/wiring.js";
import { Arena } from "../engine/arena.js";
import { Slot } from "../engine/generated/layout.js";
import { buildFor } from "../engine/kernel.js";
import { loadKernel } from "../engine/node/load.js";
import { beneath, movedBeneath } from "../errors.js";
import { type Agent, AgentInstaller, type InstalledAgent, type Models, worldFor } from "../policy/agent.js";
import type { Estimate } from "../stats/estimate.js";
import { Judge } from "./judge.js";
import type { Scenario } from "./scenario.js";
import { type Draws, estimateOverSeeds, PASS_OR_FAIL } from "./success.js";
import { Transcript } from "./transcript.js";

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

/** Episode 0 of each seed, side by side. */
function record(arena: Arena, agent: InstalledAgent, world: number, seeds: Uint32Array, judge: Judge): Transcript[] {
  const { heap, kernel, batch, arrays } = arena;
  const { address } = arena.worlds[world] as (typeof arena.worlds)[number];
  for (const [lane, seed] of seeds.entries())
    heap.fill(arena.addressOf(lane), Slot, { world: address, seed, episode: 0, episodesLived: 0 });
  arrays.actions.fill(1);
  kernel.resetSlots(batch, 0, seeds.length);
  let lanes = [...seeds.keys()];
  const transcripts = lanes.map(
    (lane) => new Transcript(judge, arena.slot(lane, world), arena.rowOf(lane), () => agent.thoughtOf(lane)),
  );
  while (lanes.length > 0) {
    agent.decide(seeds.length);
    for (const lane of lanes) {
      kernel.stepSlots(batch, lane, lane + 1);
      transcripts[lane]?.note();
    }
    lanes = lanes.filter((lane) => !arrays.terminated[lane] && !arrays.truncated[lane]);
  }
  return transcripts;
}

function score(
  arena: Arena,
  agent: InstalledAgent,
  scenario: Scenario,
  world: number,
  seeds: Uint32Array,
): PlayedScenario {
  const { name, suite, checks } = scenario;
  const judge = new Judge(scenario);
  const applicable = judge.checksFor(Boolean(agent.thoughtOf(0)?.valence));
  const results: { passed: string[]; measures: Record<string, number> }[] = [];
  const [size, places] = [arena.worlds[world]?.pool?.length, [] as number[]];
  const lanes = agent.body ? 1 : LANES;
  for (let first = 0; first < seeds.length; first += lanes) {
    for (const episode of record(arena, agent, world, seeds.subarray(first, first + lanes), judge)) {
      if (size) places.push(arena.kernel.placeInPool(arena.addressOf(results.length - first)));
      results.push({
        passed: applicable.filter((check) => judge.checks[check]?.(episode)),
        measures: Object.fromEntries(Object.entries(judge.reported).map(([key, measure]) => [key, measure(episode)])),
      });
    }
  }
  const rateOf = (names: string[]) =>
    results.filter(({ passed }) => names.every((check) => passed.includes(check))).length / results.length;
  const draws = size ? { places, size } : undefined;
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
  const worlds = scenarios.map(({ world }) => worldFor(agent, models, world));
  const options = { envs: LANES, worlds, autoreset: "disabled", observe: null, rewardComponents: false } as const;
  const arena = new Arena(loadKernel(buildFor(worlds, false)), options, (index, error) => {
    throw movedBeneath(["scenarios", scenarios[index]?.name ?? "", "world"], error);
  });
  const installed = new AgentInstaller(arena, models).install(agent);
  return scenarios.map((scenario, index) =>
    beneath(["scenarios", scenario.name], () => score(arena, installed, scenario, index, seeds)),
  );
}

export const meanSuccess = (scores: readonly ScenarioScore[]) =>
  scores.reduce((sum, { success }) => sum + success, 0) / scores.length;
