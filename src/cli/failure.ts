// How a command ends when it fails.

import { CommanderError } from "commander";
import { type ErrorCode, messageOf, SalticidError, systemProblemOf, withoutPasswords } from "../errors.js";
import { printJson } from "./output.js";
import { hasPrinted, printError, USER_ERROR } from "./terminal.js";

interface Failure {
  code: ErrorCode | "INTERRUPTED" | "SYSTEM_ERROR" | "INTERNAL_ERROR";
  message: string;
}

const EXIT_CODES: Partial<Record<Failure["code"], number>> = { WORKER_FAILED: 1, INTERNAL_ERROR: 1, INTERRUPTED: 130 };

function describeUsageError({ code, message }: CommanderError): string {
  if (code === "commander.help") return "expected one of the commands above";
  return (
    message
      .replace(/^error: /, "")
      .replace(/\n(?=\(Did you mean)/, " ")
      // The value of a mistyped flag may be a password.
      .replace(/^(unknown option '[^=]*)=.*'/s, "$1'")
  );
}

function classify(error: unknown): Failure {
  if (error instanceof CommanderError) return { code: "BAD_ARGUMENT", message: describeUsageError(error) };
  if (error instanceof SalticidError) return error;
  if (error instanceof Error && error.name === "AbortError") return { code: "INTERRUPTED", message: error.message };
  const problem = systemProblemOf(error);
  if (!problem) return { code: "INTERNAL_ERROR", message: messageOf(error) };
  return { code: "SYSTEM_ERROR", message: `${problem.place ?? `could not ${problem.call}`}: ${problem.reason}` };
}

/** What `--json` prints under `error`. */
export function failureOf(error: unknown): Failure {
  const { code, message } = classify(error);
  return { code, message: withoutPasswords(message) };
}

export function reportFailure(error: unknown, json: boolean): void {
  // Commander ends --help and --version by throwing.
  if (error instanceof CommanderError && error.exitCode === 0) return;
  const failure = failureOf(error);
  process.exitCode = EXIT_CODES[failure.code] ?? USER_ERROR;
  // Only the stack of a bug: its cause and its properties may hold what was sent to Redis.
  if (failure.code === "INTERNAL_ERROR" && error instanceof Error) printError(`salticid: ${error.stack}\n`);
  else console.error(`salticid: ${failure.message}`);
  if (json && !hasPrinted()) printJson({ error: failure });
}
