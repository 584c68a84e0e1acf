// A helper thread's side of the board.

import { Board, type BoardShape } from "./board.js";

/** After this long without a round a helper leaves, so that a forgotten batch cannot hold the process. */
const IDLE_MS = 200;

export interface Assignment<Context> {
  shape: BoardShape;
  buffer: SharedArrayBuffer;
  thread: number;
  context: Context;
}

/** Makes a Piscina task: it works through rounds until none comes, or with `false` only proves that it loaded. */
export function helperTask<Context>(
  { shape, buffer, thread, context }: Assignment<Context>,
  prepare: (context: Context, thread: number) => (job: number, slice: number) => void,
): (goOnDuty: boolean) => void {
  const board = new Board(shape, buffer);
  const perform = prepare(context, thread);
  process.on("exit", (code) => board.fail(`it exited with code ${code}`));
  return (goOnDuty) => {
    if (!goOnDuty) return;
    try {
      let round: number;
      do {
        round = board.round;
        board.work(thread, round, perform);
      } while (board.awaitPost(round, IDLE_MS));
      board.setOnDuty(thread, false);
    } catch (error) {
      board.fail(error);
    }
  };
}
