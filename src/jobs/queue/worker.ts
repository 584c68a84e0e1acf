// Takes jobs from a queue, one for each thread. Retries, locks and stalled jobs are BullMQ's.

import { once } from "node:events";
import { deserialize, serialize } from "node:v8";
import type { Job } from "bullmq";
import type { Redis } from "ioredis";
import { flag, parse, section, text } from "../../config/parsing.js";
import { SalticidError } from "../../errors.js";
import { differenceBetween } from "../../store/difference.js";
import { recordOf } from "../../store/files.js";
import { availableCores } from "../../system/cores.js";
import type { RemoteWork } from "../jobs.js";
import { RUN_OPTIONS } from "../options.js";
import { openPool, type Pool } from "../threads.js";
import {
  aliveKey,
  BULLMQ_OPTIONS,
  blobKey,
  briefly,
  connect,
  identity,
  isRefusal,
  type JobData,
  KEY_SECONDS,
  loadBullMq,
  QUEUE_NAME,
  RETRY_MS,
  type Reply,
  repliesKey,
} from "./connection.js";

export interface WorkerOptions {
  queue: string;
  threads?: number | undefined;
  /** Whether to run the policy modules that jobs carry. Whoever can write to the queue can then run anything here. */
  allowCode?: boolean | undefined;
  /** Aborting hands back the jobs under way, and resolves. */
  signal?: AbortSignal | undefined;
  onNotice?: ((notice: string) => void) | undefined;
}

/** A killed worker's jobs go to others after about twice this. */
const LOCK_MS = 5000;

/** A pool of threads for each piece of work. Idle ones close when a new one opens. */
class Pools {
  readonly #open = new Map<string, { pool: Promise<Pool<unknown, unknown>>; jobs: number }>();

  constructor(
    private readonly kinds: Record<string, URL>,
    private readonly redis: Redis,
    private readonly threads: number,
    private readonly allowCode: boolean,
  ) {}

  async run({ setting, models, task }: JobData): Promise<unknown> {
    const entry = this.#open.get(setting) ?? { pool: this.#start(setting, models), jobs: 0 };
    this.#open.set(setting, entry);
    entry.jobs++;
    try {
      return await (await entry.pool).run(task);
    } catch (error) {
      if (this.#open.get(setting) === entry) void this.#close(setting);
      throw error;
    } finally {
      entry.jobs--;
    }
  }

  async close(): Promise<void> {
    await Promise.all([...this.#open.keys()].map((setting) => this.#close(setting)));
  }

  async #close(setting: string): Promise<void> {
    const entry = this.#open.get(setting);
    this.#open.delete(setting);
    await entry?.pool.then((pool) => pool.close()).catch(() => {});
  }

  async #start(setting: string, models: readonly string[]): Promise<Pool<unknown, unknown>> {
    for (const [other, { jobs }] of this.#open) if (jobs === 0) void this.#close(other);
    const fetch = async (hash: string) => {
      const bytes = await this.redis.getBuffer(blobKey(hash));
      if (!bytes || recordOf(bytes).sha256 !== hash) throw new Error(`Redis has nothing with the hash ${hash}`);
      return bytes;
    };
    const files = await Promise.all(models.map(async (hash) => [hash, await fetch(hash)]));
    const work: RemoteWork = { ...deserialize(await fetch(setting)), files: Object.fromEntries(files) };
    if (work.hasCode && !this.allowCode)
      throw new SalticidError(
        "BAD_ARGUMENT",
        "this sweep's policy is a module, and a worker would not run it; expected every worker to be started with --allow-code",
      );
    return openPool({ runner: this.kinds[work.kind] as URL, setting: work }, this.threads);
  }
}

/** Runs until `signal` aborts, Redis refuses a command, or it must refuse a job. Gives the number of jobs done. */
export async function takeJobs(kinds: Record<string, URL>, options: WorkerOptions): Promise<{ jobs: number }> {
  const schema = section({
    threads: RUN_OPTIONS.threads,
    signal: RUN_OPTIONS.signal,
    queue: text(),
    allowCode: flag().default(false),
    onNotice: RUN_OPTIONS.onProgress,
  });
  const { queue: address, threads = availableCores(), signal, allowCode } = parse(schema, options);
  const { Worker, WaitingError } = await loadBullMq();
  const { redis, place, failure } = await connect(address);
  const [pools, own, refusal] = [new Pools(kinds, redis, threads, allowCode), identity(), new AbortController()];
  const ended = signal ? AbortSignal.any([signal, refusal.signal]) : refusal.signal;
  const underWay = new Map<Job<JobData>, string | undefined>();
  let jobs = 0;

  async function perform({ id = "", data }: Job<JobData>): Promise<void> {
    const reply = (body: Reply) =>
      Promise.all([
        redis.rpush(repliesKey(data.run), serialize(body)),
        redis.expire(repliesKey(data.run), KEY_SECONDS),
      ]);
    if (!(await redis.exists(aliveKey(data.run)))) return;
    const difference = differenceBetween(data.identity, own);
    if (difference && !ended.aborted) {
      await reply({
        id,
        refusal: `the ${difference.replace(" there", " on the coordinator").replace(/ here$/, " on the worker")}`,
      });
      refusal.abort(
        new SalticidError(
          "INCOMPATIBLE",
          `refused a job, whose ${difference}; expected the same build of salticid on every machine`,
        ),
      );
    }
    try {
      ended.throwIfAborted();
      await reply({ id, result: await pools.run(data) });
      jobs++;
    } catch (error) {
      if (ended.aborted) throw error;
      // A mistake in the work would only happen again.
      if (!(error instanceof SalticidError) || ["WORKER_FAILED", "OUT_OF_MEMORY", "WRITE_FAILED"].includes(error.code))
        throw error;
      await reply({ id, error: { code: error.code, message: error.message } });
    }
  }

  async function take(job: Job<JobData>, token?: string): Promise<void> {
    underWay.set(job, token);
    try {
      await perform(job);
    } catch (error) {
      if (isRefusal(error)) refusal.abort(failure(error));
      // The job is not at fault, so it goes back without using up an attempt.
      throw ended.aborted ? new WaitingError() : error;
    } finally {
      if (!ended.aborted) underWay.delete(job);
    }
  }

  const worker = new Worker<JobData>(QUEUE_NAME, take, {
    ...BULLMQ_OPTIONS,
    connection: redis,
    concurrency: threads,
    lockDuration: LOCK_MS,
    stalledInterval: LOCK_MS,
    maxStalledCount: 10,
    runRetryDelay: RETRY_MS,
  });
  let lastNotice = "";
  const notify = (notice: string) => {
    if (!ended.aborted && notice !== lastNotice) options.onNotice?.(notice);
    lastNotice = notice;
  };
  worker.on("error", (error) => {
    if (isRefusal(error)) refusal.abort(failure(error));
    // While Redis is away every call fails, and the notice that it is lost says it all.
    else if (redis.status === "ready" && !("syscall" in error)) notify(failure(error).message);
  });
  worker.on("failed", (_, error) => notify(`a job failed: ${error.message}`));
  const announce = () => notify(`taking jobs from ${place} on ${threads} ${threads === 1 ? "thread" : "threads"}`);
  redis.on("close", () => notify(`lost Redis at ${place}; waiting for it`)).on("ready", announce);
  announce();

  if (!ended.aborted) await once(ended, "abort");
  await briefly(Promise.all([worker.close(true), pools.close()]));
  if (redis.status === "ready")
    await briefly(Promise.allSettled([...underWay].map(([job, token]) => job.moveToWait(token))));
  redis.disconnect();
  refusal.signal.throwIfAborted();
  return { jobs };
}
