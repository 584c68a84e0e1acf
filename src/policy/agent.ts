// Who acts in an episode. Scripted policies and brains all plug into an arena the same way.

import { extensionsOf } from "../brain/architecture.js";
import { decodeBrain } from "../brain/file.js";
import { readThought, type Thought } from "../brain/thought.js";
import { LANES, Wiring } from "../brain/wiring.js";
import { extensionsBehind, lifetimeIn, withExtensions } from "../config/extensions.js";
import type { World } from "../config/world.js";
import { Body } from "../connectome/body.js";
import { decodePolicy, isSpiking, type SpikingPolicy } from "../connectome/policy-file.js";
import type { Arena } from "../engine/arena.js";
import { Brain, Policy, PolicyKind } from "../engine/generated/layout.js";
import { installLesion } from "../engine/lesion.js";
import type { ExtensionName } from "../registry/extensions.js";
import type { AnySignalName } from "../registry/index.js";
import { embody } from "./embodiment.js";

export const SCRIPTED = ["stay", "random", "forager", "wary_forager", "driven"] as const;

/** Those that any trained policy is set beside. */
export const BASELINES = ["stay", "random", "forager"] as const;

const SCRIPTS_READ: Record<string, string[]> = { wary_forager: ["aversion"], driven: ["control"] };

/** The files that policies run, each under its SHA-256. */
export type Models = Record<string, Uint8Array>;

export interface Agent {
  /** A scripted policy, or the name that its model was asked for by. */
  policy: string;
  model: string | null;
  /** What it cannot sense. */
  lesion: readonly AnySignalName[];
  /** Multiplies the strength of a brain's reflexes. */
  reflexes: number;
}

export const scripted = (policy: (typeof SCRIPTED)[number]): Agent => ({
  policy,
  model: null,
  lesion: [],
  reflexes: 0,
});

/** An agent in its world. */
export type Subject = Agent & { world: World };

export function spikingIn({ model }: Pick<Agent, "model">, models: Models): SpikingPolicy | undefined {
  const bytes = models[model ?? ""];
  return bytes && isSpiking(bytes) ? decodePolicy(bytes) : undefined;
}

const extensionsRead = new WeakMap<Uint8Array, ExtensionName[]>();

export function extensionsReadBy({ policy, model }: Pick<Agent, "policy" | "model">, models: Models): ExtensionName[] {
  const bytes = models[model ?? ""];
  if (bytes && !isSpiking(bytes) && !extensionsRead.has(bytes))
    extensionsRead.set(bytes, extensionsOf(decodeBrain(bytes, policy).architecture));
  return bytes ? (extensionsRead.get(bytes) ?? []) : extensionsBehind(SCRIPTS_READ[policy] ?? []);
}

/** The world with every extension on that the agent reads. */
export const worldFor = (agent: Agent, models: Models, world: World): World =>
  withExtensions(world, [...extensionsReadBy(agent, models), ...extensionsBehind(agent.lesion)]);

/** How many episodes of a seed in a row share what was learned in them. */
export const lifetimeOf = (subject: Subject, models: Models): number =>
  spikingIn(subject, models)?.anatomy ? Number.POSITIVE_INFINITY : lifetimeIn(subject.world);

/** Episodes to play at once. Networks need many, and scripts are fastest with one, since its branches repeat. */
export const lanesFor = (agent: Agent, models: Models) =>
  agent.model === null || spikingIn(agent, models) ? 1 : LANES;

export interface InstalledAgent {
  /** Of the kernel's Policy record. */
  address: number;
  /** For a spiking policy, which the kernel cannot run alone. */
  body?: Body | undefined;
  /** Fills in the actions of the arena's first `count` slots. */
  decide(count: number): void;
  /** What lay behind a slot's last action, if a brain chose it. */
  thoughtOf(slot: number): Thought | undefined;
}

/** Agents take turns with an arena of at most `LANES` slots, and so share what they can. */
export class AgentInstaller {
  readonly #states: number;
  readonly #bodies = new Map<SpikingPolicy, Body>();
  readonly #brains = new Map<string, { wiring: Wiring; sheet: Float32Array }>();

  constructor(
    private readonly arena: Arena,
    readonly models: Models,
  ) {
    this.#states = arena.heap.allocate(arena.options.envs * arena.kernel.policyStateBytes());
  }

  install(agent: Agent): InstalledAgent {
    const { heap, kernel, batch } = this.arena;
    const { policy, model, lesion } = agent;
    const spiking = spikingIn(agent, this.models);
    if (spiking && !this.#bodies.has(spiking)) this.#bodies.set(spiking, new Body(spiking));
    const body = spiking && this.#bodies.get(spiking);
    const act = body && embody(this.arena, body);
    const brain = model === null || body ? undefined : this.#brainOf(model, agent);
    const address = heap.create(Policy, {
      kind: brain ? PolicyKind.brain : body ? PolicyKind.outside : PolicyKind[policy as (typeof SCRIPTED)[number]],
      states: this.#states,
      brain: brain?.wiring.address ?? 0,
      sheet: brain?.sheet.byteOffset ?? 0,
      lesion: installLesion(heap, lesion),
    });
    return {
      address,
      body,
      decide(count) {
        kernel.decide(address, batch, count);
        act?.();
      },
      thoughtOf: (slot) => brain && readThought(brain.wiring, brain.sheet, slot),
    };
  }

  #brainOf(model: string, { policy, reflexes }: Agent) {
    const key = `${model} ${reflexes}`;
    const known = this.#brains.get(key);
    if (known) return known;
    const { architecture, weights } = decodeBrain(this.models[model] as Uint8Array, policy);
    const wiring = new Wiring(this.arena.heap, architecture);
    wiring.adopt(weights);
    this.arena.heap.write(wiring.address, Brain.reflexScale, reflexes);
    const brain = { wiring, sheet: wiring.newSheet() };
    this.#brains.set(key, brain);
    return brain;
  }
}
