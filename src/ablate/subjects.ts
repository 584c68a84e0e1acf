// The trained brains of a study, and what is measured of each. Statistics take one value per run.

import { decodeBrain } from "../brain/file.js";
import { type Agent, scripted } from "../policies/agent.js";
import { PolicyLoader } from "../policies/node/loader.js";
import { SCRIPTED } from "../policies/scripted.js";
import { changeWorlds, findScenarios } from "../scenario/library.js";
import { type PlayedScenario, scoreScenarios } from "../scenario/play.js";
import type { Scenario } from "../scenario/scenario.js";
import { meanOf } from "../stats/moments.js";
import type { Study } from "./study.js";

export const SETS = {
  escape: ["predator_edge", "entrance_ambush", "shelter_blockade"],
  shelter: ["night_rest", "two_shelter_tradeoff"],
  hunter: ["visual_olfactory_pincer", "olfactory_ambush", "visual_hunter_open_field"],
};
export const GATE_SCENARIOS = Object.values(SETS).flat();

export const runName = (variant: string, run: number) => `${variant}, run ${run}`;

export interface Setting {
  /** Presets to play the scenarios under. */
  world?: { reward?: string; noise?: string };
  /** Measures to report besides the scenarios' own. */
  measures?: Scenario["measures"];
}

export class Subjects {
  readonly loader = new PolicyLoader();
  readonly #agents = new Map<string, Agent[]>(SCRIPTED.map((name) => [name, [scripted(name)]]));
  readonly #scores = new Map<string, PlayedScenario[][]>();

  constructor(
    readonly study: Study,
    brainOf: (variant: string, run: number) => Uint8Array,
  ) {
    for (const { name } of study.variants)
      this.add(
        name,
        Array.from({ length: study.runs }, (_, run) => brainOf(name, run)),
      );
  }

  add(name: string, brains: readonly Uint8Array[], reflexes = 0): void {
    this.#agents.set(
      name,
      brains.map((bytes, run) => ({
        policy: runName(name, run),
        model: this.loader.add(bytes),
        lesion: [],
        reflexes,
      })),
    );
  }

  agentsOf(name: string): Agent[] {
    return this.#agents.get(name) ?? [];
  }

  recipeOf(name: string) {
    return (this.study.variants.find((variant) => variant.name === name) as Study["variants"][number]).recipe;
  }

  brainOf(name: string) {
    return decodeBrain(this.loader.models[this.agentsOf(name)[0]?.model ?? ""] as Uint8Array, name);
  }

  /** By run, and then by scenario. */
  scores(name: string, scenarioNames: readonly string[], setting: Setting = {}): PlayedScenario[][] {
    const key = JSON.stringify([name, scenarioNames, setting]);
    const known = this.#scores.get(key);
    if (known) return known;
    const changes = Object.entries(setting.world ?? {}).map(([preset, value]) => ({
      keys: [preset],
      value,
    }));
    const scenarios = changeWorlds(findScenarios(scenarioNames), changes).map((scenario) => ({
      ...scenario,
      measures: { ...scenario.measures, ...setting.measures },
      reported: Object.keys(setting.measures ?? {}),
    }));
    const seeds = Uint32Array.from({ length: this.study.scenario_episodes }, (_, seed) => seed);
    const scores = this.agentsOf(name).map((agent) => scoreScenarios(scenarios, agent, this.loader.models, seeds));
    this.#scores.set(key, scores);
    return scores;
  }

  /** Each run's share of episodes passed. */
  successes(
    name: string,
    scenarios: readonly string[],
    setting: Setting = {},
    of: "success" | "behaviour_success" = "success",
  ): number[] {
    return this.scores(name, scenarios, setting).map((scores) => meanOf(scores.map((score) => score[of])));
  }

  /** For each run, the mean of each measure over the scenarios that have one. */
  measure(name: string, scenarios: readonly string[], measures: Scenario["measures"]): number[][] {
    return this.scores(name, scenarios, { measures }).map((scores) =>
      Object.keys(measures).map((key) => meanOf(scores.flatMap((score) => score.measures[key] ?? []))),
    );
  }
}
