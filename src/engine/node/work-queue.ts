// The shared words through which the caller and its helpers divide a batch.
//
// The caller posts a round, and every thread claims slices of it: its own share first, which keeps
// each slot in one core's cache, then whatever the others have not reached. So a round is finished
// even if no helper ever turns up, and only a slice that a helper has claimed is ever waited for.

import { messageOf } from "../../errors.js";

// Words that different threads write are a cache line apart.
const ROUND = 0;
const JOB = 1;
const CLOSED = 2;
const FINISHED = 16;
const FAILED = 17;
const ACTIVE = 32;
const MESSAGE_BYTES = 1024;

/** Looks before sleeping, some tens of microseconds' worth: waking a sleeper costs about as much. */
const SPINS = 4000;

export interface WorkShape {
  threads: number;
  slices: number;
}

export class WorkQueue {
  readonly #words: Int32Array;
  /** For each slice, the last round in which it was claimed. */
  readonly #claims: Int32Array;
  readonly #message: Uint8Array;

  constructor(
    readonly shape: WorkShape,
    readonly buffer = new SharedArrayBuffer(MESSAGE_BYTES + 4 * (ACTIVE + shape.threads + shape.slices)),
  ) {
    this.#message = new Uint8Array(buffer, 0, MESSAGE_BYTES);
    this.#words = new Int32Array(buffer, MESSAGE_BYTES, ACTIVE + shape.threads);
    this.#claims = new Int32Array(buffer, MESSAGE_BYTES + this.#words.byteLength, shape.slices);
  }

  get round(): number {
    return Atomics.load(this.#words, ROUND);
  }

  post(job: number): void {
    Atomics.store(this.#words, FINISHED, 0);
    Atomics.store(this.#words, JOB, job);
    Atomics.add(this.#words, ROUND, 1);
    Atomics.notify(this.#words, ROUND);
  }

  /** Does every slice of `round` that this thread can claim. A thread late for its round can claim none. */
  work(thread: number, round: number, perform: (job: number, slice: number) => void): void {
    const { threads, slices } = this.shape;
    const job = Atomics.load(this.#words, JOB);
    const previous = (round - 1) | 0;
    const attempt = (slice: number) => {
      if (Atomics.load(this.#claims, slice) !== previous) return;
      if (Atomics.compareExchange(this.#claims, slice, previous, round) !== previous) return;
      perform(job, slice);
      if (Atomics.add(this.#words, FINISHED, 1) === slices - 1 && thread > 0) Atomics.notify(this.#words, FINISHED);
    };
    const [first, end] = [Math.floor((thread * slices) / threads), Math.floor(((thread + 1) * slices) / threads)];
    for (let slice = first; slice < end; slice++) attempt(slice);
    for (let back = 1; back <= slices - (end - first); back++) attempt((first - back + slices) % slices);
  }

  /** Whether the round ended, one way or the other, without `patience` ms passing idly. */
  awaitRound(patience: number): boolean {
    // Naps are counted rather than timed, so that a suspended process is not taken for a dead thread.
    const nap = 50;
    for (let idle = 0; idle < patience;) {
      const finished = Atomics.load(this.#words, FINISHED);
      if (finished === this.shape.slices || this.failure !== undefined) return true;
      idle = this.#awaitChange(FINISHED, finished, nap) ? 0 : idle + nap;
    }
    return false;
  }

  /** Whether a round after `round` was posted within `patience` ms. */
  awaitPost(round: number, patience: number): boolean {
    return this.#awaitChange(ROUND, round, patience) && Atomics.load(this.#words, CLOSED) === 0;
  }

  #awaitChange(word: number, value: number, milliseconds: number): boolean {
    for (let spin = 0; spin < SPINS; spin++) if (Atomics.load(this.#words, word) !== value) return true;
    Atomics.wait(this.#words, word, value, milliseconds);
    return Atomics.load(this.#words, word) !== value;
  }

  /** Sets whether a helper is watching the queue, and gives whether it was. */
  setActive(thread: number, active: boolean): boolean {
    return Atomics.exchange(this.#words, ACTIVE + thread, Number(active)) === 1;
  }

  close(): void {
    Atomics.store(this.#words, CLOSED, 1);
    Atomics.notify(this.#words, ROUND);
  }

  /** The first failure is the one reported. */
  fail(cause: unknown): void {
    if (Atomics.compareExchange(this.#words, FAILED, 0, -1) !== 0) return;
    const message = new TextEncoder().encode(messageOf(cause) || "no reason given").subarray(0, MESSAGE_BYTES);
    this.#message.set(message);
    Atomics.store(this.#words, FAILED, message.length);
    Atomics.notify(this.#words, FINISHED);
  }

  get failure(): string | undefined {
    const length = Atomics.load(this.#words, FAILED);
    return length > 0 ? new TextDecoder().decode(this.#message.slice(0, length)) : undefined;
  }
}
