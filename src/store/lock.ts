// Keeps two processes from writing one folder, without letting a killed one block the next.

import { existsSync, readFileSync, readlinkSync, rmSync, statSync, utimesSync, writeFileSync } from "node:fs";
import { hostname } from "node:os";
import { join } from "node:path";
import { SalticidError } from "../errors.js";
import { isSystemError, writeFailure } from "./files.js";

export const LOCK_FILE = ".lock";

const HEARTBEAT_MS = 2000;
/** Only silence can show that a process has gone, if it cannot be looked up from here. */
const SILENCE_MS = 60_000;

const heldHere = new Set<string>();

/** Process numbers mean the same only within one boot and one container. Linux alone says which those are. */
const processTable = () =>
  existsSync("/proc/self/ns/pid")
    ? `${readFileSync("/proc/sys/kernel/random/boot_id", "utf8").trim()}${readlinkSync("/proc/self/ns/pid")}`
    : undefined;

/** When a process started, which tells it from a later one of its number. A zombie counts as gone. */
function startOf(pid: number): string | undefined {
  try {
    process.kill(pid, 0);
  } catch (error) {
    if (!isSystemError(error) || error.code !== "EPERM") return undefined;
  }
  if (!existsSync(`/proc/${pid}/stat`)) return "unknown";
  const stat = readFileSync(`/proc/${pid}/stat`, "utf8");
  const fields = stat.slice(stat.lastIndexOf(")") + 2).split(" ");
  return /[ZX]/.test(fields[0] ?? "") ? undefined : fields[19];
}

/** Who holds the lock, if anyone still does. */
function holderOf(path: string): string | undefined {
  const stats = statSync(path, { throwIfNoEntry: false });
  if (!stats) return undefined;
  const [pid, host, table, started] = readFileSync(path, "utf8").trim().split(" ");
  const silence = Date.now() - stats.mtimeMs;
  // An empty lock is either being written this instant, or was cut short.
  if (!host) return silence < HEARTBEAT_MS ? "another process" : undefined;
  if (!/^[1-9]\d*$/.test(pid ?? "")) return "something else";
  // A restarted container can be given the number of its dead predecessor.
  if (host === hostname() && Number(pid) === process.pid)
    return heldHere.has(`${stats.dev} ${stats.ino}`) ? `process ${pid}` : undefined;
  if (host !== hostname() || (table && table !== processTable()))
    return silence < SILENCE_MS ? `process ${pid} on ${host}` : undefined;
  const start = startOf(Number(pid));
  const isAlive = start !== undefined && (started && start !== "unknown" ? start === started : silence < SILENCE_MS);
  return isAlive ? `process ${pid}` : undefined;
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
  const table = processTable();
  const identity = [process.pid, hostname(), ...(table ? [table, startOf(process.pid)] : [])];
  try {
    if (statSync(path, { throwIfNoEntry: false }) && !holderOf(path)) rmSync(path, { force: true });
    writeFileSync(path, `${identity.join(" ")}\n`, { flag: "wx" });
  } catch (error) {
    if (isSystemError(error) && error.code === "EEXIST") throw inUse("another process");
    if (isSystemError(error) && error.code === "ENOSPC") rmSync(path, { force: true });
    throw writeFailure(folder, error);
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
