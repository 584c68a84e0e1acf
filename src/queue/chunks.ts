// A sweep's chunks, on a queue. Only the coordinator touches the bundle.

import type { Runner } from "../engine/node/pool.js";
import { writeJournaled } from "../store/journal.js";
import { partName, TRANSITIONS_FOLDER } from "../sweep/bundle/bundle.js";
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
    const { span, csv, rows, transitions, folder = "" } = task;
    const result = (await send({ span, csv, rows, transitions })) as TaskResult;
    // The names are made here, since no path may come from the queue.
    for (const name of [
      ...(transitions ? [partName(span, TRANSITIONS_FOLDER)] : []),
      ...(rows ? [partName(span)] : []),
    ])
      await writeJournaled(folder, name, result.files[name] as Uint8Array);
    return result;
  };
  return runOnQueue(work, tasks, perform, options);
}
