// The entry point of a pool's worker threads.

import { workerData } from "piscina";
import { type ErrorCode, SalticidError } from "../errors.js";
import { startRunner } from "./threads.js";

/** A thrown error would lose its class and code on the way between threads. */
export type Reply<Result> = { result: Result } | { code: ErrorCode; message: string };

let runner: ReturnType<typeof startRunner> | undefined;

export default async function run(task: unknown): Promise<Reply<unknown>> {
  try {
    runner ??= startRunner(workerData);
    return { result: await (await runner)(task) };
  } catch (error) {
    if (error instanceof SalticidError) return { code: error.code, message: error.message };
    throw error;
  }
}
