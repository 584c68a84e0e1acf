// Files that are whole or absent, and their hashes.

import { createHash, randomBytes } from "node:crypto";
import { createReadStream, existsSync, readFileSync, realpathSync, statSync } from "node:fs";
import { rename, rm, writeFile } from "node:fs/promises";
import { basename, dirname, join } from "node:path";
import { pipeline } from "node:stream/promises";
import { messageOf, SalticidError } from "../errors.js";

export interface FileRecord {
  bytes: number;
  sha256: string;
}

export type Contents = Uint8Array | string | AsyncIterable<string> | Iterable<Uint8Array>;

export const isInMemory = (data: Contents) => typeof data === "string" || data instanceof Uint8Array;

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

export const isFile = (path: string) => existsSync(path) && statSync(path).isFile();

export const writeFailure = (path: string, cause: unknown) =>
  new SalticidError("WRITE_FAILED", `could not write ${path}: ${messageOf(cause)}`, { cause });

export const damagedFile = (path: string, cause: unknown) =>
  new SalticidError("BAD_FILE", `${path} is damaged: ${messageOf(cause)}`, { cause });

/** Whatever goes wrong in `decode` is reported as damage to that file. */
export function readAs<T>(path: string, decode: (bytes: Buffer) => T): T {
  if (!isFile(path)) throw new SalticidError("BAD_FILE", `${path} is missing`);
  try {
    return decode(readFileSync(path));
  } catch (error) {
    throw error instanceof SalticidError && error.code !== "BAD_CONFIG" ? error : damagedFile(path, error);
  }
}

/** Hidden, so that readers of a table skip it, and named so that it cannot be anyone else's. */
const TEMPORARY = /^\..*\.[0-9a-f]{8}\.salticid-partial$/;

/** Whether a file of this name is what a killed `writeWhole` left behind. */
export const isTemporary = (name: string) => TEMPORARY.test(name);

/**
 * `beforeRename` hears of the finished file before it takes its place.
 *
 * Node's own `writeFile` does the writing, because write-file-atomic ignores a short write, and so
 * would put a truncated file in place on a full disk.
 */
export async function writeWhole(
  path: string,
  data: Contents,
  beforeRename?: (record: FileRecord) => void,
): Promise<FileRecord> {
  const name = `.${basename(path).slice(0, 60)}.${randomBytes(4).toString("hex")}.salticid-partial`;
  const temporary = join(dirname(path), name);
  try {
    await writeFile(temporary, data, { flush: true });
    const record = isInMemory(data) ? recordOf(data) : await recordOfFile(temporary);
    beforeRename?.(record);
    await rename(temporary, path);
    return record;
  } catch (cause) {
    await rm(temporary, { force: true }).catch(() => {});
    throw isSystemError(cause) ? writeFailure(path, cause) : cause;
  }
}

/**
 * Checks, before any work, a path that a user gave for one output file, and gives the path to write. A file that is
 * already there must be `what` we wrote earlier, as `isReplaceable` tells.
 */
export function reserveFile(path: string, what: string, isReplaceable: (bytes: Buffer) => boolean): string {
  const refuse = (reason: string) =>
    new SalticidError("BAD_ARGUMENT", `${path} ${reason}; expected a new file, or an earlier ${what} to replace`);
  if (!existsSync(path)) {
    if (existsSync(dirname(path)) && statSync(dirname(path)).isDirectory() && !path.endsWith("/")) return path;
    throw refuse("is in a folder that does not exist");
  }
  if (!isFile(path)) throw refuse(statSync(path).isDirectory() ? "is a folder" : "is a device or a pipe");
  if (!isReplaceable(readFileSync(path))) throw refuse(`exists and is not a ${what}`);
  // A link stays a link.
  return realpathSync(path);
}
