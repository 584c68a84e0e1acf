// FlyBrain's test of whether a connectome's learning may be said to cause a behaviour.

import * as z from "zod";
import { loadConfig } from "../../config/node/load.js";
import { type Change, withChanges } from "../../config/overrides.js";
import { choice, list, parse, section, text, whole } from "../../config/parsing.js";
import { countSeeds, parseSeeds } from "../../config/seeds.js";
import { provenance } from "../../engine/node/provenance.js";
import { beneath, ConfigError } from "../../errors.js";
import { RUN_OPTIONS } from "../../jobs/options.js";
import { runTasks } from "../../jobs/threads.js";
import { hashOf } from "../../registry/hash.js";
import { twoWay } from "../../spiking/mushroom.js";
import { learnedWriter } from "../../spiking/node/learned.js";
import { type Difference, estimatePaired, sampleOf } from "../../stats/estimate.js";
import { type Adjusted, adjustByHolm } from "../../stats/multiple.js";
import { needs, type Requirement } from "../../stats/requirement.js";
import { availableCores } from "../../system/cores.js";
import type { ExperimentOptions } from "../experiment/run.js";
import { CONTROLS, type Curriculum, type Life, type LifeTask } from "./life.js";

const MOST_SEEDS = 10_000;
const SCORES = ["food", "threat"] as const;

/** A connectome in a body. */
export interface Subject<World, Body> extends Pick<Curriculum<World, Body>, "graph" | "anatomy" | "body"> {
  name: string;
  sha256: string;
  /** The module whose default export is given the `Curriculum`, and lives its lives. */
  runner: URL;
  usualWorlds: Curriculum["worlds"];
  resolveWorld(given: unknown, folder: string): World;
  hasSteadySmell(world: World): boolean;
}

export type ClaimOptions = Pick<ExperimentOptions, "threads" | "signal" | "onProgress" | "saveLearning">;

const worlds = list(z.unknown(), 1, 100, "worlds").optional();

const studySchema = section({
  seeds: z.union([z.string(), z.number()]).default("0..7"),
  /** In place of the mapping's own. */
  rule: choice(["one_way", "two_way"]).optional(),
  training_episodes: whole(1, 10 ** 6).default(10),
  holdout_episodes: whole(1, 10 ** 6).default(10),
  training: worlds,
  food: worlds,
  threat: worlds,
});

export type ClaimStudy = z.input<typeof studySchema>;

export interface ClaimResult {
  policy: string;
  behavioral_claim_allowed: boolean;
  /** The requirements that do not hold. */
  failures: string[];
  requirements: Requirement[];
  /** Normal less each control, over pairs of lives with one seed. `p_holm` is adjusted over the score's controls. */
  effects: Adjusted<Difference & { control: (typeof CONTROLS)[number]; score: (typeof SCORES)[number] }>[];
  lives: Life[];
  provenance: object;
}

type Scored = Pick<Life, "condition" | (typeof SCORES)[number]>;

/** Each condition's lives are in the same order of seeds. */
export function effectsIn(lives: readonly Scored[]): ClaimResult["effects"] {
  const under = (wanted: string) => lives.filter(({ condition }) => condition === wanted);
  const normal = under("normal");
  const byScore = SCORES.map((score) =>
    adjustByHolm(
      CONTROLS.map((control) => {
        const gains = under(control).map((life, at) => (normal[at] as Scored)[score] - life[score]);
        return { control, score, ...estimatePaired(sampleOf(gains, "life")) };
      }),
    ),
  );
  return CONTROLS.flatMap((control) => byScore.flat().filter((effect) => effect.control === control));
}

/** A claim needs every one, so a single effect that is truly zero stops it as often as that effect's own interval does. */
export const effectRequirements = (effects: ClaimResult["effects"]) =>
  effects.map((effect) => needs(`${effect.score} against ${effect.control}`, effect, ">", 0));

function requirementsOf(
  { worlds }: Curriculum,
  steadyWorlds: number,
  lives: readonly Life[],
  effects: ClaimResult["effects"],
): Requirement[] {
  const trained = new Set(worlds.training.map(hashOf));
  const failing = (name: string, fails: (life: Life) => boolean) => needs(name, lives.filter(fails).length, "≤", 0);
  return [
    ...effectRequirements(effects),
    needs("seeds", new Set(lives.map(({ seed }) => seed)).size, "≥", 3),
    needs(
      "least share of plastic edges rewired",
      Math.min(...lives.flatMap((life) => life.rewired_share ?? [])),
      "≥",
      0.5,
    ),
    ...SCORES.flatMap((score) => [
      needs(`different ${score} worlds`, new Set(worlds[score].map(hashOf)).size, "≥", 2),
      needs(
        `${score} worlds that were trained in`,
        worlds[score].filter((world) => trained.has(hashOf(world))).length,
        "≤",
        0,
      ),
    ]),
    failing("lives that did not replay", (life) => !life.replayed),
    failing("lives that changed the graph", (life) => !life.graph_unchanged),
    failing("lives that learned in evaluation", (life) => !life.learning_unchanged),
    failing("lives with an episode cut short", (life) => life.cut_short > 0),
    needs("worlds without gusts of smell", steadyWorlds, "≤", 0),
  ];
}

const optionsSchema = section({ ...RUN_OPTIONS, saveLearning: text().min(1).optional() });

function listSeeds(given: string | number): number[] {
  const ranges = parseSeeds(given);
  if (countSeeds(ranges) > MOST_SEEDS)
    throw new ConfigError([], `expected at most ${MOST_SEEDS}, got ${countSeeds(ranges)}`);
  return ranges.flatMap(([first, last]) => Array.from({ length: last - first + 1 }, (_, at) => first + at));
}

export async function testSubject<World, Body>(
  subject: Subject<World, Body>,
  study: ClaimStudy | string,
  options: ClaimOptions,
  flags: readonly Change[],
): Promise<ClaimResult> {
  const { signal, threads = availableCores(), saveLearning } = parse(optionsSchema, options);
  const save = saveLearning === undefined ? undefined : learnedWriter(saveLearning);
  const { graph, body } = subject;
  const { config, seeds, setting } = await loadConfig(study, flags, (given, folder, changes) => {
    const config = { ...subject.usualWorlds, ...parse(studySchema, withChanges(given, changes)) };
    const resolved = (key: keyof Curriculum["worlds"]) =>
      (config[key] ?? subject.usualWorlds[key]).map((world, at) =>
        beneath([key, at], () => subject.resolveWorld(world, folder)),
      );
    const worlds = { training: resolved("training"), food: resolved("food"), threat: resolved("threat") };
    const { rule, ...oneWay } = subject.anatomy;
    const anatomy = (config.rule ?? rule) === "two_way" ? twoWay(oneWay) : oneWay;
    const setting: Curriculum<World, Body> = { ...config, graph, anatomy, body, worlds };
    return { config, seeds: beneath(["seeds"], () => listSeeds(config.seeds)), setting };
  });
  const tasks = seeds.flatMap((seed) => (["normal", ...CONTROLS] as const).map((condition) => ({ seed, condition })));
  const [work, workers] = [{ runner: subject.runner, setting }, Math.min(threads, tasks.length)];
  const lives: Life[] = [];
  for await (const { learned, ...life } of runTasks<LifeTask, Life & { learned: Float64Array }>(work, tasks, {
    workers,
    signal,
  })) {
    if (lives.length === 0) await save?.(graph, setting.anatomy, learned);
    lives.push(life);
    options.onProgress?.({ trials: lives.length, totalTrials: tasks.length });
  }

  const effects = effectsIn(lives);
  const steady = Object.values(setting.worlds).flat().filter(subject.hasSteadySmell);
  const requirements = requirementsOf(setting, steady.length, lives, effects);
  const failures = requirements.filter(({ holds }) => !holds).map(({ name }) => name);
  const origin = {
    graph: graph.provenance,
    graph_digest: graph.digest,
    policy_sha256: subject.sha256,
    config,
    config_hash: hashOf(config),
  };
  return {
    policy: subject.name,
    behavioral_claim_allowed: failures.length === 0,
    failures,
    requirements,
    effects,
    lives,
    provenance: { ...provenance(), ...origin },
  };
}
