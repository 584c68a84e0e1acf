// Serves the process that started this one, over standard input and output.
//
// The calls block, because a turn of the event loop costs as much as stepping a small batch.

import { readSync, writeSync, writevSync } from "node:fs";
import { setImmediate, setTimeout } from "node:timers/promises";
import { availableCores } from "../engine/node/cores.js";
import { encodeFrame, FrameReader, type WireFrame } from "./protocol.js";
import { errorFrame, Session } from "./session.js";

const [INPUT, OUTPUT] = [0, 1];
const CHUNK_BYTES = 2 ** 16;
/** About a tenth of a millisecond. Falling asleep and being woken costs more than a small step. */
const DOORBELL_LOOKS = 150;
/** Watching in vain is tried again after at most this many frames. */
const LONGEST_BACKOFF = 255;
const FRAMES_BETWEEN_TURNS = 4096;

const codeOf = (error: unknown) => (error as NodeJS.ErrnoException).code;

/** Gives false once the trainer has gone. Some parents hand over pipes that do not block. */
async function finishWriting(pieces: Uint8Array[], written: number): Promise<boolean> {
  let rest = pieces;
  for (let done = written; ; ) {
    rest = rest.flatMap((piece) => {
      const skipped = Math.min(done, piece.length);
      done -= skipped;
      return skipped < piece.length ? [piece.subarray(skipped)] : [];
    });
    if (rest.length === 0) return true;
    try {
      done = writevSync(OUTPUT, rest);
    } catch (error) {
      if (codeOf(error) !== "EAGAIN") return false;
      await setTimeout(1);
    }
  }
}

function send(frame: WireFrame): true | Promise<boolean> {
  const pieces = encodeFrame(frame);
  const first = pieces[0] as Uint8Array;
  let written = 0;
  try {
    written = pieces.length === 1 ? writeSync(OUTPUT, first, 0, first.length, null) : writevSync(OUTPUT, pieces);
  } catch {
    // The slow way meets the same error, and knows what it means.
  }
  return written === pieces.reduce((bytes, { length }) => bytes + length, 0) || finishWriting(pieces, written);
}

/** Gives the bytes read: 0 at the end, and −1 if there are none yet. */
function receive(chunk: Buffer): number {
  try {
    return readSync(INPUT, chunk, 0, chunk.length, null);
  } catch (error) {
    return codeOf(error) === "EAGAIN" || codeOf(error) === "EINTR" ? -1 : 0;
  }
}

/** The number in the shared file by which the trainer says how many frames it has sent. */
class Doorbell {
  readonly #bell = new Uint32Array(1);
  #backoff = 0;
  #waitsToSkip = 0;

  constructor(private readonly sharedFile: number) {}

  /** Waits a moment for there to be more than `handled`. */
  watch(handled: number): void {
    if (this.#waitsToSkip > 0) {
      this.#waitsToSkip--;
      return;
    }
    for (let look = 0; look < DOORBELL_LOOKS; look++) {
      if (readSync(this.sharedFile, this.#bell, 0, 4, 0) < 4 || this.#bell[0] !== handled >>> 0) {
        // A bell that had already rung does not show that the trainer can run while this thread watches.
        if (look > 0) this.#backoff = 0;
        return;
      }
    }
    // The trainer is slow, or is waiting for this very core.
    this.#waitsToSkip = this.#backoff;
    this.#backoff = Math.min(2 * this.#backoff + 1, LONGEST_BACKOFF);
  }
}

/** Ends when the trainer closes its end, or dies. Gives false if it broke the protocol. */
export async function servePipe(sharedFile: number | undefined): Promise<boolean> {
  const session = new Session({ sharedFile, mayReadFiles: true });
  const reader = new FrameReader(session.limitOf);
  const [doorbell, cores] = [sharedFile === undefined ? undefined : new Doorbell(sharedFile), availableCores()];
  let chunk = Buffer.allocUnsafe(CHUNK_BYTES);
  try {
    for (let handled = 0; ; ) {
      const request = reader.next();
      if (request) {
        const reply = session.handle(request.type, request.payload);
        const sent = send(reply instanceof Promise ? await reply : reply);
        if (sent !== true && !(await sent)) return true;
        if (++handled % FRAMES_BETWEEN_TURNS === 0) await setImmediate();
        continue;
      }
      if (!reader.isBetweenFrames) chunk = Buffer.allocUnsafe(CHUNK_BYTES);
      // Without a core to spare, the trainer needs this one.
      else if (session.threads < cores) doorbell?.watch(handled);
      const bytes = receive(chunk);
      if (bytes === 0) return true;
      if (bytes < 0) await setTimeout(1);
      else reader.push(chunk.subarray(0, bytes));
    }
  } catch (error) {
    await send(errorFrame(error));
    return false;
  } finally {
    await session.close();
  }
}
