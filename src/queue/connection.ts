// The way to Redis, and the names that coordinators and workers share there.

import type { Redis } from "ioredis";
import { kernelHash } from "../engine/node/provenance.js";
import { ConfigError, messageOf, SalticidError } from "../errors.js";
import { FINGERPRINT } from "../registry/contract.js";
import { VERSION } from "../version.js";

export const QUEUE_NAME = "salticid";

/** A coordinator keeps renewing its keys, so all that a dead one leaves is soon gone. */
export const KEY_SECONDS = 60;
export const blobKey = (hash: string) => `salticid:blob:${hash}`;
export const aliveKey = (run: string) => `salticid:alive:${run}`;
export const repliesKey = (run: string) => `salticid:replies:${run}`;

/** What a worker must share with a coordinator for their results to be the same. */
export const identity = () => ({ kernel: kernelHash(), fingerprint: FINGERPRINT, version: VERSION });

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
const RETRY_MS = 250;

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

/** The address without its user or password. A bad one is never quoted, since there is no telling where those are. */
export function describeAddress(address: string): string {
  const url = URL.canParse(address) ? new URL(address) : undefined;
  if (
    url &&
    /^rediss?:$/.test(url.protocol) &&
    url.hostname &&
    !`${url.pathname}${url.search}${url.hash}`.includes("@")
  )
    return `${url.protocol}//${url.host}`;
  throw new ConfigError(
    ["queue"],
    "expected an address such as redis://:password@host:6379, with the password percent-encoded",
  );
}

/** Fails at once if Redis is not there. Later it reconnects, for `patienceMs` at a time. */
export async function connect(address: string, patienceMs: number): Promise<Redis> {
  const place = describeAddress(address);
  const { Redis } = await loadBullMq();
  let [wasReady, failure] = [false, undefined as unknown];
  const retryStrategy = (attempt: number) => (wasReady && attempt * RETRY_MS < patienceMs ? RETRY_MS : null);
  const redis = new Redis(address, {
    lazyConnect: true,
    maxRetriesPerRequest: null,
    connectTimeout: CONNECT_MS,
    retryStrategy,
  });
  redis.on("error", (error) => {
    failure ??= error;
  });
  const timer = setTimeout(() => redis.stream.destroy(new Error("it does not answer")), CONNECT_MS);
  try {
    await redis.connect();
    await redis.ping();
    wasReady = true;
    return redis;
  } catch (error) {
    redis.disconnect();
    // Its own error would carry the command that held the password.
    throw new SalticidError(
      "BAD_ARGUMENT",
      `could not reach Redis at ${place}: ${messageOf(failure ?? error) || "the connection was refused"}`,
    );
  } finally {
    clearTimeout(timer);
  }
}
