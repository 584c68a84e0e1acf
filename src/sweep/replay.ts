// Plays one episode of a sweep again, tick by tick.

import { statSync } from "node:fs";
import type { Thought } from "../brain/thought.js";
import { LIMITS } from "../config/limits.js";
import type { Change } from "../config/overrides.js";
import { parse, section, text, whole } from "../config/parsing.js";
import { Arena } from "../engine/arena.js";
import { Batch } from "../engine/batch.js";
import { loadKernel } from "../engine/node/load.js";
import type { SlotState } from "../engine/state.js";
import { ConfigError, didYouMean, quote } from "../errors.js";
import { AgentInstaller } from "../policy/agent.js";
import { registry } from "../registry/index.js";
import { Bundle, PLAN_FILE } from "./bundle/bundle.js";
import { type EpisodeEvent, eventsBetween } from "./events.js";
import { loadPlan, type PlanSource } from "./plan/load.js";
import type { Condition, Plan } from "./plan/plan.js";

export interface ReplayOptions {
  seed: number;
  /** 0 by default. */
  episode?: number | undefined;
  /** By name. Needed if the plan has more than one. */
  condition?: string | undefined;
}

/** The world after one step, or after the reset. */
export interface Frame {
  tick: number;
  /** The action chosen, before any slip; null at the reset. */
  action: string | null;
  reward: number;
  return: number;
  /** Those that are not zero. */
  reward_components: Record<string, number>;
  events: EpisodeEvent[];
  /** The observation, before any lesion. */
  signals: Record<string, number>;
  state: Omit<SlotState, "streams" | "pending_percepts">;
  /** How a brain came to `action`, from the frame before. */
  brain: Thought | null;
  drawing: string;
}

const optionsSchema = section({
  seed: whole(0, LIMITS.seed),
  episode: whole(0, LIMITS.seed).default(0),
  condition: text().optional(),
});

export function findCondition({ conditions }: Plan, name: string | undefined): Condition {
  const found =
    name === undefined && conditions.length === 1
      ? conditions[0]
      : conditions.find((condition) => condition.name === name);
  if (found) return found;
  const names = conditions.map((condition) => condition.name);
  const hint = name === undefined ? `such as ${JSON.stringify(names[0])}` : didYouMean(name, names);
  throw new ConfigError(
    ["condition"],
    `expected one of the plan's ${names.length} conditions, got ${quote(name)}; ${hint}`,
  );
}

/** A bundle's folder, a plan's file, or a plan. */
export async function openPlan(source: PlanSource, changes: readonly Change[] = []): Promise<Plan> {
  const isBundle = typeof source === "string" && statSync(source, { throwIfNoEntry: false })?.isDirectory();
  if (!isBundle) return (await loadPlan(source, changes)).plan;
  const [change] = changes;
  if (change) throw new ConfigError(change.origin, "cannot change a bundle's plan; expected a plan's file, or none");
  return (await Bundle.open(source, [PLAN_FILE])).charter.plan;
}

const named = (names: readonly string[], values: Float32Array) =>
  names.map((name, index) => [name, values[index] as number] as const);

export function* playFrames(plan: Plan, options: ReplayOptions): Generator<Frame> {
  const { seed, episode, condition: name } = parse(optionsSchema, options);
  const condition = findCondition(plan, name);
  const arena = new Arena(loadKernel("full"), {
    envs: 1,
    worlds: [condition.world],
    autoreset: "disabled",
    observe: null,
    rewardComponents: true,
  });
  const policy = new AgentInstaller(arena, plan.models).install(condition);
  const batch = new Batch(arena);
  batch.reset({ seed, episodes: [episode] });

  let before: SlotState | undefined;
  while (before === undefined || before.outcome === "running") {
    if (before) {
      policy.decide(1);
      batch.step(arena.arrays.actions);
    }
    const after = batch.state(0);
    const { streams: _, pending_percepts: __, ...state } = after;
    yield {
      tick: state.tick,
      action: before ? (registry.actions[arena.arrays.actions[0] as number] ?? null) : null,
      reward: batch.rewards[0] as number,
      return: state.return,
      reward_components: Object.fromEntries(
        named(registry.rewardComponents, batch.rewardComponents).filter(([, value]) => value !== 0),
      ),
      events: before ? eventsBetween(before, after) : [],
      signals: Object.fromEntries(named(registry.signals, batch.observations)),
      state,
      brain: (before && policy.thoughtOf(0)) ?? null,
      drawing: batch.render(0),
    };
    before = after;
  }
}

/** `source` is a bundle's folder, a plan's file, or a plan. */
export async function* replay(source: PlanSource, options: ReplayOptions): AsyncGenerator<Frame> {
  yield* playFrames(await openPlan(source), options);
}
