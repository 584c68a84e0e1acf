// One agent in an arena's first slot, a step at a time.

import type { Arena } from "../engine/arena.js";
import { Slot } from "../engine/generated/layout.js";
import { type AgentInstaller, type InstalledAgent, lifetimeOf, type Subject } from "./agent.js";

export class Soloist {
  readonly agent: InstalledAgent;
  readonly #lifetime: number;

  /** `world` is the subject's index among the arena's. */
  constructor(
    private readonly arena: Arena,
    private readonly world: number,
    subject: Subject,
    installer: AgentInstaller,
  ) {
    this.agent = installer.install(subject);
    this.#lifetime = lifetimeOf(subject, installer.models);
  }

  get finished(): boolean {
    return this.arena.arrays.terminated[0] === 1 || this.arena.arrays.truncated[0] === 1;
  }

  /** First plays the earlier episodes of its life, unless it `follows` the one just played. */
  start(seed: number, episode: number, follows = false): void {
    for (let earlier = episode - (episode % this.#lifetime); earlier < episode && !follows; earlier++)
      for (this.#reset(seed, earlier); !this.finished; ) this.step();
    this.#reset(seed, episode);
  }

  /** Plays the agent's choice, or else `action`. */
  step(action?: number): void {
    const { kernel, batch, arrays } = this.arena;
    this.agent.decide(1);
    if (action !== undefined) arrays.actions[0] = action;
    kernel.stepSlots(batch, 0, 1);
  }

  #reset(seed: number, episode: number): void {
    const { heap, kernel, batch, arrays, worlds } = this.arena;
    const world = worlds[this.world]?.address ?? 0;
    heap.fill(this.arena.addressOf(0), Slot, { world, seed, episode, episodesLived: episode % this.#lifetime });
    arrays.actions[0] = 1;
    kernel.resetSlots(batch, 0, 1);
  }
}
