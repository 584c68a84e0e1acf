// Who acts in an episode, as plain data that can be stored and sent. This is the one place that tells kinds of policy apart.

import { extensionsBehind, withExtensions } from "../config/extensions.js";
import { extensionsOfInterventions, type Intervention } from "../config/interventions.js";
import type { Lesioned } from "../config/lesions.js";
import type { World } from "../config/world.js";
import type { Policy, Subject } from "../rollout/policy.js";
import { isSpiking } from "../spiking/policy-file.js";
import { codePolicy, isCode, type Params } from "./code.js";
import { networkPolicy } from "./network.js";
import { SCRIPTED, type ScriptName, scriptedPolicy } from "./scripted.js";
import { spikingPolicy } from "./spiking.js";

/** Those that any trained policy is set beside. */
export const BASELINES = ["stay", "random", "forager"] as const;

/** The files that policies run, each under its SHA-256. */
export type Models = Record<string, Uint8Array>;

export interface Agent {
  /** A scripted policy, or the name that its model was asked for by. */
  policy: string;
  model: string | null;
  /** What it cannot sense. */
  lesion: readonly Lesioned[];
  /** Present if there are any. */
  interventions?: readonly Intervention[] | undefined;
  /** Multiplies the strength of a brain's reflexes. */
  reflexes: number;
  /** Present if a brain draws its choices from its probabilities. */
  sample?: true | undefined;
  /** Those of a user's code, with every default filled in. */
  params?: Params | undefined;
}

export const scripted = (policy: ScriptName): Agent => ({ policy, model: null, lesion: [], reflexes: 0 });

const scripts = new Map<string, Policy>(SCRIPTED.map((name) => [name, scriptedPolicy(name)]));
const loaded = new WeakMap<Uint8Array, Map<string, Policy>>();

/** Agents that act alike get the same object, so that a runner installs it once. */
export function policyOf(
  { policy: name, model, reflexes, sample, params }: Omit<Agent, "lesion">,
  models: Models,
): Policy {
  const bytes = models[model ?? ""];
  if (!bytes) return scripts.get(name) as Policy;
  const known = loaded.get(bytes) ?? new Map<string, Policy>();
  const key = JSON.stringify([reflexes, sample, params]);
  const load = () =>
    isCode(bytes)
      ? codePolicy(bytes, name, params)
      : isSpiking(bytes)
        ? spikingPolicy(bytes)
        : networkPolicy(bytes, name, reflexes, sample);
  const policy = known.get(key) ?? load();
  loaded.set(bytes, known.set(key, policy));
  return policy;
}

/** Its world has every extension on that the agent reads. */
export function subjectOf(agent: Agent, models: Models, world: World): Subject {
  const [policy, { lesion, interventions = [] }] = [policyOf(agent, models), agent];
  const read = [...policy.extensions, ...extensionsBehind(lesion), ...extensionsOfInterventions(interventions)];
  return { policy, lesion, interventions, world: withExtensions(world, read) };
}
