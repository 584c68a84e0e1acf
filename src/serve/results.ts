// The block that a reset or a step returns, and its way to the trainer.

import { ftruncateSync, readSync } from "node:fs";
import { writeAll } from "../engine/node/slices.js";
import type { VectorEnv } from "../engine/node/vector-env.js";

/** In the shared file the block starts here. The doorbell comes first. */
export const SHARED_OFFSET = 64;

/** An ending is the episode's return (float64), its length and its slot (int32), then any final observation. */
const ENDING_HEAD_BYTES = 16;
/** It ends with the score (float64), and the meals, the bites, the outcome and a spare (int32). */
const ENDING_TAIL_BYTES = 24;

const NOTHING = new Uint8Array(0);

const roundUp = (bytes: number, unit: number) => Math.ceil(bytes / unit) * unit;

export class Results {
  /** Where everything lies in the block. */
  readonly layout: object;
  readonly #arrays: Uint8Array;
  readonly #afterObservations: Uint8Array;
  /** Only the slots that just ended have an entry. */
  readonly #endings: {
    buffer: ArrayBuffer;
    doubles: Float64Array;
    words: Int32Array;
    floats: Float32Array;
    bytes: number;
  };
  /** `terminated` and `truncated`, four slots at a time. */
  readonly #flags: [Int32Array, Int32Array];
  /** In the shared file, a trainer may put a step's actions after the block. */
  readonly #actions: { bytes: Buffer; position: number };
  readonly #count = Buffer.alloc(4);

  /** With `sharedFile`, a descriptor, the block goes there and not into the reply. */
  constructor(
    private readonly env: VectorEnv,
    private readonly sharedFile: number | undefined,
  ) {
    const { envs, observations, rewardComponents, terminated, truncated } = env;
    const place = ({ byteOffset }: ArrayBufferView, dtype: string, ...width: number[]) => ({
      offset: byteOffset - observations.byteOffset,
      dtype,
      shape: [envs, ...width],
    });
    const arrays = {
      observations: place(observations, "float32", env.signals.length),
      rewards: place(env.rewards, "float32"),
      ...(rewardComponents.length > 0 && {
        reward_components: place(rewardComponents, "float32", rewardComponents.length / envs),
      }),
      ...Object.fromEntries(
        Object.entries(env.extensions).flatMap(([name, rows]) =>
          rows.length > 0 ? [[name, place(rows, "float32", rows.length / envs)]] : [],
        ),
      ),
      terminated: place(terminated, "bool"),
      truncated: place(truncated, "bool"),
    };
    // The arena lays these out side by side, so the kernel's own memory can be sent as it is. A view's
    // buffer ends where the memory did when the view was made, so only the last array's is sure to reach over them all.
    this.#arrays = new Uint8Array(
      truncated.buffer,
      observations.byteOffset,
      roundUp(arrays.truncated.offset + envs, 64),
    );
    this.#afterObservations = this.#arrays.subarray(observations.byteLength);
    const inWords = ({ buffer, byteOffset }: Uint8Array) => new Int32Array(buffer, byteOffset, Math.ceil(envs / 4));
    this.#flags = [inWords(terminated), inWords(truncated)];

    const bytes = roundUp(ENDING_HEAD_BYTES + env.finalObservations.byteLength / envs, 8) + ENDING_TAIL_BYTES;
    const buffer = new ArrayBuffer(envs * bytes);
    this.#endings = {
      buffer,
      doubles: new Float64Array(buffer),
      words: new Int32Array(buffer),
      floats: new Float32Array(buffer),
      bytes,
    };
    const actionsOffset = roundUp(this.#arrays.length + buffer.byteLength, 64);
    this.#actions = { bytes: Buffer.alloc(envs), position: SHARED_OFFSET + actionsOffset };
    this.layout = {
      arrays,
      endings_offset: this.#arrays.length,
      ending_bytes: bytes,
      shared: sharedFile !== undefined,
      ...(sharedFile !== undefined && { actions_offset: actionsOffset }),
    };
    if (sharedFile !== undefined) ftruncateSync(sharedFile, this.#actions.position + envs);
  }

  readActions(): Buffer | undefined {
    const { bytes, position } = this.#actions;
    const isRead =
      this.sharedFile !== undefined && readSync(this.sharedFile, bytes, 0, bytes.length, position) === bytes.length;
    return isRead ? bytes : undefined;
  }

  /** Gives the payload of the reply. `justComputed` is true after a step or a reset. */
  deliver(justComputed: boolean): Uint8Array[] {
    const count = this.#listEndings();
    this.#count.writeUInt32LE(count);
    const endings = count === 0 ? NOTHING : new Uint8Array(this.#endings.buffer, 0, count * this.#endings.bytes);
    if (this.sharedFile === undefined) return [this.#count, this.#arrays, endings];
    // Several threads have already mirrored the observations between them.
    const arrays = justComputed && this.env.threads > 1 ? this.#afterObservations : this.#arrays;
    const end = SHARED_OFFSET + this.#arrays.length;
    writeAll(this.sharedFile, arrays, end - arrays.length);
    writeAll(this.sharedFile, endings, end);
    return [this.#count];
  }

  #listEndings(): number {
    const [terminated, truncated] = this.#flags;
    let count = 0;
    for (let word = 0; word < terminated.length; word++) {
      for (let flags = (terminated[word] as number) | (truncated[word] as number); flags !== 0; flags &= flags - 1) {
        this.#writeEnding(count++, 4 * word + ((31 - Math.clz32(flags & -flags)) >> 3));
      }
    }
    return count;
  }

  #writeEnding(index: number, slot: number): void {
    const { episodeReturns, episodeLengths, finalObservations, envs } = this.env;
    const { doubles, words, floats, bytes } = this.#endings;
    const word = (index * bytes) / 4;
    doubles[word / 2] = episodeReturns[slot] as number;
    words[word + 2] = episodeLengths[slot] as number;
    words[word + 3] = slot;
    const width = finalObservations.length / envs;
    floats.set(finalObservations.subarray(slot * width, (slot + 1) * width), word + 4);
    const tail = word + (bytes - ENDING_TAIL_BYTES) / 4;
    doubles[tail / 2] = this.env.episodeScores[slot] as number;
    words[tail + 2] = this.env.episodeMeals[slot] as number;
    words[tail + 3] = this.env.episodeBites[slot] as number;
    words[tail + 4] = this.env.episodeOutcomes[slot] as number;
  }
}
