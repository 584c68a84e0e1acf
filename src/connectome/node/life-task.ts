// One life of a spiking spider under one control: training, and then evaluation with its learning frozen.

import type { World } from "../../config/world.js";
import { Arena } from "../../engine/arena.js";
import { Slot } from "../../engine/generated/layout.js";
import { buildFor } from "../../engine/kernel.js";
import { loadKernel } from "../../engine/node/load.js";
import type { Runner } from "../../engine/node/pool.js";
import { embody } from "../../policy/embodiment.js";
import { hashOf } from "../../registry/hash.js";
import { Body } from "../body.js";
import { digestOf } from "../graph.js";
import type { Anatomy } from "../mushroom.js";
import { NO_LESION } from "../network.js";
import type { SpikingPolicy } from "../policy-file.js";
import { rewire } from "../rewiring.js";
import { union } from "../selector.js";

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
  const arena = new Arena(loadKernel(buildFor(all, false)), {
    envs: 1,
    worlds: all,
    autoreset: "disabled",
    observe: null,
    rewardComponents: false,
  });
  const { heap, kernel, batch, arrays } = arena;
  const [slot, decide] = [arena.addressOf(0), embody(arena, body)];
  const transcript: string[] = [];
  let [episode, cut_short] = [0, 0];
  const play = (world: World) => {
    heap.fill(slot, Slot, { world: arena.worlds[all.indexOf(world)]?.address ?? 0, seed, episode: episode++ });
    arrays.actions[0] = 1;
    kernel.resetSlots(batch, 0, 1);
    const actions: number[] = [];
    while (!arrays.terminated[0] && !arrays.truncated[0]) {
      decide();
      actions.push(arrays.actions[0]);
      kernel.stepSlots(batch, 0, 1);
    }
    if (heap.read(slot, Slot.health) > 0 && actions.length < world.max_ticks) cut_short++;
    transcript.push(hashOf([actions, arrays.episodeReturns[0]]));
    return { food: heap.read(slot, Slot.meals), threat: -heap.read(slot, Slot.bites) / actions.length };
  };
  const meanOf = (values: number[]) => values.reduce((sum, value) => sum + value) / values.length;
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
  return { life: { seed, condition, ...scores, ...facts, ...checks }, transcript: String([...transcript, before]) };
}

/** Each life is lived twice, to see that it repeats. */
export default (curriculum: Curriculum): Runner<LifeTask, Life> =>
  async (task) => {
    const [first, second] = [live(curriculum, task), live(curriculum, task)];
    return { ...first.life, replayed: first.transcript === second.transcript };
  };
