// Keeps two processes from writing one folder, without letting a killed one block the next.

import { readFileSync, rmSync, statSync, utimesSync, writeFileSync } from "node:fs";
import { hostname } from "node:os";
import { join } from "node:path";
import { SalticidError } from "../errors.js";
import { isSystemError, writeFailure } from "./files.js";

export const LOCK_FILE = ".lock";

const HEARTBEAT_MS = 2000;
/** Only silence can show that a process on another machine has gone. */
const SILENCE_MS = 60_000;

const heldHere = new Set<string>();

function isRunning(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return isSystemError(error) && error.code === "EPERM";
  }
}

/** Who holds the lock, if anyone still does. */
function holderOf(path: string): string | undefined {
  const stats = statSync(path, { throwIfNoEntry: false });
  if (!stats) return undefined;
  const [pid, host] = readFileSync(path, "utf8").trim().split(" ");
  const silence = Date.now() - stats.mtimeMs;
  // An empty lock is either being written this instant, or was cut short.
  if (!host) return silence < HEARTBEAT_MS ? "another process" : undefined;
  if (host !== hostname()) return silence < SILENCE_MS ? `process ${pid} on ${host}` : undefined;
  // A restarted container can be given the number of its dead predecessor.
  const alive = Number(pid) === process.pid ? heldHere.has(`${stats.dev} ${stats.ino}`) : isRunning(Number(pid));
  return alive ? `process ${pid}` : undefined;
}

/** Gives the function that releases the lock. */
export function lockFolder(folder: string): () => void {
  const path = join(folder, LOCK_FILE);
  const inUse = (holder: string) =>
    new SalticidError(
      "IN_USE",
      `${folder} is being written by ${holder}; wait for it, or delete ${path} if it is gone`,
    );
  const holder = holderOf(path);
  if (holder) throw inUse(holder);
  try {
    if (statSync(path, { throwIfNoEntry: false }) && !holderOf(path)) rmSync(path, { force: true });
    writeFileSync(path, `${process.pid} ${hostname()}\n`, { flag: "wx" });
  } catch (error) {
    if (isSystemError(error) && error.code === "EEXIST") throw inUse("another process");
    if (isSystemError(error) && error.code === "ENOSPC") rmSync(path, { force: true });
    throw writeFailure(path, error);
  }
  const { dev, ino } = statSync(path);
  heldHere.add(`${dev} ${ino}`);
  const beat = () => statSync(path, { throwIfNoEntry: false }) && utimesSync(path, new Date(), new Date());
  const heartbeat = setInterval(beat, HEARTBEAT_MS).unref();
  return () => {
    clearInterval(heartbeat);
    heldHere.delete(`${dev} ${ino}`);
    rmSync(path, { force: true });
  };
}
