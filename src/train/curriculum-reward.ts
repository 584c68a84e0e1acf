// Pays a brain in training for the checks that it passes in its curriculum's scenarios. The world's
// own reward is no guide to those: it would have the spider flee a predator that it must look at.

import { readDiagnostics } from "../brain/diagnostics.js";
import { LANES } from "../brain/wiring.js";
import { Slot, Trainer } from "../engine/generated/layout.js";
import { Formulas } from "../rollout/formulas.js";
import { Transcript } from "../rollout/transcript.js";
import { practiceWorlds, type Recipe } from "./recipe.js";
import type { RolloutBuffer } from "./rollout-buffer.js";

export class CurriculumReward {
  /** For each slot. An episode longer than a round is never judged, so nothing here outlasts one. */
  readonly #judges: (Formulas | undefined)[];
  readonly #transcripts: (Transcript | undefined)[] = [];

  constructor(
    private readonly buffer: RolloutBuffer,
    private readonly recipe: Recipe,
  ) {
    const { curriculum, ppo } = recipe;
    const brief = curriculum.filter(({ world }) => world.max_ticks <= ppo.horizon);
    const judges = new Map(brief.map((scenario) => [scenario.world, new Formulas(scenario)]));
    const worlds = practiceWorlds(recipe);
    this.#judges = Array.from({ length: ppo.envs }, (_, slot) => judges.get(worlds[slot % worlds.length] as never));
  }

  beginRound(): void {
    const { arrays } = this.buffer.arena;
    for (const [slot, judge] of this.#judges.entries())
      if (judge || arrays.terminated[slot] || arrays.truncated[slot]) this.#restart(slot);
  }

  /** Call it once every group has played that step of the round. */
  addRewards(step: number, rewardScale: number): void {
    const { arena, address, rolloutSteps, wiring } = this.buffer;
    const { horizon, pass_reward } = this.recipe.ppo;
    const rewardRow = arena.heap.read(address, Trainer.rewardThenAdvantage);
    for (const [slot, judge] of this.#judges.entries()) {
      const transcript = this.#transcripts[slot];
      transcript?.note();
      if (!arena.arrays.terminated[slot] && !arena.arrays.truncated[slot]) continue;
      if (judge && transcript) {
        const checks = judge.checksFor(wiring.architecture.arbitration !== null);
        const share = checks.filter((name) => judge.checks[name]?.(transcript)).length / checks.length;
        const rolloutStep = Math.floor(slot / LANES) * horizon + step;
        const at = (rolloutStep * wiring.stepBytes + rewardRow) / 4 + (slot % LANES);
        // Half is for getting nearer, and half for getting there.
        rolloutSteps[at] = (rolloutSteps[at] as number) + (rewardScale * pass_reward * (share + Math.floor(share))) / 2;
      }
      this.#restart(slot);
    }
  }

  #restart(slot: number): void {
    const { arena, wiring, groups } = this.buffer;
    const { heap, kernel, arrays, batch } = arena;
    const address = arena.addressOf(slot);
    heap.write(address, Slot.episode, heap.read(address, Slot.episode) + heap.read(address, Slot.episodeStride));
    arrays.actions[slot] = 1;
    kernel.resetSlots(batch, slot, slot + 1);
    const judge = this.#judges[slot];
    const activations = groups[Math.floor(slot / LANES)]?.activations as Float32Array;
    const diagnostics = () => readDiagnostics(wiring, activations, slot % LANES);
    this.#transcripts[slot] = judge && new Transcript(judge, arena.slot(slot), arena.rowOf(slot), diagnostics);
  }
}
