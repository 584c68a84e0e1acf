// Brings one file into a cache. Only a file with the right hash gets its name there.

import { createWriteStream, mkdirSync, renameSync, rmSync, statSync } from "node:fs";
import { dirname, join } from "node:path";
import { pipeline } from "node:stream/promises";
import { setTimeout } from "node:timers/promises";
import { messageOf, SalticidError } from "../../errors.js";
import { isFile, isSystemError, recordOfFile, writeFailure } from "../../store/files.js";
import type { RemoteFile } from "./registry.js";

/** In a row, that get no further than before. */
const ATTEMPTS = 3;
const PAUSE_MS = 250;

export interface Download extends RemoteFile {
  url: string;
  cache: string;
  signal?: AbortSignal | undefined;
  /** Hears how many of the file's bytes are here. */
  onBytes(bytes: number): void;
}

export const cachedPath = (cache: string, { sha256, file }: RemoteFile) => join(cache, sha256, file);
const partialPath = (cache: string, { sha256 }: RemoteFile) => join(cache, `${sha256}.partial`);
const sizeOf = (path: string) => statSync(path, { throwIfNoEntry: false })?.size ?? 0;

/** What is still to come, if what is here turns out to be sound. */
export const bytesMissing = (cache: string, own: RemoteFile) =>
  Math.max(0, own.bytes - Math.max(sizeOf(cachedPath(cache, own)), sizeOf(partialPath(cache, own))));

const failure = (url: string, problem: string, cause?: unknown) =>
  new SalticidError("DOWNLOAD_FAILED", `${url}: ${problem}`, { cause });

/** One request, for whatever the partial file lacks. */
async function request({ url, bytes, signal, onBytes }: Download, partial: string): Promise<void> {
  const held = sizeOf(partial);
  // Otherwise a server may compress on the way, and its offsets would not be the file's.
  const headers = { "accept-encoding": "identity", ...(held > 0 && { range: `bytes=${held}-` }) };
  const response = await fetch(url, { headers, signal });
  const { status, body } = response;
  // A server that ignores ranges sends the whole file.
  const first = status === 206 ? Number(/^bytes (\d+)-/.exec(response.headers.get("content-range") ?? "")?.[1]) : 0;
  if (!response.ok || !body || (first !== 0 && first !== held)) {
    await body?.cancel();
    const isRangeRefused = held > 0 && (status === 416 || response.ok);
    if (isRangeRefused) rmSync(partial);
    const problem = `the server answered ${status} ${response.statusText}`.trimEnd();
    throw isRangeRefused || status >= 500 || status === 429 ? new Error(problem) : failure(url, problem);
  }
  async function* counted(chunks: AsyncIterable<Uint8Array>) {
    let arrived = first;
    for await (const chunk of chunks) {
      arrived += chunk.length;
      yield chunk;
      // One byte too many shows that it is another file, and that may have no end.
      if (arrived > bytes) return;
      onBytes(arrived);
    }
  }
  let lost: unknown;
  // Ending the stream here, and not by its error, lets all that has arrived be written.
  async function* untilLost() {
    try {
      yield* counted(body as AsyncIterable<Uint8Array>);
    } catch (error) {
      lost = error;
    }
  }
  await pipeline(untilLost, createWriteStream(partial, { flags: first > 0 ? "a" : "w", flush: true })).catch(
    (cause) => {
      throw isSystemError(cause) ? writeFailure(partial, cause) : cause;
    },
  );
  if (lost) throw lost;
}

async function complete(download: Download, partial: string): Promise<void> {
  const { url, bytes, signal } = download;
  for (let [most, failures] = [sizeOf(partial), 0]; sizeOf(partial) < bytes;) {
    const error: unknown = await request(download, partial).catch((cause) => cause);
    signal?.throwIfAborted();
    if (error instanceof SalticidError) throw error;
    const size = sizeOf(partial);
    [failures, most] = size > most ? [0, size] : [failures + 1, most];
    if (failures === 0) continue;
    // `fetch` keeps the reason beneath an error of its own.
    const reason = error ? messageOf((error as Error).cause ?? error) : "the server sent no more";
    if (failures === ATTEMPTS)
      throw failure(
        url,
        `${reason}, with ${size} of ${bytes} bytes here; run the same command again to carry on`,
        error,
      );
    await setTimeout(PAUSE_MS * failures, undefined, { signal });
  }
}

/** Gives whether it was there already. The caller holds the cache's lock. */
export async function download(wanted: Download): Promise<boolean> {
  const { cache, url, sha256, bytes } = wanted;
  const [path, partial] = [cachedPath(cache, wanted), partialPath(cache, wanted)];
  if (isFile(path) && (await recordOfFile(path)).sha256 === sha256) return true;
  rmSync(path, { force: true });
  // What an earlier run left may be the part that is wrong, so then there is one more try.
  for (let wasResumed = sizeOf(partial) > 0; ; wasResumed = false) {
    await complete(wanted, partial);
    const found = await recordOfFile(partial);
    if (found.sha256 === sha256) break;
    rmSync(partial);
    const difference = found.bytes > bytes ? `${bytes} bytes, got more` : `the SHA-256 ${sha256}, got ${found.sha256}`;
    if (!wasResumed) throw failure(url, `expected ${difference}; nothing of it was kept`);
  }
  mkdirSync(dirname(path), { recursive: true });
  renameSync(partial, path);
  return false;
}
