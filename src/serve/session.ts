// One trainer's conversation: a greeting, one batch, and then calls on it.

import { createHash, timingSafeEqual } from "node:crypto";
import * as z from "zod";
import { SENSES } from "../config/lesions.js";
import { choice, isRecord, keysOf, parse, section, text, whole } from "../config/parsing.js";
import { Outcome } from "../engine/generated/layout.js";
import { VectorEnv, type VectorEnvOptions } from "../engine/node/vector-env.js";
import type { Nudges } from "../engine/nudges.js";
import { type ResetOptions, resolveOptions } from "../engine/options.js";
import { TRUE_STATE_COLUMNS } from "../engine/true-state.js";
import { ConfigError, messageOf, quote, SalticidError } from "../errors.js";
import { registry } from "../registry/index.js";
import { bytesOf } from "../store/container.js";
import { VERSION } from "../version.js";
import type { NetworkCalls } from "./network.js";
import { badFrame, jsonFrame, PROTOCOL_VERSION, parseJson, Reply, Request, type WireFrame } from "./protocol.js";
import { Results, SHARED_OFFSET } from "./results.js";

export interface SessionOptions {
  token?: string | undefined;
  /** A descriptor of a file that the trainer has mapped. */
  sharedFile?: number | undefined;
  /** Only a trainer that started this process may have it read map files. */
  mayReadFiles: boolean;
}

const SMALL_BYTES = 4096;
const CONFIG_BYTES = 2 ** 25;
const NETWORK_BYTES = 2 ** 27;
const SNAPSHOT_BYTES = 2 ** 31 - 1;

const RANGES = [...registry.audit, ...registry.extensions.signals];

const inspectSchema = section({
  what: choice(["state", "perception", "fields", "render", "events"]),
  slot: whole(0, 2 ** 24),
});

const sha256 = (secret: string) => createHash("sha256").update(secret).digest();

export function errorFrame(error: unknown): WireFrame {
  return jsonFrame(
    { code: error instanceof SalticidError ? error.code : "INTERNAL", message: messageOf(error) },
    Reply.error,
  );
}

async function brainFrame(payload: Buffer): Promise<WireFrame> {
  const network = parseJson(payload);
  return { type: Reply.bytes, payload: [(await import("../brain/network.js")).encodeNetwork(network)] };
}

export class Session {
  greeted = false;
  #open: { env: VectorEnv; results: Results } | undefined;
  #network: NetworkCalls | undefined;

  constructor(private readonly options: SessionOptions) {}

  /** How many step the batch. */
  get threads(): number {
    return this.#open?.env.threads ?? 1;
  }

  /** The actions that the trainer has put in the shared file, if there is a batch. */
  sharedActions(): Buffer | undefined {
    return this.#open?.results.readActions();
  }

  get #mirror() {
    const { sharedFile: file } = this.options;
    return file === undefined ? undefined : { file, offset: SHARED_OFFSET };
  }

  /** The longest payload that a frame of this type may have just now. */
  readonly limitOf = (type: number): number => {
    if (!this.greeted && type !== Request.hello)
      throw badFrame(`expected a hello first, which has type ${Request.hello}, got type ${type}`);
    if (type < Request.hello || type > Request.network)
      throw badFrame(`expected a type from ${Request.hello} to ${Request.network}, got ${type}`);
    const envs = this.#open?.env.envs ?? 0;
    if (type === Request.open || type === Request.world) return CONFIG_BYTES;
    if (type === Request.brain) return NETWORK_BYTES;
    if (type === Request.restore || (type === Request.network && this.options.mayReadFiles)) return SNAPSHOT_BYTES;
    if (type === Request.nudge) return SMALL_BYTES + 256 * envs;
    return SMALL_BYTES + (type === Request.reset ? 32 * envs : type === Request.step ? envs : 0);
  };

  /** A refusal is a reply like any other. Only a failed greeting throws, and ends the conversation. */
  handle(type: number, payload: Buffer): WireFrame | Promise<WireFrame> {
    if (type === Request.hello) return this.#greet(parseJson(payload));
    if (type === Request.open || type === Request.restore) return this.#start(type, payload).catch(errorFrame);
    if (type === Request.brain) return brainFrame(payload).catch(errorFrame);
    if (type === Request.world) return this.#setWorld(payload).catch(errorFrame);
    try {
      const reply = type === Request.network ? this.#callNetwork(payload) : this.#call(type, payload);
      return reply instanceof Promise ? reply.catch(errorFrame) : reply;
    } catch (error) {
      return errorFrame(error);
    }
  }

  async close(): Promise<void> {
    // A timer or a socket may outlive the conversation, and must not keep the batch's memory with it.
    const env = this.#open?.env;
    this.#open = undefined;
    await env?.close();
  }

  #greet(hello: unknown): WireFrame {
    const { protocol, token = "" } = parse(z.object({ protocol: whole(0, 2 ** 31), token: text().optional() }), hello);
    if (this.options.token !== undefined && !timingSafeEqual(sha256(token), sha256(this.options.token))) {
      throw new SalticidError("BAD_ARGUMENT", "the token is wrong or missing");
    }
    if (protocol !== PROTOCOL_VERSION)
      throw new SalticidError("INCOMPATIBLE", `this server speaks protocol ${PROTOCOL_VERSION}, got ${protocol}`);
    this.greeted = true;
    const { fingerprint, actions, rewardComponents } = registry;
    const interfaces = Object.fromEntries(
      [...registry.interfaces, ...registry.extensions.interfaces].map(({ name }) => [name, registry.signalsOf([name])]),
    );
    return jsonFrame({
      protocol,
      salticid: VERSION,
      fingerprint,
      actions,
      reward_components: rewardComponents,
      interfaces: { ...interfaces, base: registry.signals, retina: registry.signalsOf(["retina"]) },
      senses: SENSES,
      outcomes: keysOf(Outcome),
      true_state: TRUE_STATE_COLUMNS,
    });
  }

  async #start(type: number, payload: Buffer): Promise<WireFrame> {
    if (this.#open) throw new SalticidError("BAD_CALL_ORDER", "this connection already has a batch");
    const env = await (type === Request.open ? this.#create(parseJson(payload)) : this.#restore(payload));
    try {
      this.#open = { env, results: new Results(env, this.options.sharedFile) };
    } catch (error) {
      await env.close();
      throw error;
    }
    const { results } = this.#open;
    const { envs, threads, autoreset, observe, lesion, signals, worlds } = env;
    const ranges = registry.columnsOf(signals).map((column) => RANGES[column]);
    return jsonFrame({
      envs,
      threads,
      autoreset,
      observe,
      lesion,
      signals,
      low: ranges.map((range) => range?.min ?? 0),
      high: ranges.map((range) => range?.max ?? 1),
      worlds,
      block: results.layout,
    });
  }

  #create(given: unknown): Promise<VectorEnv> {
    if (!isRecord(given)) throw new SalticidError("BAD_ARGUMENT", `expected a set of options, got ${quote(given)}`);
    const { reward_components, ...rest } = given;
    if (reward_components !== undefined && "rewardComponents" in rest)
      throw new ConfigError(["rewardComponents"], "expected only one of it and reward_components, got both");
    const options = { rewardComponents: reward_components, ...rest } as VectorEnvOptions;
    return VectorEnv.create(
      this.options.mayReadFiles ? options : { ...options, world: resolveOptions(options).worlds },
      this.#mirror,
    );
  }

  #restore(payload: Buffer): Promise<VectorEnv> {
    const threads = payload.length >= 4 ? payload.readUInt32LE(0) : 0;
    return VectorEnv.restore(payload.subarray(4), threads > 0 ? { threads } : {}, this.#mirror);
  }

  get #opened() {
    if (this.#open) return this.#open;
    throw new SalticidError("BAD_CALL_ORDER", "expected a batch to be opened or restored first");
  }

  async #setWorld(payload: Buffer): Promise<WireFrame> {
    const { env } = this.#opened;
    const world = parseJson(payload) as VectorEnvOptions["world"];
    await env.setWorld(
      this.options.mayReadFiles ? world : resolveOptions({ envs: env.envs, world: world ?? {} }).worlds,
    );
    return jsonFrame({ worlds: env.worlds });
  }

  #callNetwork(payload: Buffer): WireFrame | Promise<WireFrame> {
    if (this.#network) return this.#network.handle(payload);
    if (!this.options.mayReadFiles)
      throw new SalticidError("BAD_ARGUMENT", "a network is served only to the process that started the server");
    return import("./network.js").then(({ NetworkCalls }) => {
      this.#network = new NetworkCalls();
      return this.#network.handle(payload);
    });
  }

  #call(type: number, payload: Buffer): WireFrame {
    const { env, results } = this.#opened;
    if (type === Request.trueState) {
      const { spider, food, predators } = env.trueState();
      const counts = Uint32Array.of(food.shape[1] ?? 0, predators.shape[1] ?? 0);
      return { type: Reply.bytes, payload: [counts, spider.values, food.values, predators.values].map(bytesOf) };
    }
    if (type === Request.nudge) {
      env.nudge(parseJson(payload) as Nudges);
      return jsonFrame({});
    }
    if (type === Request.snapshot) return { type: Reply.bytes, payload: [env.snapshot()] };
    if (type === Request.inspect) {
      const { what, slot } = parse(inspectSchema, parseJson(payload));
      return jsonFrame(what === "events" ? env.takeEvents() : env[what](slot));
    }
    if (type === Request.step) env.step(payload);
    else if (type === Request.reset) env.reset(parseJson(payload) as ResetOptions);
    return { type: Reply.results, payload: results.deliver(type !== Request.results) };
  }
}
