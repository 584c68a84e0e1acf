// Files that are whole or absent, and their hashes.

import { createHash } from "node:crypto";
import { createReadStream } from "node:fs";
import { rename, rm, writeFile } from "node:fs/promises";
import { pipeline } from "node:stream/promises";
import { messageOf, SalticidError } from "../errors.js";

export interface FileRecord {
  bytes: number;
  sha256: string;
}

export const recordOf = (data: Uint8Array | string): FileRecord => ({
  bytes: Buffer.byteLength(data),
  sha256: createHash("sha256").update(data).digest("hex"),
});

export async function recordOfFile(path: string): Promise<FileRecord> {
  const hash = createHash("sha256");
  const stream = createReadStream(path);
  await pipeline(stream, hash);
  return { bytes: stream.bytesRead, sha256: hash.digest("hex") };
}

export const isSystemError = (error: unknown): error is NodeJS.ErrnoException =>
  error instanceof Error && "syscall" in error;

export const writeFailure = (path: string, cause: unknown) =>
  new SalticidError("WRITE_FAILED", `could not write ${path}: ${messageOf(cause)}`, { cause });

/**
 * Node's own `writeFile` does the writing, because write-file-atomic ignores a short write, and so
 * would put a truncated file in place on a full disk.
 */
export async function writeWhole(
  path: string,
  data: Uint8Array | string | AsyncIterable<string> | Iterable<Uint8Array>,
): Promise<FileRecord> {
  const temporary = `${path}.${process.pid}`;
  try {
    await writeFile(temporary, data, { flush: true });
    await rename(temporary, path);
  } catch (cause) {
    await rm(temporary, { force: true }).catch(() => {});
    throw isSystemError(cause) ? writeFailure(path, cause) : cause;
  }
  return typeof data === "string" || data instanceof Uint8Array ? recordOf(data) : recordOfFile(path);
}

/** What a killed `writeWhole` leaves behind is the file's name with a number after it. */
export const withoutTemporarySuffix = (name: string) => name.replace(/\.\d+$/, "");
