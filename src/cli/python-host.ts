// Does one call of the Python package's `sweep`, `score` or the like, and asks Python for the
// actions of its callables. python/src/salticid/calls.py is the other end, and always of the same version.

import "../engine/node/restart.js";
import { parseArgs } from "node:util";
import type { ScoreConfig } from "../benchmark/score.js";
import { extensionsBehind } from "../config/extensions.js";
import type { Change } from "../config/overrides.js";
import { beneath, ConfigError, quote } from "../errors.js";
import { batchedController } from "../policies/batched.js";
import { allowToRun, encodeCode, type Params } from "../policies/code.js";
import type { HeldPolicies } from "../policies/node/loader.js";
import { registry } from "../registry/index.js";
import { Caller, Interim } from "../serve/caller.js";
import { jsonFrame, parseJson, Reply } from "../serve/protocol.js";
import type { AttributeOptions } from "../sweep/attribution/attribute.js";
import { behaviourOf } from "../sweep/behaviour.js";
import type { Progress } from "../sweep/pass.js";
import { type LoadedPlan, loadPlan, type PlanSource } from "../sweep/plan/load.js";
import type { Plan } from "../sweep/plan/plan.js";
import { runSweep } from "../sweep/sweep.js";
import { failureOf } from "./failure.js";

interface Callable {
  name: string;
  source: string;
  params: Params;
  slots: number;
  drawsRandom: boolean;
  /** The interfaces or signals of its rows, if not the 75. */
  observe: string[] | null;
}

interface Call {
  name: keyof typeof CALLS;
  /** What the library's function takes first. */
  subject: unknown;
  options: Record<string, unknown>;
  /** Keys of the plan, each with the value that an argument gives it. */
  changes: [string[], unknown][];
  callables: Callable[];
}

/** Chunks are cut for this many slots however many there are, so that results and bundles do not depend on them. */
const USUAL_SLOTS = 1024;
const PARENT_CHECK_MS = 200;

const sharedFd = parseArgs({ options: { "shared-fd": { type: "string" } } }).values["shared-fd"];
const caller = new Caller(sharedFd === undefined ? undefined : Number(sharedFd));

const stop = new AbortController();
process.once("SIGTERM", () => stop.abort());
const parent = process.ppid;
setInterval(() => process.ppid === parent || stop.abort(), PARENT_CHECK_MS).unref();

const watch = {
  signal: stop.signal,
  onProgress: ({ episodes, totalEpisodes }: Pick<Progress, "episodes" | "totalEpisodes">) =>
    caller.send(jsonFrame([episodes, totalEpisodes], Interim.progress)),
};

const watchTrials = {
  signal: stop.signal,
  onProgress: ({ trials, totalTrials }: { trials: number; totalTrials: number }) =>
    watch.onProgress({ episodes: trials, totalEpisodes: totalTrials }),
};

function bytesOf(callable: Callable, behaviour?: string): Uint8Array {
  const { name, source, params: defaults, slots, observe } = callable;
  const extensions = beneath(["observe"], () => extensionsBehind(observe ?? []));
  const files = new Map([[`${name}.py`, source]]);
  const header = { language: "python" as const, params: defaults, extensions, lanes: USUAL_SLOTS };
  const bytes = encodeCode({ ...header, behaviour, files });
  allowToRun(bytes, {
    lanes: slots,
    install(arena, params) {
      const sizes = { signals: registry.signalsOf(observe ?? ["base"]).length, actions: registry.actions.length };
      const heading = Buffer.from(`${JSON.stringify({ name, params, ...sizes })}\n`);
      return batchedController(arena, callable, (block) => caller.ask(heading, block));
    },
  });
  return bytes;
}

const policiesOf = ({ callables }: Call, behaviour?: (name: string) => string) =>
  new Map(callables.map((callable) => [callable.name, bytesOf(callable, behaviour?.(callable.name))]));

const changesOf = ({ changes }: Call): Change[] => changes.map(([keys, value]) => ({ keys, value, origin: keys }));

/** Weights are no part of the source, so what each callable does in a first plan goes into its bytes, for a second. */
const policiesAsIn = (plan: Plan, call: Call) =>
  policiesOf(call, (name) => {
    const behaviour = behaviourOf(plan, name);
    if (behaviour) return behaviour;
    throw new ConfigError(["policy"], `expected a condition or the grid to name ${quote(name)}, and none does`);
  });

const onNotice = (notice: string) => caller.send(jsonFrame(notice, Interim.notice));

async function sweepAsLoaded(call: Call, load: (held: HeldPolicies) => Promise<LoadedPlan>, options: object) {
  const first = await load(policiesOf(call));
  const loaded = call.callables.length > 0 ? await load(policiesAsIn(first.plan, call)) : first;
  return runSweep(loaded, { ...options, ...watch, onNotice });
}

const CALLS = {
  sweep: (call: Call) =>
    sweepAsLoaded(call, (held) => loadPlan(call.subject as PlanSource, changesOf(call), held), call.options),
  async attribute(call: Call) {
    const { loadAttribution } = await import("../sweep/attribution/attribute.js");
    const { over, permutations, ...options } = call.options as AttributeOptions;
    const load = (held: HeldPolicies) =>
      loadAttribution(call.subject as PlanSource, { over, permutations }, changesOf(call), held);
    return sweepAsLoaded(call, load, options);
  },
  async score(call: Call) {
    const { runScore, scorePlan } = await import("../benchmark/score.js");
    const load = (held: HeldPolicies) => scorePlan(call.subject as ScoreConfig, held);
    return runScore(load(policiesAsIn(load(policiesOf(call)), call)), { ...call.options, ...watch, onNotice });
  },
  scenarios: async (call: Call) =>
    (await import("../scenario/scenarios.js")).scenarios(call.options, changesOf(call), policiesOf(call)),
  verify: async ({ subject, options }: Call) =>
    (await import("../results.js")).verify(subject as string, { ...options, ...watch }),
  report: async ({ subject, options }: Call) => (await import("../results.js")).report(subject as string, options),
  merge: async ({ subject, options }: Call) =>
    (await import("../results.js")).merge(subject as string[], { ...(options as { out: string }), ...watch }),
  async experiment(call: Call) {
    const { runExperiment } = await import("../connectome/experiment/run.js");
    return runExperiment(call.subject as string, { ...call.options, ...watchTrials, onNotice }, changesOf(call));
  },
  assay: async (call: Call) =>
    (await import("../assay/run.js")).runAssay(
      call.subject as string,
      { ...call.options, ...watchTrials },
      changesOf(call),
    ),
};

// Standard output carries the frames, and a policy module's packages may print.
console.log = console.info = console.debug = console.error;

try {
  const call = parseJson(caller.receive()) as Call;
  caller.send(jsonFrame(await CALLS[call.name](call)));
} catch (error) {
  caller.send(jsonFrame(failureOf(error), Reply.error));
}
