// The block of arrays that a reset or a step returns, and its way to the trainer.

import { ftruncateSync, writeSync } from "node:fs";
import type { Batch } from "../engine/batch.js";

/** In the shared file the block starts here. The first four bytes are the trainer's doorbell. */
const SHARED_OFFSET = 64;

export class Results {
  /** Each array's place in the block. */
  readonly layout: Record<string, { offset: number; dtype: string; shape: number[] }>;
  /** Where the final observations start: the rows of the slots that just ended, and no others. */
  readonly finalsOffset: number;
  readonly #block: Uint8Array;
  readonly #finals: Float32Array;
  readonly #ended = Buffer.alloc(4);

  /** With `sharedFile`, a descriptor, the block goes there and not into the reply. */
  constructor(
    private readonly env: Batch,
    private readonly sharedFile: number | undefined,
  ) {
    const arrays = {
      observations: [env.observations, "float32", env.signals.length],
      rewards: [env.rewards, "float32"],
      terminated: [env.terminated, "bool"],
      truncated: [env.truncated, "bool"],
      episode_returns: [env.episodeReturns, "float64"],
      episode_lengths: [env.episodeLengths, "int32"],
      ...(env.rewardComponents.length > 0 && { reward_components: [env.rewardComponents, "float32", env.rewardComponents.length / env.envs] as const }),
    } as const;
    // The arena lays these out side by side, so the kernel's own memory is the block.
    const start = env.observations.byteOffset;
    const end = Math.max(...Object.values(arrays).map(([{ byteOffset, byteLength }]) => byteOffset + byteLength));
    this.finalsOffset = Math.ceil((end - start) / 64) * 64;
    this.#block = new Uint8Array(env.observations.buffer, start, this.finalsOffset);
    this.#finals = new Float32Array(env.finalObservations.length);
    this.layout = Object.fromEntries(
      Object.entries(arrays).map(([name, [array, dtype, ...width]]) => [name, { offset: array.byteOffset - start, dtype, shape: [env.envs, ...width] }]),
    );
    if (sharedFile !== undefined) ftruncateSync(sharedFile, SHARED_OFFSET + this.mostBytes);
  }

  get mostBytes(): number {
    return this.finalsOffset + this.#finals.byteLength;
  }

  /** Gives the payload of the reply. */
  deliver(): Uint8Array[] {
    const ended = this.#gatherFinals();
    const finals = new Uint8Array(this.#finals.buffer, 0, Math.min(this.#finals.byteLength, 4 * ended * this.env.signals.length));
    this.#ended.writeUInt32LE(ended);
    if (this.sharedFile === undefined) return [this.#ended, this.#block, finals];
    this.#share(this.sharedFile, this.#block, 0);
    this.#share(this.sharedFile, finals, this.finalsOffset);
    return [this.#ended];
  }

  #share(file: number, bytes: Uint8Array, offset: number): void {
    for (let done = 0; done < bytes.length; ) done += writeSync(file, bytes, done, Math.min(2 ** 30, bytes.length - done), SHARED_OFFSET + offset + done);
  }

  /** Gives how many slots ended. */
  #gatherFinals(): number {
    const { envs, terminated, truncated, finalObservations, signals } = this.env;
    const finals = this.#finals;
    const width = finals.length > 0 ? signals.length : 0;
    let ended = 0;
    for (let slot = 0; slot < envs; slot++) {
      if (terminated[slot] === 0 && truncated[slot] === 0) continue;
      for (let column = 0; column < width; column++) finals[ended * width + column] = finalObservations[slot * width + column] as number;
      ended++;
    }
    return ended;
  }
}
