// The frames that a trainer and `salticid serve` exchange. docs/protocol.md describes them.

import { SalticidError } from "../errors.js";

export const PROTOCOL_VERSION = 1;

/** A frame starts with its type and its payload's length, both little-endian 32-bit numbers. */
const HEADER_BYTES = 8;
const SHORT_BYTES = 64;

export const Request = {
  hello: 1,
  open: 2,
  restore: 3,
  reset: 4,
  step: 5,
  results: 6,
  inspect: 7,
  snapshot: 8,
  brain: 9,
  world: 10,
  trueState: 11,
  nudge: 12,
  network: 13,
} as const;
export const Reply = { json: 128, results: 129, bytes: 130, error: 131 } as const;

export interface WireFrame {
  type: number;
  /** In pieces, so that results need not be copied together. */
  payload: Uint8Array[];
}

export const badFrame = (problem: string) => new SalticidError("BAD_FRAME", problem);

/** The header and a short payload are one piece, which is quicker to write than two. */
export function encodeFrame({ type, payload }: WireFrame): Uint8Array[] {
  const length = payload.reduce((bytes, piece) => bytes + piece.length, 0);
  const short = payload.length === 1 && length <= SHORT_BYTES ? payload[0] : undefined;
  const head = Buffer.allocUnsafe(HEADER_BYTES + (short ? length : 0));
  head.writeUInt32LE(type, 0);
  head.writeUInt32LE(length, 4);
  if (!short) return [head, ...payload];
  head.set(short, HEADER_BYTES);
  return [head];
}

export const jsonFrame = (value: unknown, type: number = Reply.json): WireFrame => ({
  type,
  payload: [Buffer.from(JSON.stringify(value))],
});

export function parseJson(payload: Buffer): unknown {
  try {
    return JSON.parse(payload.toString());
  } catch (cause) {
    throw new SalticidError("BAD_ARGUMENT", "expected a payload of JSON", { cause });
  }
}

/** Finds the frames in a stream of bytes. Memory follows what arrives, not what a header promises. */
export class FrameReader {
  #chunks: Buffer[] = [];
  #buffered = 0;
  #header: { type: number; length: number } | undefined;

  /** `limitOf` gives the longest payload allowed for a type, or throws if the type is not. */
  constructor(private readonly limitOf: (type: number) => number) {}

  get isBetweenFrames(): boolean {
    return this.#buffered === 0 && !this.#header;
  }

  /** The chunk must stay as it is until the frames in it have been handled. */
  push(chunk: Buffer): void {
    this.#chunks.push(chunk);
    this.#buffered += chunk.length;
  }

  next(): { type: number; payload: Buffer } | undefined {
    if (!this.#header) {
      if (this.#buffered < HEADER_BYTES) return undefined;
      const header = this.#gather();
      const [type, length] = [header.readUInt32LE(0), header.readUInt32LE(4)];
      const limit = this.limitOf(type);
      if (length > limit) throw badFrame(`expected at most ${limit} bytes in a frame of type ${type}, got ${length}`);
      this.#header = { type, length };
    }
    const end = HEADER_BYTES + this.#header.length;
    if (this.#buffered < end) return undefined;
    const [{ type }, all] = [this.#header, this.#gather()];
    this.#header = undefined;
    this.#buffered -= end;
    this.#chunks = this.#buffered > 0 ? [all.subarray(end)] : [];
    return { type, payload: all.subarray(HEADER_BYTES, end) };
  }

  #gather(): Buffer {
    if (this.#chunks.length > 1) this.#chunks = [Buffer.concat(this.#chunks)];
    return this.#chunks[0] as Buffer;
  }
}
