// A sweep's chunks, on a queue. Only the coordinator touches the bundle.

import type { Runner } from "../engine/node/pool.js";
import { writeWhole } from "../store/files.js";
import { type Charter, encodePlanFile } from "../sweep/bundle/plan-file.js";
import type { Task, TaskResult } from "../sweep/task.js";
import { type QueueOptions, runOnQueue } from "./coordinator.js";
import type { ChunkErrand } from "./errand.js";

/** Chunks that an earlier run finished are read back `here`. */
export function runChunksOnQueue(
  charter: Charter,
  tasks: Iterable<Task>,
  here: Runner<Task, TaskResult>,
  options: QueueOptions,
): AsyncGenerator<TaskResult> {
  const work = { setting: { kind: "chunk", plan: encodePlanFile(charter) } as const, models: charter.plan.models };
  // One at a time, since they share a kernel.
  let reading: Promise<unknown> = Promise.resolve();
  const readBack = (task: Task) => {
    const result = reading.then(() => here(task));
    reading = result;
    return result;
  };
  const perform = async (task: Task, send: (errand: ChunkErrand) => Promise<unknown>) => {
    if (task.sources) return readBack(task);
    const { span, csv, keepRows, destination, transitions } = task;
    const encode = { rows: destination !== undefined, transitions: transitions !== undefined };
    const { encoded, ...result } = (await send({ span, csv, keepRows, encode })) as TaskResult;
    if (transitions && encoded?.transitions)
      result.transitionsFile = await writeWhole(transitions.path, encoded.transitions);
    if (destination && encoded?.rows) result.file = await writeWhole(destination, encoded.rows);
    return result;
  };
  return runOnQueue(work, tasks, perform, options);
}
