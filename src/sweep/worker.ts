// The entry point of a sweep's worker threads.

import { workerData } from "piscina";
import { type ErrorCode, SalticidError } from "../errors.js";
import { type Task, type TaskResult, TaskRunner } from "./task.js";

/** A thrown error would lose its class and code on the way between threads. */
export type Reply = { result: TaskResult } | { code: ErrorCode; message: string };

const runner = new TaskRunner(workerData);

export default async function run(task: Task): Promise<Reply> {
  try {
    return { result: await runner.run(task) };
  } catch (error) {
    if (error instanceof SalticidError) return { code: error.code, message: error.message };
    throw error;
  }
}
