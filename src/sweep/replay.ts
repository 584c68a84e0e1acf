// Plays one episode of a sweep again, tick by tick.

import { statSync } from "node:fs";
import { LIMITS } from "../config/limits.js";
import type { Change } from "../config/overrides.js";
import { parse, section, text, whole } from "../config/parsing.js";
import { ConfigError, didYouMean, quote, SalticidError } from "../errors.js";
import { policyOf, subjectOf } from "../policies/agent.js";
import { type Frame, Playback } from "../rollout/playback.js";
import type { Recording } from "../rollout/recording.js";
import { Bundle, bundleIn, PLAN_FILE, partName } from "./bundle/bundle.js";
import { describeOutdated, outdatedIn } from "./bundle/revisions.js";
import { loadPlan, type PlanSource } from "./plan/load.js";
import type { Condition, Plan } from "./plan/plan.js";
import { numberOf } from "./spans.js";

export interface ReplayOptions {
  seed: number;
  /** 0 by default. */
  episode?: number | undefined;
  /** By name. Needed if the plan has more than one. */
  condition?: string | undefined;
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

export const isBundle = (source: unknown): source is string =>
  typeof source === "string" && statSync(source, { throwIfNoEntry: false })?.isDirectory() === true;

export interface OpenedPlan extends Plan {
  /** Why some of a bundle's conditions cannot be played as they were. */
  unplayable?: Map<Condition, string>;
  /** The stored actions of a bundle's condition, for the chunk that has an episode. */
  recordingOf?(condition: Condition, seed: number, episode: number): Promise<Recording | undefined>;
}

/** A bundle's folder, a plan's file, or a plan. */
export async function openPlan(source: PlanSource, changes: readonly Change[] = []): Promise<OpenedPlan> {
  if (!isBundle(source)) return (await loadPlan(source, changes)).plan;
  const [change] = changes;
  if (change) throw new ConfigError(change.origin, "cannot change a bundle's plan; expected a plan's file, or none");
  const { spec, folder, parts } = await Bundle.open(bundleIn(source), [PLAN_FILE]);
  const reasons = outdatedIn(spec).flatMap((mend) =>
    mend.replays ? [] : mend.conditions.map((own) => [own, describeOutdated({ ...mend, conditions: [own] })] as const),
  );
  const { plan } = spec;
  async function recordingOf(condition: Condition, seed: number, episode: number) {
    const number = numberOf(plan, seed, episode);
    const part = parts.find(({ span }) => span.first <= number && number < span.end);
    if (!part || !policyOf(condition, plan.models).isCode) return undefined;
    await Bundle.open(folder, [partName(part.span, "actions")]);
    return (await (await import("./bundle/parts.js")).readActions(plan, part))[plan.conditions.indexOf(condition)];
  }
  return { ...plan, unplayable: new Map(reasons), recordingOf };
}

export async function* playFrames(plan: OpenedPlan, options: ReplayOptions): AsyncGenerator<Frame> {
  const { seed, episode, condition } = parse(optionsSchema, options);
  const chosen = findCondition(plan, condition);
  const reason = plan.unplayable?.get(chosen);
  if (reason) throw new SalticidError("INCOMPATIBLE", reason);
  const playback = new Playback(subjectOf(chosen, plan.models, chosen.world));
  let frame = playback.start(seed, episode, await plan.recordingOf?.(chosen, seed, episode));
  for (yield frame; frame.state.outcome === "running"; yield frame) frame = playback.step();
}

/** `source` is a bundle's folder, a plan's file, or a plan. */
export async function* replay(source: PlanSource, options: ReplayOptions): AsyncGenerator<Frame> {
  yield* playFrames(await openPlan(source), options);
}
