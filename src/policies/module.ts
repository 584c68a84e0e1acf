// A JavaScript module as a policy: its default export is called once for each life, and gives what is called each step.

import { LIMITS } from "../config/limits.js";
import type { Arena } from "../engine/arena.js";
import { PolicyKind, Retina } from "../engine/generated/layout.js";
import { didYouMean, quote, SalticidError } from "../errors.js";
import type { ExtensionName } from "../registry/extensions.js";
import { type AnySignalName, registry } from "../registry/index.js";
import { bitOfRetinaSignal, RETINA_SIGNALS } from "../registry/retina.js";
import type { Controller, Lane } from "../rollout/policy.js";
import type { Params } from "./code.js";

/** Every signal by name, after any lesion. Those of an extension need it in the module's exported `extensions`. */
export type Signals = Readonly<Record<AnySignalName, number>>;

/** A name, or its position among the nine. */
export type Action = (typeof registry.actions)[number] | number;

export interface PolicyContext<P = Params> {
  params: Readonly<P>;
  /** Uniform in [0, 1), from the episode's policy stream. */
  random(): number;
}

/** The type of a policy module's default export. */
export type PolicyFactory<P = Params> = (context: PolicyContext<P>) => (signals: Signals) => Action;

export interface LoadedModule {
  name: string;
  factory: PolicyFactory;
  extensions: readonly ExtensionName[];
  /** "file:line" in the module's own files, if the error's stack has one. */
  placeOf(error: unknown): string | undefined;
  /** Runs `work`, and throws if it takes too long. */
  withDeadline<T>(work: () => T): T;
}

export const NO_ANSWER = `expected an answer within ${LIMITS.policySeconds} s, got none; it may loop for ever`;

export const momentOf = ({ seed, episode, steps }: Pick<Lane, "seed" | "episode" | "steps">) =>
  `at seed ${seed}, episode ${episode}, tick ${steps}`;

// There is one `signals` for all policies, so that V8 can inline its getters wherever it is read.
let percept: Float32Array = new Float32Array();
let inner: Float32Array = percept;
let retina: Uint8Array = new Uint8Array();
let readable: readonly ExtensionName[] = [];

function makeSignals(): Signals {
  const names = [...registry.signals, ...registry.extensions.signals.map(({ name }) => name), ...RETINA_SIGNALS];
  const unknown = new Proxy(Object.create(null), {
    get(_, name) {
      // Printing an object looks these up.
      if (typeof name === "symbol" || ["toJSON", "constructor", "href"].includes(name)) return undefined;
      throw new Error(`there is no signal ${quote(name)}; ${didYouMean(name, names)}`);
    },
  });
  const signals = {};
  for (const [column, name] of registry.signals.entries())
    Object.defineProperty(signals, name, { enumerable: true, get: () => percept[column] });
  const extended = [
    ...registry.extensions.signals.map((signal, column) => ({ ...signal, read: () => inner[column] })),
    ...RETINA_SIGNALS.map((name, position) => {
      const bit = bitOfRetinaSignal(position);
      return { name, extension: "retina" as const, read: () => ((retina[bit >> 3] as number) >> (bit & 7)) & 1 };
    }),
  ];
  for (const { name, extension, read } of extended) {
    const get = () => {
      if (readable.includes(extension)) return read();
      throw new Error(
        `${name} is a signal of an extension; expected the module to export const extensions = ["${extension}"]`,
      );
    };
    Object.defineProperty(signals, name, { get });
  }
  return Object.freeze(Object.setPrototypeOf(signals, unknown));
}

let signals: Signals | undefined;

const ACTIONS: readonly unknown[] = registry.actions;

function codeOf(action: unknown): number {
  if (typeof action === "number" && ACTIONS[action] !== undefined) return action;
  for (let code = 0; code < ACTIONS.length; code++) if (ACTIONS[code] === action) return code;
  const hint = typeof action === "string" ? `; ${didYouMean(action, registry.actions)}` : "";
  const got = action instanceof Promise ? "a promise" : quote(action);
  throw new Error(`expected an action's name, or a number from 0 to ${ACTIONS.length - 1}, got ${got}${hint}`);
}

function deeplyFrozen<T>(value: T): T {
  if (typeof value === "object" && value !== null) for (const part of Object.values(value)) deeplyFrozen(part);
  return Object.freeze(value);
}

export function moduleController({ heap, kernel, arrays }: Arena, module: LoadedModule, params: Params): Controller {
  signals ??= makeSignals();
  const view = signals;
  const stream = heap.allocate(kernel.policyStateBytes());
  const context = deeplyFrozen({ params: structuredClone(params), random: () => kernel.drawUnit(stream) });
  let choose: ReturnType<PolicyFactory>;
  let current: Lane | undefined;
  let [own, ownRetina] = [inner, retina];
  return {
    kernel: { kind: PolicyKind.outside },
    begin(lane) {
      current = lane;
      kernel.seedPolicyStream(stream, lane.slot.address);
      if (module.extensions.length > 0)
        own = heap.array(Float32Array, registry.extensions.signals.length, kernel.innerOf(lane.slot.address) >>> 0);
      if (module.extensions.includes("retina"))
        ownRetina = heap.array(Uint8Array, Retina.$bytes, kernel.retinaOf(lane.slot.address) >>> 0);
      if (!lane.startsLife) return;
      choose = module.factory(context);
      if (typeof choose !== "function")
        throw new Error(`expected its default export to give a function of the signals, got ${quote(choose)}`);
    },
    act(lanes) {
      percept = (lanes[0] as Lane).percept;
      inner = own;
      retina = ownRetina;
      readable = module.extensions;
      arrays.actions[0] = codeOf(choose(view));
    },
    guard(work) {
      try {
        return module.withDeadline(work);
      } catch (cause) {
        if (cause instanceof SalticidError || !current) throw cause;
        const problem = cause instanceof Error ? cause.message : String(cause);
        const when = momentOf(current);
        throw new SalticidError("POLICY_FAILED", `${module.placeOf(cause) ?? module.name}: ${problem} (${when})`, {
          cause,
        });
      }
    },
  };
}
