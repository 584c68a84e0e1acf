// The caller's side of the queue: starts helper threads, and runs rounds with them.

import type { Piscina } from "piscina";
import { SalticidError } from "../../errors.js";
import { affordableWorkers, WORKER_LIMITS } from "../../system/address-space.js";
import { WorkQueue, type WorkShape } from "./work-queue.js";
import type { Assignment } from "./worker-loop.js";

/** The least time that a helper may hold a slice, doing nothing, before it is given up for dead. */
const PATIENCE_MS = 3000;

const forgotten = new FinalizationRegistry((pools: Piscina[]) => {
  for (const pool of pools) void pool.destroy();
});

export class WorkerGroup {
  private constructor(
    private readonly queue: WorkQueue,
    private readonly pools: Piscina[],
  ) {
    forgotten.register(this, pools, this);
  }

  /** `worker` is a module whose default export comes from `workerLoop`. Short of address space, fewer are started. */
  static async start<Context>(worker: URL, wanted: WorkShape, context: Context): Promise<WorkerGroup> {
    const { Piscina } = await import("piscina");
    const shape = { ...wanted, threads: 1 + affordableWorkers(wanted.threads - 1) };
    const queue = new WorkQueue(shape);
    // A caller that only ever steps never lets Piscina hear that a task has ended. With a pool to
    // each helper and no limit on its tasks, the next task reaches the right thread regardless.
    const pools = Array.from({ length: shape.threads - 1 }, (_, index) => {
      const workerData: Assignment<Context> = { shape, buffer: queue.buffer, thread: index + 1, context };
      const size = { minThreads: 1, maxThreads: 1, concurrentTasksPerWorker: 2 ** 30 };
      return new Piscina({
        filename: worker.href,
        workerData,
        execArgv: [],
        resourceLimits: WORKER_LIMITS,
        ...size,
      }).on("error", queue.fail.bind(queue));
    });
    const workers = new WorkerGroup(queue, pools);
    try {
      await Promise.all(pools.map((pool) => pool.run(false)));
    } catch (cause) {
      await workers.close();
      queue.fail(cause);
      workers.#requireHealth();
    }
    return workers;
  }

  /** The caller is one of them. */
  get threads(): number {
    return this.queue.shape.threads;
  }

  /** Returns when every slice is done. `perform` does one on the calling thread. */
  run(job: number, perform: (job: number, slice: number) => void): void {
    const { queue, pools } = this;
    this.#requireHealth();
    queue.post(job);
    pools.forEach((pool, index) => {
      if (!queue.setActive(index + 1, true)) pool.run(true).catch(queue.fail.bind(queue));
    });
    const started = performance.now();
    queue.work(0, queue.round, perform);
    const patience = Math.max(PATIENCE_MS, 10 * (performance.now() - started));
    if (!queue.awaitRound(patience)) queue.fail(`it died or hung: no answer in ${Math.round(patience / 1000)} s`);
    this.#requireHealth();
  }

  async close(): Promise<void> {
    forgotten.unregister(this);
    this.queue.close();
    await Promise.all(this.pools.splice(0).map((pool) => pool.destroy()));
  }

  #requireHealth(): void {
    const { failure } = this.queue;
    if (failure === undefined) return;
    // A hung thread would keep the process alive.
    void this.close();
    throw new SalticidError("WORKER_FAILED", `a worker thread failed: ${failure}`);
  }
}
