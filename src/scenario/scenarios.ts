// Scores a policy on scenarios, beside the two policies that any score must beat to mean something.

import * as z from "zod";
import { LIMITS } from "../config/limits.js";
import { loadConfig } from "../config/node/load.js";
import { type Change, changesIn, withChanges } from "../config/overrides.js";
import { list, parse, section, text, whole } from "../config/parsing.js";
import type { WorldConfig } from "../config/world.js";
import { scripted } from "../policies/agent.js";
import { AGENT_KEYS, type AgentConfig, type HeldPolicies, PolicyLoader } from "../policies/node/loader.js";
import type { Estimate } from "../stats/estimate.js";
import { changeWorlds, findScenarios } from "./library.js";
import { meanSuccess, type PlayedScenario, type ScenarioScore, scoreScenarios } from "./play.js";
import { estimateSuite } from "./success.js";

export interface ScenarioOptions extends AgentConfig {
  /** Scenarios, suites or files; "core" and "long_run" by default. */
  scenarios?: readonly string[];
  /** Of each scenario: episode 0 of seeds 0, 1, 2 …; 48 by default. */
  episodes?: number;
  /** Changes to every scenario's world. */
  world?: WorldConfig;
}

export interface SuiteScore {
  suite: string;
  scenarios: number;
  /** Scenarios that pass in every episode, so it falls as episodes are added. */
  passed: number;
  /** The same, leaving out the checks on a brain's insides. */
  behaviour_passed: number;
  episode_success: number;
  /** The same with its interval. */
  estimate: Estimate;
}

export interface Scorecard {
  suites: SuiteScore[];
  scenarios: ScenarioScore[];
}

export interface ScenarioResult extends Scorecard {
  policy: string;
  episodes: number;
  /** Those of the scenarios whose starts the brain was trained on. */
  trained_on: string[];
  baselines: { stay: Scorecard; random: Scorecard };
}

const OPTION_KEYS = {
  ...AGENT_KEYS,
  scenarios: list(text(), 1, 1024, "scenarios, suites or files").default(["core", "long_run"]),
  episodes: whole(1, LIMITS.scenarioEpisodes).default(48),
  world: z.record(z.string(), z.unknown()).default({}),
};

const isOption = ({ keys: [key = ""] }: Change) => key !== "world" && Object.hasOwn(OPTION_KEYS, key);

function scorecardOf(scenarios: PlayedScenario[]): Scorecard {
  const suites = [...new Set(scenarios.map(({ suite }) => suite))].map((suite) => {
    const own = scenarios.filter((score) => score.suite === suite);
    return {
      suite,
      scenarios: own.length,
      passed: own.filter(({ success }) => success === 1).length,
      behaviour_passed: own.filter(({ behaviour_success }) => behaviour_success === 1).length,
      episode_success: meanSuccess(own),
      estimate: estimateSuite(own),
    };
  });
  return { suites, scenarios: scenarios.map(({ passed: _, draws: __, ...score }) => score) };
}

export const scenarios = (
  options: ScenarioOptions = {},
  flags: readonly Change[] = [],
  held?: HeldPolicies,
): Promise<ScenarioResult> =>
  loadConfig({ ...options }, flags, (config) => {
    const {
      scenarios: names,
      episodes,
      world,
      ...asked
    } = parse(section(OPTION_KEYS), withChanges(config, flags.filter(isOption)));
    const loader = new PolicyLoader(".", held);
    const agent = loader.resolve(asked);
    const found = findScenarios(names);
    const chosen = changeWorlds(found, [...changesIn(world, ["world"]), ...flags.filter((flag) => !isOption(flag))]);
    const seeds = Uint32Array.from({ length: episodes }, (_, seed) => seed);
    const score = (who: typeof agent) => scorecardOf(scoreScenarios(chosen, who, loader.models, seeds));
    const curriculum = loader.brainOf(agent)?.history?.curriculum ?? [];
    return {
      policy: agent.policy,
      episodes,
      trained_on: chosen.map(({ name }) => name).filter((name) => curriculum.includes(name)),
      ...score(agent),
      baselines: { stay: score(scripted("stay")), random: score(scripted("random")) },
    };
  });
