// Serves the process that started this one, over standard input and output.
//
// The calls block, because a turn of the event loop costs as much as stepping a small batch.

import { readSync, writeSync, writevSync } from "node:fs";
import { setImmediate, setTimeout } from "node:timers/promises";
import { availableCores } from "../system/cores.js";
import { blockOnStandardStreams } from "./blocking.js";
import { Doorbell } from "./doorbell.js";
import { encodeFrame, FrameReader, Request, type WireFrame } from "./protocol.js";
import { errorFrame, Session } from "./session.js";

const [INPUT, OUTPUT] = [0, 1];
const CHUNK_BYTES = 2 ** 16;
const FRAMES_BETWEEN_TURNS = 4096;

const codeOf = (error: unknown) => (error as NodeJS.ErrnoException).code;

/** Gives false once the trainer has gone. Some parents hand over pipes that do not block. */
async function finishWriting(pieces: Uint8Array[], written: number): Promise<boolean> {
  let rest = pieces;
  for (let done = written; ;) {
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

/** Ends when the trainer closes its end, or dies. Gives false if it broke the protocol. */
export async function servePipe(sharedFile: number | undefined): Promise<boolean> {
  blockOnStandardStreams();
  const session = new Session({ sharedFile, mayReadFiles: true });
  const reader = new FrameReader(session.limitOf);
  const [doorbell, cores] = [sharedFile === undefined ? undefined : new Doorbell(sharedFile), availableCores()];
  let chunk = Buffer.allocUnsafe(CHUNK_BYTES);
  try {
    // A step that was taken from the shared file still comes down the pipe, and is then dropped.
    for (let handled = 0, isAhead = false; ;) {
      let request = reader.next();
      if (request && isAhead) {
        isAhead = false;
        continue;
      }
      // Without a core to spare, the trainer needs this one.
      if (!request && !isAhead && reader.isBetweenFrames && session.threads < cores && doorbell?.watch(handled)) {
        const payload = session.sharedActions();
        request = payload && { type: Request.step, payload };
        isAhead = payload !== undefined;
      }
      if (request) {
        const pending = session.handle(request.type, request.payload);
        const reply = pending instanceof Promise ? await pending : pending;
        if (request.type === Request.step) doorbell?.answer(reply);
        const sent = send(reply);
        if (sent !== true && !(await sent)) return true;
        if (++handled % FRAMES_BETWEEN_TURNS === 0) await setImmediate();
        continue;
      }
      if (!reader.isBetweenFrames) chunk = Buffer.allocUnsafe(CHUNK_BYTES);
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
