// The head of the shared file, through which a trainer and the server tell each other things sooner than a pipe does.

import { readSync, writeSync } from "node:fs";
import { Reply, type WireFrame } from "./protocol.js";

/** About a tenth of a millisecond. Falling asleep and being woken costs more than a small step. */
const LOOKS = 150;
/** Watching in vain is tried again after at most this many frames. */
const LONGEST_BACKOFF = 255;
const ANSWER_OFFSET = 8;
const SEE_REPLY = 255;

export class Doorbell {
  /** How many frames the trainer has sent, and the number of the last step whose actions it put in the file. */
  readonly #words = new Uint32Array(2);
  readonly #answer = new Uint8Array(1);
  #backoff = 0;
  #waitsToSkip = 0;

  constructor(private readonly sharedFile: number) {}

  /** Waits a moment for a frame after the `handled` ones. Gives true if it is a step with its actions in the file. */
  watch(handled: number): boolean {
    if (this.#waitsToSkip > 0) {
      this.#waitsToSkip--;
      return false;
    }
    const words = this.#words;
    for (let look = 0; look < LOOKS; look++) {
      if (readSync(this.sharedFile, words, 0, 8, 0) < 8) return false;
      const hasActions = words[1] !== 0 && words[1] === (handled + 1) >>> 0;
      // The trainer may not yet have counted a step that was taken from the file, so the count can be behind.
      if (hasActions || (((words[0] as number) - handled) | 0) > 0 || words[0] === 0) {
        // A bell that had already rung does not show that the trainer can run while this thread watches.
        if (look > 0) this.#backoff = 0;
        return hasActions;
      }
    }
    // The trainer is slow, or is waiting for this very core.
    this.#waitsToSkip = this.#backoff;
    this.#backoff = Math.min(2 * this.#backoff + 1, LONGEST_BACKOFF);
    return false;
  }

  /** Says that a step is over, before its reply is sent. It is one byte, so that it cannot be read half written. */
  answer({ type, payload }: WireFrame): void {
    const ended = type === Reply.results ? (payload[0] as Buffer).readUInt32LE(0) : SEE_REPLY;
    this.#answer[0] = Math.min(1 + ended, SEE_REPLY);
    writeSync(this.sharedFile, this.#answer, 0, 1, ANSWER_OFFSET);
  }
}
