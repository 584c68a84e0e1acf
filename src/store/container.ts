// The container of a saved file: a signature, a MessagePack body, and the SHA-256 of both.

import { decode, encode } from "@msgpack/msgpack";
import { utf8ToBytes } from "@noble/hashes/utils.js";
import { sha256 } from "#sha256";
import { messageOf, quote, SalticidError } from "../errors.js";

export interface Format {
  /** Such as "snapshot". */
  kind: string;
  /** The one that is written. Every earlier one is read. */
  version: number;
}

const HASH_BYTES = 32;
const VERSION_BYTES = 4;

export const bytesOf = (values: ArrayBufferView) => new Uint8Array(values.buffer, values.byteOffset, values.byteLength);

/** The copy starts on a boundary that suits any type. */
export const alignedCopy = (bytes: Uint8Array) => new Uint8Array(bytes).buffer;

const signatureOf = ({ kind }: Format) => utf8ToBytes(`salticid ${kind}\n`);
const startsWith = (bytes: Uint8Array, start: Uint8Array) => start.every((byte, index) => bytes[index] === byte);

export const hasSignature = (format: Format, bytes: Uint8Array) => startsWith(bytes, signatureOf(format));

export const versionOf = (format: Format, bytes: Uint8Array) =>
  new DataView(bytes.buffer, bytes.byteOffset).getUint32(signatureOf(format).length, true);

export const damaged = ({ kind }: Format, problem: string) =>
  new SalticidError("BAD_FILE", `the ${kind} is damaged: ${problem}`);

export function seal(format: Format, body: unknown, expectedBytes = 2048): Uint8Array {
  const signature = signatureOf(format);
  const encoded = encode(body, { initialBufferSize: expectedBytes });
  const bytes = new Uint8Array(signature.length + VERSION_BYTES + encoded.length + HASH_BYTES);
  bytes.set(signature);
  new DataView(bytes.buffer).setUint32(signature.length, format.version, true);
  bytes.set(encoded, signature.length + VERSION_BYTES);
  bytes.set(sha256(bytes.subarray(0, -HASH_BYTES)), bytes.length - HASH_BYTES);
  return bytes;
}

export function unseal(format: Format, bytes: Uint8Array): unknown {
  if (!(bytes instanceof Uint8Array)) {
    throw new SalticidError("BAD_ARGUMENT", `expected a ${format.kind}, as a Uint8Array, got ${quote(bytes)}`);
  }
  const signature = signatureOf(format);
  const bodyAt = signature.length + VERSION_BYTES;
  if (!startsWith(bytes, signature))
    throw new SalticidError("BAD_FILE", `this is not a salticid ${format.kind}, or its start is damaged`);
  if (
    bytes.length < bodyAt + HASH_BYTES ||
    !startsWith(bytes.subarray(-HASH_BYTES), sha256(bytes.subarray(0, -HASH_BYTES)))
  ) {
    throw damaged(format, "its checksum does not match, so it was cut short or changed");
  }
  const version = versionOf(format, bytes);
  if (version < 1 || version > format.version) {
    throw new SalticidError(
      "INCOMPATIBLE",
      `the ${format.kind} has format version ${version}, and this salticid reads version ${format.version}; upgrade salticid`,
    );
  }
  try {
    return decode(bytes.subarray(bodyAt, -HASH_BYTES));
  } catch (error) {
    throw damaged(format, messageOf(error));
  }
}
