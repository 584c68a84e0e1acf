// The caller's side of the board: starts helper threads, and runs rounds with them.

import type { Piscina } from "piscina";
import { SalticidError } from "../../errors.js";
import { affordableWorkers, WORKER_LIMITS } from "./address-space.js";
import { Board, type BoardShape } from "./board.js";
import type { Assignment } from "./duty.js";

/** The least time that a helper may hold a slice, doing nothing, before it is given up for dead. */
const PATIENCE_MS = 3000;

const forgotten = new FinalizationRegistry((pools: Piscina[]) => {
  for (const pool of pools) void pool.destroy();
});

export class Crew {
  private constructor(
    private readonly board: Board,
    private readonly pools: Piscina[],
  ) {
    forgotten.register(this, pools, this);
  }

  /** `worker` is a module whose default export comes from `helperTask`. Short of address space, fewer are hired. */
  static async hire<Context>(worker: URL, wanted: BoardShape, context: Context): Promise<Crew> {
    const { Piscina } = await import("piscina");
    const shape = { ...wanted, threads: 1 + affordableWorkers(wanted.threads - 1) };
    const board = new Board(shape);
    // A caller that only ever steps never lets Piscina hear that a task has ended. With a pool to
    // each helper and no limit on its tasks, the next task reaches the right thread regardless.
    const pools = Array.from({ length: shape.threads - 1 }, (_, index) => {
      const workerData: Assignment<Context> = { shape, buffer: board.buffer, thread: index + 1, context };
      const size = { minThreads: 1, maxThreads: 1, concurrentTasksPerWorker: 2 ** 30 };
      return new Piscina({
        filename: worker.href,
        workerData,
        execArgv: [],
        resourceLimits: WORKER_LIMITS,
        ...size,
      }).on("error", board.fail.bind(board));
    });
    const crew = new Crew(board, pools);
    try {
      await Promise.all(pools.map((pool) => pool.run(false)));
    } catch (cause) {
      await crew.dismiss();
      board.fail(cause);
      crew.#requireHealth();
    }
    return crew;
  }

  /** The caller is one of them. */
  get threads(): number {
    return this.board.shape.threads;
  }

  /** Returns when every slice is done. `perform` does one on the calling thread. */
  run(job: number, perform: (job: number, slice: number) => void): void {
    const { board, pools } = this;
    this.#requireHealth();
    board.post(job);
    pools.forEach((pool, index) => {
      if (!board.setOnDuty(index + 1, true)) pool.run(true).catch(board.fail.bind(board));
    });
    const started = performance.now();
    board.work(0, board.round, perform);
    const patience = Math.max(PATIENCE_MS, 10 * (performance.now() - started));
    if (!board.awaitRound(patience)) board.fail(`it died or hung: no answer in ${Math.round(patience / 1000)} s`);
    this.#requireHealth();
  }

  async dismiss(): Promise<void> {
    forgotten.unregister(this);
    this.board.close();
    await Promise.all(this.pools.splice(0).map((pool) => pool.destroy()));
  }

  #requireHealth(): void {
    const { failure } = this.board;
    if (failure === undefined) return;
    // A hung thread would keep the process alive.
    void this.dismiss();
    throw new SalticidError("WORKER_FAILED", `a worker thread failed: ${failure}`);
  }
}
