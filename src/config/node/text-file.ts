import { readFileSync, statSync } from "node:fs";
import { gunzipSync } from "node:zlib";
import { getBOMEncoding, TextDecoder } from "@exodus/bytes/encoding-lite.js";
import { SalticidError, unreadable } from "../../errors.js";
import { LIMITS } from "../limits.js";

/**
 * For the file that begins with `start`: UTF-8, unless a byte order mark says otherwise. One that is not `fatal`
 * gives U+FFFD for bad bytes, which serves only to find their line.
 */
export const decoderFor = (start: Uint8Array, fatal: boolean) =>
  new TextDecoder(getBOMEncoding(start) ?? "utf-8", { fatal });

export const NOT_UTF8 = "expected UTF-8 text, got bytes of another encoding; save the file as UTF-8";

function bytesIn(path: string, limit: number): Uint8Array {
  try {
    const stats = statSync(path);
    if (stats.isDirectory()) throw new Error("expected a file, got a folder");
    if (stats.size > limit) throw new Error(`expected at most ${limit} bytes, got ${stats.size}`);
    const bytes = readFileSync(path);
    return /\.gz$/i.test(path) ? gunzipSync(bytes, { maxOutputLength: limit }) : bytes;
  } catch (cause) {
    throw unreadable(path, cause);
  }
}

/** A name that ends in .gz is unzipped. */
export function readTextFile(path: string, limit: number = LIMITS.textFileBytes): string {
  const bytes = bytesIn(path, limit);
  try {
    return decoderFor(bytes, true).decode(bytes);
  } catch (cause) {
    const [sound = ""] = decoderFor(bytes, false).decode(bytes).split("\ufffd", 1);
    throw new SalticidError("BAD_FILE", `${path}:${sound.split(/\r\n?|\n/).length}: ${NOT_UTF8}`, { cause });
  }
}
