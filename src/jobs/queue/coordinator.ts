// Hands tasks to a queue's workers. Redis holds nothing that cannot be put there again.

import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { deserialize, serialize } from "node:v8";
import { LIMITS } from "../../config/limits.js";
import { SalticidError } from "../../errors.js";
import { recordOf } from "../../store/files.js";
import type { RemoteWork } from "../jobs.js";
import type { QueueOptions } from "../options.js";
import { inOrder } from "../threads.js";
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
  type Reply,
  repliesKey,
} from "./connection.js";

const PATIENCE_MS = 60_000;
const ROUND_MS = 500;
const LONELY_MS = 5000;
/** Tasks under way at once. It follows the number being worked on, which bounds Redis's memory. */
const WINDOW = { least: 16, most: 16_384 };

const JOB_OPTIONS = { attempts: 3, backoff: { type: "fixed", delay: 500 }, removeOnComplete: true, removeOnFail: 100 };

/** `perform` does one task, sending whatever it cannot do here. Results come back in order. */
export async function* runOnQueue<Task, Result>(
  { files: models, ...setting }: RemoteWork,
  tasks: Iterable<Task>,
  perform: (task: Task, send: (remote: unknown) => Promise<unknown>) => Promise<Result>,
  { queue: address = "", onNotice, signal }: QueueOptions,
): AsyncGenerator<Result> {
  const largest = Math.max(0, ...Object.values(models).map(({ length }) => length));
  if (largest > LIMITS.queueBlobBytes)
    throw new SalticidError(
      "BAD_ARGUMENT",
      `expected a policy of at most ${LIMITS.queueBlobBytes} bytes on a queue, got ${largest}`,
    );
  const { Queue } = await loadBullMq();
  const { redis, place, failure } = await connect(address);
  const ending = new AbortController();
  const ended = signal ? AbortSignal.any([signal, ending.signal]) : ending.signal;
  const fail = (error: unknown) => ending.abort(failure(error));
  const failIfRefused = (error: unknown) => isRefusal(error) && fail(error);
  const listener = redis.duplicate().on("error", failIfRefused);
  const queue = new Queue<JobData>(QUEUE_NAME, {
    ...BULLMQ_OPTIONS,
    connection: redis,
    defaultJobOptions: JOB_OPTIONS,
    streams: { events: { maxLen: 100 } },
  });
  queue.on("error", failIfRefused);

  const described = serialize(setting);
  const shared = {
    run: randomUUID(),
    identity: identity(),
    setting: recordOf(described).sha256,
    models: Object.keys(models),
  };
  const blobs = Object.entries({ ...models, [shared.setting]: described });
  const pending = new Map<string, { task: unknown; settle(reply: Reply): void }>();
  const enqueue = (jobId: string) => queue.add(setting.kind, { ...shared, task: pending.get(jobId)?.task }, { jobId });
  let [sent, window, lastBusy] = [0, WINDOW.least, performance.now()];

  const send = (task: unknown) =>
    new Promise((resolve, reject) => {
      const id = `${shared.run}-${sent++}`;
      const settle = (reply: Reply) => {
        if ("refusal" in reply) return onNotice?.(`a worker refused this work: ${reply.refusal}`);
        pending.delete(id);
        lastBusy = performance.now();
        if ("error" in reply) reject(new SalticidError(reply.error.code, reply.error.message));
        else resolve(reply.result);
      };
      pending.set(id, { task, settle });
      enqueue(id).catch(fail);
    });

  async function makeRound(): Promise<void> {
    for (const [hash, bytes] of blobs)
      if (!(await redis.expire(blobKey(hash), KEY_SECONDS)))
        await redis.set(blobKey(hash), Buffer.from(bytes), "EX", KEY_SECONDS);
    const wasAlive = await redis.set(aliveKey(shared.run), "yes", "EX", KEY_SECONDS, "GET");
    // If Redis has lost that key it has lost the jobs too. Adding one that it still has does nothing.
    if (!wasAlive) await Promise.all([...pending.keys()].map(enqueue));
    const [oldest] = pending.keys();
    const job = oldest && (await queue.getJob(oldest));
    if (job && (await job.isFailed()))
      throw new SalticidError("WORKER_FAILED", `a job failed on every attempt: ${job.failedReason}`);
    if (oldest && !job && pending.has(oldest) && (await redis.llen(repliesKey(shared.run))) === 0)
      await enqueue(oldest);
    const active = await queue.getActiveCount();
    window = Math.min(WINDOW.most, Math.max(WINDOW.least, 4 * active));
    if (active > 0) lastBusy = performance.now();
    if (pending.size === 0 || performance.now() - lastBusy < LONELY_MS) return;
    lastBusy = Number.POSITIVE_INFINITY;
    onNotice?.(`waiting for workers; start some with salticid worker --queue ${place}`);
  }

  // A Redis that hangs closes no connection. Rounds are counted, not timed, so that our own suspension is not blamed on it.
  let missedRounds = 0;
  const watchdog = setInterval(() => {
    if (++missedRounds * ROUND_MS > PATIENCE_MS) fail(new Error("it has not answered for a minute"));
  }, ROUND_MS);

  async function listen(): Promise<void> {
    for (let lastRound = performance.now(); !ending.signal.aborted;) {
      const [, bytes] = (await listener.blpopBuffer(repliesKey(shared.run), ROUND_MS / 1000)) ?? [];
      const reply: Reply | undefined = bytes && deserialize(bytes);
      // A job that ran twice replies twice, and the second finds nothing pending.
      if (reply) pending.get(reply.id)?.settle(reply);
      if (performance.now() - lastRound < ROUND_MS) continue;
      await makeRound();
      [lastRound, missedRounds] = [performance.now(), 0];
    }
  }

  try {
    ended.throwIfAborted();
    await Promise.race([makeRound().catch(fail), once(ended, "abort")]);
    listen().catch(fail);
    yield* inOrder(
      tasks,
      (task) => perform(task, send),
      () => window,
      ended,
    );
  } finally {
    ending.abort();
    clearInterval(watchdog);
    // Workers drop the jobs of a run that is not alive.
    if (redis.status === "ready") await briefly(redis.del(aliveKey(shared.run), repliesKey(shared.run)));
    for (const connection of [listener, redis]) connection.disconnect();
    await queue.close();
  }
}
