// The program that started this process and holds a policy. The calls block, since an episode's step cannot wait.

import { readSync, writeFileSync } from "node:fs";
import { LIMITS } from "../config/limits.js";
import { writeAll } from "../engine/node/slices.js";
import { SalticidError } from "../errors.js";
import { blockOnStandardStreams } from "./blocking.js";
import { encodeFrame, FrameReader, type WireFrame } from "./protocol.js";
import { SHARED_OFFSET } from "./results.js";

const [INPUT, OUTPUT] = [0, 1];
const CHUNK_BYTES = 2 ** 16;

/** What may come before the reply that ends a call. */
export const Interim = { act: 132, progress: 133, notice: 134 } as const;

export class Caller {
  readonly #reader = new FrameReader(() => LIMITS.modelBytes);
  #chunk = Buffer.allocUnsafe(CHUNK_BYTES);

  constructor(private readonly sharedFile: number | undefined) {
    blockOnStandardStreams();
  }

  send(frame: WireFrame): void {
    writeFileSync(OUTPUT, Buffer.concat(encodeFrame(frame)));
  }

  /** The payload lasts until the next is received. */
  receive(): Buffer {
    for (;;) {
      const frame = this.#reader.next();
      if (frame) return frame.payload;
      if (!this.#reader.isBetweenFrames) this.#chunk = Buffer.allocUnsafe(CHUNK_BYTES);
      const bytes = readSync(INPUT, this.#chunk);
      if (bytes === 0) throw new SalticidError("POLICY_FAILED", "the program that holds the policy has gone");
      this.#reader.push(this.#chunk.subarray(0, bytes));
    }
  }

  /** The block goes into the shared file, or without one after the heading. */
  ask(heading: Uint8Array, block: readonly Uint8Array[]): Uint8Array {
    const { sharedFile } = this;
    let offset = SHARED_OFFSET;
    for (const piece of sharedFile === undefined ? [] : block) {
      writeAll(sharedFile as number, piece, offset);
      offset += piece.length;
    }
    this.send({ type: Interim.act, payload: sharedFile === undefined ? [heading, ...block] : [heading] });
    return this.receive();
  }
}
