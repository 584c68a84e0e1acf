// The way to Redis, and the names that coordinators and workers share there.

import { createHash } from "node:crypto";
import { readdirSync, readFileSync } from "node:fs";
import type { Redis } from "ioredis";
import { kernelHash } from "../../engine/node/provenance.js";
import { messageOf, SalticidError } from "../../errors.js";
import { FINGERPRINT } from "../../registry/contract.js";
import { VERSION } from "../../version.js";
import { parseAddress } from "./address.js";

export const QUEUE_NAME = "salticid";

/** A coordinator keeps renewing its keys, so all that a dead one leaves is soon gone. */
export const KEY_SECONDS = 60;
export const blobKey = (hash: string) => `salticid:blob:${hash}`;
export const aliveKey = (run: string) => `salticid:alive:${run}`;
export const repliesKey = (run: string) => `salticid:replies:${run}`;

/** Lesions, measures and trainers are outside the kernel, and can change while the version does not. */
function codeHash(): string {
  const [root, hash] = [new URL("../../", import.meta.url), createHash("sha256")];
  const names = readdirSync(root, { recursive: true, encoding: "utf8" }).map((name) => name.replaceAll("\\", "/"));
  for (const name of names.sort())
    if (name.endsWith(".js") && !/^(cli|view)\//.test(name)) hash.update(readFileSync(new URL(name, root)));
  return hash.digest("hex").slice(0, 16);
}

/** What a worker must share with a coordinator for their results to be the same. */
export const identity = () => ({ kernel: kernelHash(), fingerprint: FINGERPRINT, version: VERSION, code: codeHash() });

export interface JobData {
  run: string;
  identity: ReturnType<typeof identity>;
  /** The hashes of the blob that says what the work is, and of its models. */
  setting: string;
  models: string[];
  task: unknown;
}

/** BullMQ would copy a result into its stream of events, so replies go back through a list. */
export type Reply = { id: string } & (
  | { result: unknown }
  | { refusal: string }
  | { error: Pick<SalticidError, "code" | "message"> }
);

const CONNECT_MS = 4000;
export const RETRY_MS = 250;
/** How long a Redis that has stopped answering can hold up an exit. */
const FAREWELL_MS = 1000;

/** BullMQ asks for the version with INFO, which a Redis user need not be allowed. */
export const BULLMQ_OPTIONS = { skipVersionCheck: true };

/** What every job needs, from us or from BullMQ's scripts. KEY stands for a key's name. */
const NEEDED_COMMANDS = [
  ...[
    "eval return 1 KEY",
    "evalsha 0 1 KEY",
    "exists KEY",
    "get KEY",
    "set KEY 0",
    "incr KEY",
    "expire KEY 1",
    "del KEY",
  ],
  ...["lpush KEY 0", "rpush KEY 0", "blpop KEY 1", "llen KEY", "lrem KEY 0 0", "rpoplpush KEY KEY"],
  ...["hmset KEY 0 0", "hgetall KEY", "sadd KEY 0", "zadd KEY 0 0", "bzpopmin KEY 1", "xadd KEY * 0 0"],
];

export async function loadBullMq() {
  try {
    const [{ Queue, Worker, WaitingError }, { Redis }] = await Promise.all([import("bullmq"), import("ioredis")]);
    return { Queue, Worker, WaitingError, Redis };
  } catch (cause) {
    throw new SalticidError("BAD_ARGUMENT", "a queue needs two optional packages; run npm install bullmq ioredis", {
      cause,
    });
  }
}

/** Whether Redis answered, and said no. Waiting mends a lost connection, but not this. */
export const isRefusal = (error: unknown) => error instanceof Error && error.name === "ReplyError";

function reasonOf(error: unknown): string {
  // A name with several addresses fails once for each.
  if (error instanceof AggregateError) return reasonOf(error.errors[0]);
  // Redis repeats the arguments of a command that it does not know, and those of AUTH are the password.
  return messageOf(error)
    .replace(/,? (with args beginning|script: ).*/s, "")
    .trim();
}

/** Has no `cause`, because the client's errors carry the command that held the password. */
function failureAt(place: string, error: unknown): SalticidError {
  if (error instanceof SalticidError) return error;
  const reason = reasonOf(error);
  if (!isRefusal(error)) return new SalticidError("WORKER_FAILED", `Redis at ${place} failed: ${reason}`);
  const advice = /NOPERM|can't (run|access)|ACL/.test(reason)
    ? `; expected a user with +@all -@dangerous on the keys salticid:* and bull:${QUEUE_NAME}:*`
    : "";
  return new SalticidError("BAD_ARGUMENT", `Redis at ${place} refused: ${reason}${advice}`);
}

/** Redis checks a command's permissions when it joins a transaction, so nothing has to be run. */
async function checkPermissions(redis: Redis): Promise<void> {
  await redis.call("multi");
  const commands = [aliveKey("check"), `bull:${QUEUE_NAME}:check`].flatMap((key) =>
    NEEDED_COMMANDS.map((command) => command.replaceAll("KEY", key).split(" ")),
  );
  await Promise.all(commands.map(([name = "", ...values]) => redis.call(name, values)));
  await redis.call("discard");
}

/** Gives the last requests before an exit a moment, and no more. */
export const briefly = (requests: Promise<unknown>) =>
  new Promise<void>((resolve) => {
    const timer = setTimeout(resolve, FAREWELL_MS);
    void Promise.allSettled([requests]).then(() => resolve(clearTimeout(timer)));
  });

export interface Connection {
  redis: Redis;
  /** The address without its user or password. */
  place: string;
  /** Any error of the client or of BullMQ, as one that may be shown. */
  failure(error: unknown): SalticidError;
  disconnect(): void;
}

/** Fails at once if Redis is not there, or will not do. Later it reconnects, until it is disconnected. */
export async function connect(address: string): Promise<Connection> {
  const { place, options } = parseAddress(address);
  const { Redis } = await loadBullMq();
  let [wasReady, firstError] = [false, undefined as unknown];
  const redis = new Redis({
    ...options,
    lazyConnect: true,
    maxRetriesPerRequest: null,
    connectTimeout: CONNECT_MS,
    disconnectTimeout: RETRY_MS,
    retryStrategy: () => (wasReady ? RETRY_MS : null),
    // The ready check needs INFO. Instead, a command that finds Redis still loading is sent again, which 2 asks for.
    enableReadyCheck: false,
    reconnectOnError: ({ message }) => wasReady && message.startsWith("LOADING") && 2,
  });
  redis.on("error", (error) => {
    firstError ??= error;
  });
  const timer = setTimeout(() => redis.stream.destroy(new Error("it does not answer")), CONNECT_MS);
  try {
    await redis.connect();
    // The client only reports a database that the server lacks, and carries on in database 0.
    if (firstError) throw firstError;
    await checkPermissions(redis);
    wasReady = true;
    return { redis, place, failure: (error) => failureAt(place, error), disconnect: () => redis.disconnect() };
  } catch (error) {
    redis.disconnect();
    const problem = firstError ?? error;
    if (isRefusal(problem)) throw failureAt(place, problem);
    throw new SalticidError("BAD_ARGUMENT", `could not reach Redis at ${place}: ${reasonOf(problem)}`);
  } finally {
    clearTimeout(timer);
  }
}
