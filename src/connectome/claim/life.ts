// One life under one control, in any body: training, and then evaluation with its learning frozen.

import type { Perform } from "../../jobs/threads.js";
import { hashOf } from "../../registry/hash.js";
import { digestOf, type Graph } from "../../spiking/graph.js";
import type { Anatomy, Mushroom } from "../../spiking/mushroom.js";
import { union } from "../../spiking/selector.js";
import { type GraphLesion, NO_LESION, type Simulator } from "../../spiking/simulator.js";
import { meanOf } from "../../stats/moments.js";
import { rewire } from "../null-models.js";

export const CONTROLS = ["no_plasticity", "dan_lesion", "edge_lesion", "rewired"] as const;

export interface Curriculum<World = unknown, Body = unknown> {
  graph: Graph;
  anatomy: Anatomy;
  /** Whatever else its body needs. */
  body: Body;
  worlds: Record<"training" | "food" | "threat", World[]>;
  training_episodes: number;
  holdout_episodes: number;
}

/** A network in a body. What it learns lasts from one episode to the next. */
export interface Creature<World> {
  simulator: Simulator;
  mushroom: Mushroom | undefined;
  /** `outcome` is anything that would differ if the episode did. */
  play(
    world: World,
    episode: number,
    learn: boolean,
  ): { food: number; threat: number; isCutShort: boolean; outcome: unknown };
}

type Embody<World> = (graph: Graph, lesion: GraphLesion, seed: number) => Creature<World>;

export interface LifeTask {
  seed: number;
  condition: "normal" | (typeof CONTROLS)[number];
}

export interface Life extends LifeTask {
  /** The means of an episode's scores. The spider's are its meals, and minus its bites in a tick. */
  food: number;
  threat: number;
  mean_multiplier: number;
  rewired_share: number | null;
  replayed: boolean;
  graph_unchanged: boolean;
  learning_unchanged: boolean;
  /** Episodes that ended before death or their horizon. */
  cut_short: number;
}

function live<World>(curriculum: Curriculum<World>, embody: Embody<World>, { seed, condition }: LifeTask) {
  const { graph, anatomy, worlds, training_episodes, holdout_episodes } = curriculum;
  const { edges, reward, punishment } = anatomy;
  const rewired = condition === "rewired" ? rewire(graph, edges, seed) : undefined;
  const lesion = {
    ...NO_LESION,
    ...(condition === "dan_lesion" && { ablate: union([reward, punishment]) }),
    ...(condition === "edge_lesion" && { edges: Int32Array.from(edges), factors: new Float64Array(edges.length) }),
  };
  const creature = embody(rewired?.graph ?? graph, lesion, seed);
  const { simulator, mushroom } = creature;
  const transcript: string[] = [];
  let cut_short = 0;
  const play = (world: World, learn: boolean) => {
    const episode = creature.play(world, transcript.length, learn);
    cut_short += Number(episode.isCutShort);
    transcript.push(hashOf(episode));
    return episode;
  };
  const evaluate = (score: "food" | "threat") =>
    meanOf(worlds[score].flatMap((world) => Array.from({ length: holdout_episodes }, () => play(world, false)[score])));
  const learned = () => digestOf([mushroom?.state as Float64Array]);

  const wiring = digestOf(simulator.wiring);
  for (let episode = 0; episode < training_episodes; episode++)
    play(worlds.training[episode % worlds.training.length] as World, condition !== "no_plasticity");
  const before = learned();
  const scores = { food: evaluate("food"), threat: evaluate("threat") };
  const checks = {
    graph_unchanged: digestOf(simulator.wiring) === wiring,
    learning_unchanged: learned() === before,
    cut_short,
  };
  const facts = { mean_multiplier: meanOf(mushroom?.multipliers ?? []), rewired_share: rewired?.changed ?? null };
  const life = { seed, condition, ...scores, ...facts, ...checks, learned: mushroom?.state.slice() as Float64Array };
  return { life, transcript: String([...transcript, before]) };
}

/** Each life is lived twice, to see that it repeats. */
export const lifeRunner =
  <World>(curriculum: Curriculum<World>, embody: Embody<World>): Perform<LifeTask, Life & { learned: Float64Array }> =>
  async (task) => {
    const [first, second] = [live(curriculum, embody, task), live(curriculum, embody, task)];
    return { ...first.life, replayed: first.transcript === second.transcript };
  };
