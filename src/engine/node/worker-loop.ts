// A helper thread's side of the queue.

import { WorkQueue, type WorkShape } from "./work-queue.js";

/** After this long without a round a helper leaves, so that a forgotten batch cannot hold the process. */
const IDLE_MS = 200;

export interface Assignment<Context> {
  shape: WorkShape;
  buffer: SharedArrayBuffer;
  thread: number;
  context: Context;
}

/** Makes a Piscina task: it works through rounds until none comes, or with `false` only proves that it loaded. */
export function workerLoop<Context>(
  { shape, buffer, thread, context }: Assignment<Context>,
  prepare: (context: Context, thread: number) => (job: number, slice: number) => void,
): (activate: boolean) => void {
  const queue = new WorkQueue(shape, buffer);
  const perform = prepare(context, thread);
  process.on("exit", (code) => queue.fail(`it exited with code ${code}`));
  return (activate) => {
    if (!activate) return;
    try {
      let round: number;
      do {
        round = queue.round;
        queue.work(thread, round, perform);
      } while (queue.awaitPost(round, IDLE_MS));
      queue.setActive(thread, false);
    } catch (error) {
      queue.fail(error);
    }
  };
}
