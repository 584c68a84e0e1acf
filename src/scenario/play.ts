// Plays scenarios under a policy, and scores them.

import type { Thought } from "../brain/thought.js";
import { LANES } from "../brain/wiring.js";
import { Arena } from "../engine/arena.js";
import { Slot, World } from "../engine/generated/layout.js";
import { buildFor } from "../engine/kernel.js";
import { loadKernel } from "../engine/node/load.js";
import { beneath, movedBeneath } from "../errors.js";
import { momentsOf } from "../experiment/moments.js";
import { type Agent, AgentInstaller, type InstalledAgent, type Models } from "../policy/agent.js";
import { registry } from "../registry/index.js";
import { type Episode, Judge } from "./judge.js";
import type { Scenario } from "./scenario.js";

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
}

const WIDTH = registry.signals.length;

/** Episode 0 of each seed, side by side. */
function record(arena: Arena, agent: InstalledAgent, world: number, seeds: Uint32Array, judge: Judge): Episode[] {
  const { heap, kernel, batch, arrays } = arena;
  const installed = arena.worlds[world] as (typeof arena.worlds)[number];
  const delay = heap.read(installed.address, World.delay);
  let lanes = Array.from(seeds, (seed, lane) => {
    heap.fill(arena.addressOf(lane), Slot, { world: installed.address, seed, episode: 0 });
    const series = new Map([...judge.variables.keys()].map((name) => [name, []]));
    const episode: Episode = { steps: 0, delay, series, known: new Map() };
    return {
      lane,
      episode,
      slot: arena.slot(lane, world),
      row: arrays.percepts.subarray(lane * WIDTH, (lane + 1) * WIDTH),
    };
  });
  const episodes = lanes.map(({ episode }) => episode);
  arrays.actions.fill(1);
  kernel.resetSlots(batch, 0, seeds.length);
  for (let step = 0; ; step++) {
    for (const { lane, episode, slot, row } of lanes) {
      let thought: Thought | undefined;
      const moment = { slot, row, thought: () => (thought ??= agent.thoughtOf(lane)) };
      for (const [name, { read }] of judge.variables) episode.series.get(name)?.push(read(moment));
      episode.steps = step;
    }
    lanes = lanes.filter(({ lane }) => !arrays.terminated[lane] && !arrays.truncated[lane]);
    if (lanes.length === 0) return episodes;
    agent.decide(seeds.length);
    for (const { lane } of lanes) kernel.stepSlots(batch, lane, lane + 1);
  }
}

function score(
  arena: Arena,
  agent: InstalledAgent,
  scenario: Scenario,
  world: number,
  seeds: Uint32Array,
): ScenarioScore {
  const { name, suite, checks, brain_checks } = scenario;
  const judge = new Judge(scenario);
  const applicable = Object.keys(agent.thoughtOf(0)?.valence ? { ...checks, ...brain_checks } : checks);
  const results: { passed: string[]; measures: Record<string, number> }[] = [];
  for (let first = 0; first < seeds.length; first += LANES) {
    for (const episode of record(arena, agent, world, seeds.subarray(first, first + LANES), judge)) {
      results.push({
        passed: applicable.filter((check) => judge.checks[check]?.(episode)),
        measures: Object.fromEntries(Object.entries(judge.reported).map(([key, measure]) => [key, measure(episode)])),
      });
    }
  }
  const rateOf = (names: string[]) =>
    results.filter(({ passed }) => names.every((check) => passed.includes(check))).length / results.length;
  const meanOf = (key: string) => {
    const { count, mean } = momentsOf(Float64Array.from(results, ({ measures }) => measures[key] as number));
    return count > 0 ? mean : null;
  };
  return {
    name,
    suite,
    success: rateOf(applicable),
    behaviour_success: rateOf(Object.keys(checks)),
    checks: Object.fromEntries(
      Object.keys(judge.checks).map((check) => [check, applicable.includes(check) ? rateOf([check]) : null]),
    ),
    measures: Object.fromEntries(scenario.reported.map((key) => [key, meanOf(key)])),
  };
}

export function scoreScenarios(
  scenarios: readonly Scenario[],
  agent: Agent,
  models: Models,
  seeds: Uint32Array,
): ScenarioScore[] {
  const worlds = scenarios.map(({ world }) => world);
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
