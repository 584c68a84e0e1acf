// One life of a spiking spider under one control: training, and then evaluation with its learning frozen.

import type { World } from "../../config/world.js";
import type { Perform } from "../../jobs/threads.js";
import { controllerOf } from "../../policies/spiking.js";
import { hashOf } from "../../registry/hash.js";
import type { Policy } from "../../rollout/policy.js";
import { OUTCOMES } from "../../rollout/rows.js";
import { EpisodeRunner } from "../../rollout/runner.js";
import { Body } from "../../spiking/body.js";
import { digestOf } from "../../spiking/graph.js";
import type { Anatomy } from "../../spiking/mushroom.js";
import type { SpikingPolicy } from "../../spiking/policy-file.js";
import { union } from "../../spiking/selector.js";
import { NO_LESION } from "../../spiking/simulator.js";
import { meanOf } from "../../stats/moments.js";
import { rewire } from "../null-models.js";

export const CONTROLS = ["no_plasticity", "dan_lesion", "edge_lesion", "rewired"] as const;

export interface Curriculum {
  policy: SpikingPolicy & { anatomy: Anatomy };
  worlds: Record<"training" | "food" | "threat", World[]>;
  training_episodes: number;
  holdout_episodes: number;
}

export interface LifeTask {
  seed: number;
  condition: "normal" | (typeof CONTROLS)[number];
}

export interface Life extends LifeTask {
  /** Meals in an episode. */
  food: number;
  /** Minus the bites in a tick. */
  threat: number;
  mean_multiplier: number;
  rewired_share: number | null;
  replayed: boolean;
  graph_unchanged: boolean;
  learning_unchanged: boolean;
  /** Episodes that ended before death or `max_ticks`. */
  cut_short: number;
}

function live({ policy, worlds, training_episodes, holdout_episodes }: Curriculum, { seed, condition }: LifeTask) {
  const { edges, reward, punishment } = policy.anatomy;
  const rewired = condition === "rewired" ? rewire(policy.graph, edges, seed) : undefined;
  const body = new Body(
    { ...policy, graph: rewired?.graph ?? policy.graph },
    {
      ...NO_LESION,
      ...(condition === "dan_lesion" && { ablate: union([reward, punishment]) }),
      ...(condition === "edge_lesion" && { edges: Int32Array.from(edges), factors: new Float64Array(edges.length) }),
    },
  );
  const all = Object.values(worlds).flat();
  // This life passes through several worlds, so its episodes are asked for one by one, and the body remembers.
  const embodied: Policy = {
    extensions: [],
    lanes: 1,
    learns: false,
    cost: 1,
    install: ({ arrays }) => controllerOf(body, arrays.actions),
  };
  const runner = new EpisodeRunner(
    all.map((world) => ({ policy: embodied, lesion: [], world: { ...world, extensions: { lifetime: 1 } } })),
  );
  const transcript: string[] = [];
  let [episode, cut_short] = [0, 0];
  const play = (world: World) => {
    const rows = runner.play({ seed: Uint32Array.of(seed), episode: Uint32Array.of(episode++) }, [all.indexOf(world)]);
    const [ticks = 0, food = 0, bites = 0] = [rows.ticks[0], rows.meals[0], rows.bites[0]];
    if (OUTCOMES[rows.outcome[0] ?? 0] === "survived" && ticks < world.max_ticks) cut_short++;
    transcript.push(hashOf([ticks, food, bites, rows.return[0]]));
    return { food, threat: -bites / ticks };
  };
  const evaluate = (score: "food" | "threat") =>
    meanOf(worlds[score].flatMap((world) => Array.from({ length: holdout_episodes }, () => play(world)[score])));
  const learned = () => digestOf([body.mushroom?.state as Float64Array]);

  const wiring = digestOf(body.network.wiring);
  body.learns = condition !== "no_plasticity";
  while (episode < training_episodes) play(worlds.training[episode % worlds.training.length] as World);
  body.learns = false;
  const before = learned();
  const scores = { food: evaluate("food"), threat: evaluate("threat") };
  const checks = {
    graph_unchanged: digestOf(body.network.wiring) === wiring,
    learning_unchanged: learned() === before,
    cut_short,
  };
  const facts = { mean_multiplier: meanOf(body.mushroom?.multipliers ?? []), rewired_share: rewired?.changed ?? null };
  return {
    life: { seed, condition, ...scores, ...facts, ...checks, learned: body.mushroom?.state.slice() },
    transcript: String([...transcript, before]),
  };
}

/** Each life is lived twice, to see that it repeats. */
export default (curriculum: Curriculum): Perform<LifeTask, Life> =>
  async (task) => {
    const [first, second] = [live(curriculum, task), live(curriculum, task)];
    return { ...first.life, replayed: first.transcript === second.transcript };
  };
