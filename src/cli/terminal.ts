// All that the command prints passes through here.

import { fstatSync, writeFileSync } from "node:fs";
import { format } from "node:util";
import { messageOf, withoutPasswords } from "../errors.js";

export const USER_ERROR = 2;

/** Control characters, and those that reorder a line. */
const CONTROLS = /[\p{Cc}\u202a-\u202e\u2066-\u2069]/gu;

/** Users' text must not steer the terminal. The escapes are JSON's, so a JSON document keeps its meaning. */
export const printable = (line: string) =>
  line.replace(CONTROLS, (control) => `\\u${control.charCodeAt(0).toString(16).padStart(4, "0")}`);

const printableLines = (text: string) => text.split("\n").map(printable).join("\n");

/** Unset until the first write. */
let stdout: "file" | "stream" | undefined;

export const hasPrinted = () => stdout !== undefined;

function stopPrinting(error: unknown): never {
  // A reader such as `head` may leave early, which changes nothing about how the command went.
  if ((error as NodeJS.ErrnoException).code !== "EPIPE") {
    printError(`salticid: could not write to standard output: ${messageOf(error)}\n`);
    process.exitCode ||= USER_ERROR;
  }
  process.exit();
}

/** Gives false when the caller should wait for stdout to drain. */
export function print(text: string): boolean {
  if (!stdout) {
    stdout = fstatSync(1).isFile() ? "file" : "stream";
    process.stdout.on("error", stopPrinting);
  }
  if (stdout === "stream") return process.stdout.write(printableLines(text));
  try {
    // Node's stream ignores a short write to a file, so a disk that fills would cut the output in silence.
    writeFileSync(1, printableLines(text));
    return true;
  } catch (error) {
    return stopPrinting(error);
  }
}

const ignore = () => {};

export function printError(text: string): void {
  // If stderr fails there is nowhere left to say so.
  process.stderr.off("error", ignore).on("error", ignore);
  process.stderr.write(printableLines(withoutPasswords(text)));
}

/** Sends the console through here, so that no command and no library can go round. A notice is one line. */
export function routeConsole(): void {
  console.log = (...values) => void print(`${format(...values)}\n`);
  console.error = console.warn = (...values) => printError(`${printable(format(...values))}\n`);
}
