// The list of what has been written to an unfinished folder. It is how a later run tells our files from anyone
// else's, and whole ones from damaged ones. Any thread may add to it; the manifest replaces it.

import { appendFileSync, existsSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { type Contents, type FileRecord, isInMemory, recordOf, writeFailure, writeWhole } from "./files.js";

export const JOURNAL_FILE = ".salticid-journal";

/** Each file's records, oldest first. */
export function readJournal(folder: string): Map<string, FileRecord[]> {
  const path = join(folder, JOURNAL_FILE);
  const records = new Map<string, FileRecord[]>();
  // A line that a full disk cut short does not match.
  const lines = (existsSync(path) ? readFileSync(path, "utf8") : "").matchAll(/^([\w./-]+) (\d+) ([0-9a-f]{64})$/gm);
  for (const [, name = "", bytes, sha256 = ""] of lines) {
    if (!records.has(name)) records.set(name, []);
    records.get(name)?.push({ bytes: Number(bytes), sha256 });
  }
  return records;
}

export function addToJournal(folder: string, name: string, { bytes, sha256 }: FileRecord): void {
  const path = join(folder, JOURNAL_FILE);
  try {
    appendFileSync(path, `\n${name} ${bytes} ${sha256}`);
  } catch (cause) {
    throw writeFailure(path, cause);
  }
}

function isAlreadyThere(path: string, data: Uint8Array | string): boolean {
  const stats = statSync(path, { throwIfNoEntry: false });
  return (
    stats?.isFile() === true && stats.size === Buffer.byteLength(data) && readFileSync(path).equals(Buffer.from(data))
  );
}

/**
 * Writes a file of a table or of scratch, from any thread, while an `OutputFolder` holds the lock. The journal hears
 * first, so no kill leaves a file of ours without its record.
 */
export async function writeJournaled(folder: string, name: string, data: Contents): Promise<FileRecord> {
  const path = join(folder, name);
  if (!isInMemory(data) || !isAlreadyThere(path, data))
    return writeWhole(path, data, (record) => addToJournal(folder, name, record));
  const record = recordOf(data);
  addToJournal(folder, name, record);
  return record;
}
