// Calls on a `Network`, for the Python package. A request is a line of JSON, and then any lists as they lie in memory.

import * as z from "zod";
import { choice, keysOf, parse } from "../config/parsing.js";
import { Network, type Neurons } from "../connectome/network/network.js";
import { SalticidError } from "../errors.js";
import { alignedCopy, bytesOf } from "../store/container.js";
import { jsonFrame, parseJson, Reply, type WireFrame } from "./protocol.js";

/** In the JSON, each stands for that many of the bytes that follow. */
const LISTS = { int32: Int32Array, float64: Float64Array, uint8: Uint8Array };

const bytesFrame = (...lists: ArrayBufferView[]): WireFrame => ({ type: Reply.bytes, payload: lists.map(bytesOf) });

/** Each checks its own arguments. */
const CALLS = {
  advance(network: Network, steps: number) {
    const { step, neuron } = network.advance(steps);
    return bytesFrame(step, neuron);
  },
  select: (network: Network, selector: never) => bytesFrame(network.select(selector)),
  ids: (network: Network) => bytesFrame(network.ids),
  multipliers: (network: Network) => bytesFrame(network.multipliers),
  voltages: (network: Network, neurons?: Neurons) => bytesFrame(network.voltages(neurons)),
  snapshot: (network: Network) => bytesFrame(network.snapshot()),
  labels: (network: Network, name: string, neurons?: Neurons) => jsonFrame(network.labels(name, neurons)),
  facts: ({ neurons, dtMs, windowSteps, valences, step, learns }: Network) =>
    jsonFrame({ neurons, dt_ms: dtMs, window_steps: windowSteps, valences, step, learns }),
  setLearns: (network: Network, value: boolean) => void Object.assign(network, { learns: value }),
};
const COMMANDS = ["setRates", "clearRates", "kick", "reinforce", "reset", "restore", "saveLearning"] as const;

const requestSchema = z.tuple([choice(["create", ...keysOf(CALLS), ...COMMANDS])], z.unknown());

function decode(payload: Buffer) {
  let end = payload.indexOf("\n") + 1 || payload.length;
  const [name, ...given] = parse(requestSchema, parseJson(payload.subarray(0, end)));
  const parameters = given.map((value) => {
    const { $list: kind, bytes } = Object(value) as { $list?: keyof typeof LISTS; bytes: number };
    if (!kind) return value ?? undefined;
    end += bytes;
    return new LISTS[kind](alignedCopy(payload.subarray(end - bytes, end)));
  });
  return { name, parameters };
}

const DONE = bytesFrame();

export class NetworkCalls {
  #network: Network | undefined;

  handle(payload: Buffer): WireFrame | Promise<WireFrame> {
    const { name, parameters } = decode(payload);
    if (name === "create") return this.#create(parameters as Parameters<typeof Network.create>);
    const network = this.#network;
    if (!network) throw new SalticidError("BAD_CALL_ORDER", "expected a network to be created first");
    const reply: WireFrame | Promise<void> | undefined =
      name in CALLS
        ? Reflect.apply(CALLS[name as keyof typeof CALLS], undefined, [network, ...parameters])
        : Reflect.apply(network[name as (typeof COMMANDS)[number]], network, parameters);
    return reply instanceof Promise ? reply.then(() => DONE) : (reply ?? DONE);
  }

  async #create(parameters: Parameters<typeof Network.create>): Promise<WireFrame> {
    this.#network = await Network.create(...parameters);
    return CALLS.facts(this.#network);
  }
}
