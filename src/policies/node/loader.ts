// Turns the name of a policy into the policy, reading its file if it has one.

import { existsSync, readFileSync, realpathSync, statSync } from "node:fs";
import { createRequire } from "node:module";
import { basename, dirname, isAbsolute, join, sep } from "node:path";
import { fileURLToPath } from "node:url";
import * as z from "zod";
import { type Brain, decodeBrain } from "../../brain/file.js";
import { type InterventionConfig, interventionsSchema, resolveInterventions } from "../../config/interventions.js";
import { resolveLesion } from "../../config/lesions.js";
import { LIMITS } from "../../config/limits.js";
import type { Split } from "../../config/map-pool.js";
import { resolveWorldWithFiles } from "../../config/node/map-file.js";
import { expecting, flag, list, parse, real, section, spelling, text } from "../../config/parsing.js";
import { TASKS, type TaskName } from "../../config/tasks.js";
import { beneath, ConfigError, didYouMean, quote, SalticidError } from "../../errors.js";
import { isGraph } from "../../spiking/graph.js";
import { decodePolicy, isSpiking } from "../../spiking/policy-file.js";
import { recordOf } from "../../store/files.js";
import { type Agent, type Models, policyOf } from "../agent.js";
import { decodeCode, isCode, type Params } from "../code.js";
import { SCRIPTED } from "../scripted.js";

/** What a training run's folder stands for. */
export const BEST_BRAIN = "best.safetensors";

export const shippedFile = (name: string) => fileURLToPath(new URL(`../../../data/${name}`, import.meta.url));

const SHIPPED: Record<string, string> = { trained: "trained.safetensors", circuit: "circuits/spider.yaml" };

export const SHIPPED_POLICIES = Object.keys(SHIPPED);

/** The brain that ships for whichever task is played. */
export const REFERENCE = "reference";

const isReserved = (name: string) =>
  name === "" || [...SCRIPTED, ...SHIPPED_POLICIES, REFERENCE].includes(spelling(name));

/** Only a mapping needs YAML and only a module a compiler, and names are looked up where nothing can be awaited. */
const loadMappings = (): typeof import("../../spiking/node/mapping.js") =>
  createRequire(import.meta.url)("../../spiking/node/mapping.js");

const loadModules = (): typeof import("./module-file.js") => createRequire(import.meta.url)("./module-file.js");

/** A file goes by its own name, however its path was typed. Every run has a best brain, so that keeps its folder. */
export function nameOfFile(realPath: string, folders = 0): string {
  const parts = realPath.split(sep);
  return parts.slice(-1 - Math.max(folders, parts.at(-1) === BEST_BRAIN ? 1 : 0)).join("/");
}

export interface AgentConfig {
  /** A policy's name or file; "forager" by default. */
  policy?: string;
  /** Multiplies the strength of a brain's reflexes; 0 by default. */
  reflexes?: number;
  /** Whether a brain draws its actions from its probabilities, instead of taking the best. */
  sample_actions?: boolean;
  /** Values for the parameters of a policy module. */
  params?: Params;
  /** Senses or signals to blank before the policy reads them. */
  lesion?: string | readonly string[];
  /** What is done to the spider or its policy, at chosen moments. */
  interventions?: readonly InterventionConfig[];
}

export const AGENT_KEYS = {
  policy: text().default("forager").describe("Who acts: a policy's name or file"),
  reflexes: real(0, 100).default(0).describe("Multiplies the strength of a brain's reflexes"),
  sample_actions: flag().default(false).describe("Whether a brain draws its actions, instead of taking the best"),
  params: z
    .record(z.string(), z.unknown(), expecting("names, each with a value"))
    .nullish()
    .describe("Values for the parameters of a policy module"),
  lesion: z
    .union([list(text(), 0, 200, "senses or signals"), text()])
    .nullish()
    .describe("Senses or signals to blank before the policy reads them"),
  interventions: interventionsSchema.nullish().describe("What is done to the spider or its policy, at chosen moments"),
};

/** Stands for `sample_actions` among the parameters that a policy does not take. No parameter is spelt with a space. */
export const SAMPLING = "sampled actions";

const agentSchema = section(AGENT_KEYS);

const refuse = (_: string, error: ConfigError): void => {
  throw error;
};

const kindOf = (value: unknown) =>
  Array.isArray(value)
    ? "a list"
    : ({ string: "text", boolean: "true or false", object: "a set of keys" }[typeof value as string] ?? "a number");

function fillParams(policy: string, defaults: Params, given: Params, onUntaken: typeof refuse): Params {
  const filled = { ...defaults };
  for (const [typed, value] of Object.entries(given)) {
    const names = Object.keys(defaults);
    const name = names.find((own) => spelling(own) === spelling(typed));
    if (name === undefined) {
      onUntaken(
        spelling(typed),
        new ConfigError(["params", typed], `${policy} has no such parameter; ${didYouMean(typed, names)}`),
      );
      continue;
    }
    const fits = defaults[name] === null || (value !== null && kindOf(value) === kindOf(defaults[name]));
    if (!fits || !z.json().safeParse(value).success)
      throw new ConfigError(
        ["params", typed],
        `expected ${kindOf(defaults[name])}, as its default is, got ${quote(value)}`,
      );
    filled[name] = value;
  }
  return filled;
}

/** Policies that a program holds, and that have no file, by name. */
export type HeldPolicies = ReadonlyMap<string, Uint8Array>;

export class PolicyLoader {
  readonly models: Models = {};
  readonly #hashes = new Map<string, string>();

  /** Paths are relative to `folder`. */
  constructor(
    readonly folder = ".",
    private readonly held: HeldPolicies = new Map(),
  ) {
    for (const name of held.keys())
      if (isReserved(name))
        throw new SalticidError(
          "BAD_ARGUMENT",
          `policy: expected a name that no built-in policy has, got ${quote(name)}`,
        );
  }

  /** `onUntaken` hears of a parameter that the policy does not have, and by default throws. */
  resolve(config: unknown, onUntaken = refuse, task?: TaskName): Agent {
    const { policy, reflexes, sample_actions: sample, params, lesion, interventions } = parse(agentSchema, config);
    const named = beneath(["policy"], () => this.find(policy, task));
    const bytes = this.models[named.model ?? ""];
    const isBrain = bytes !== undefined && !isCode(bytes) && !isSpiking(bytes);
    if (sample && !isBrain)
      onUntaken(
        SAMPLING,
        new ConfigError(["sample_actions"], `expected a brain to sample from, got the policy ${named.policy}`),
      );
    const defaults = bytes && isCode(bytes) ? decodeCode(bytes).params : undefined;
    const filled = fillParams(named.policy, defaults ?? {}, params ?? {}, onUntaken);
    const found = { ...named, reflexes, ...(sample && isBrain && { sample }), ...(defaults && { params: filled }) };
    const { extensions } = policyOf(found, this.models);
    const resolved = beneath(["interventions"], () => resolveInterventions(interventions ?? [], extensions));
    return {
      ...found,
      lesion: beneath(["lesion"], () => resolveLesion([lesion ?? []].flat(), extensions)),
      ...(resolved.length > 0 && { interventions: resolved }),
    };
  }

  /** `task` is the one that it is to play, if any. */
  find(name: string, task?: TaskName): Pick<Agent, "policy" | "model"> {
    const held = this.held.get(name);
    if (held) return { policy: name, model: this.add(held) };
    const plain = spelling(name);
    if (SCRIPTED.some((known) => known === plain)) return { policy: plain, model: null };
    if (Object.hasOwn(SHIPPED, plain)) return this.#agent(plain, shippedFile(SHIPPED[plain] as string));
    if (plain === REFERENCE) {
      if (task) return this.#agent(plain, shippedFile(`reference/${task}.safetensors`));
      throw new ConfigError(
        [],
        `there is a reference brain for each task; expected one of ${Object.keys(TASKS).join(", ")} as the task`,
      );
    }
    const path = this.fileOf(name);
    if (path) return this.#agent(nameOfFile(path), path);
    const known = [...this.held.keys(), ...SCRIPTED, ...SHIPPED_POLICIES, REFERENCE];
    const hint = /[./\\]/.test(name) ? "there is no such file" : didYouMean(name, known);
    throw new ConfigError([], `expected one of ${known.join(", ")} or a policy's file, got ${quote(name)}; ${hint}`);
  }

  /** The real path of the file that a name stands for; nothing for a built-in policy, or if there is none. */
  fileOf(name: string): string | undefined {
    const path = isAbsolute(name) ? name : join(this.folder, name);
    if (this.held.has(name) || isReserved(name) || !existsSync(path)) return undefined;
    const file = statSync(path).isDirectory() ? join(path, BEST_BRAIN) : path;
    // Not through a link to the file itself: a mapping's paths are relative to where it was found.
    return join(realpathSync(dirname(file)), basename(file));
  }

  brainOf({ policy, model }: Pick<Agent, "policy" | "model">): Brain | undefined {
    return model === null || [isSpiking, isCode].some((is) => is(this.models[model] as Uint8Array))
      ? undefined
      : decodeBrain(this.models[model] as Uint8Array, policy);
  }

  /** Gives the key of the bytes among `models`. */
  add(bytes: Uint8Array): string {
    const { sha256 } = recordOf(bytes);
    this.models[sha256] = bytes;
    return sha256;
  }

  /** The label stays with the policy's name in every result. */
  #agent(name: string, path: string): Pick<Agent, "policy" | "model"> {
    const model = this.#read(path);
    const bytes = this.models[model] as Uint8Array;
    return { policy: isSpiking(bytes) && decodePolicy(bytes).arbitrary ? `${name} (arbitrary-mapping)` : name, model };
  }

  #read(path: string): string {
    const known = this.#hashes.get(path);
    if (known) return known;
    const size = statSync(path, { throwIfNoEntry: false })?.size;
    if (size === undefined) throw new ConfigError([], `${path}: no such file`);
    if (size > LIMITS.modelBytes)
      throw new SalticidError("BAD_FILE", `${path}: expected at most ${LIMITS.modelBytes} bytes, got ${size}`);
    const isModule = /\.[cm]?[jt]s$/i.test(path);
    const bytes = isModule
      ? loadModules().readModule(path)
      : /\.(ya?ml|json)$/i.test(path)
        ? loadMappings().compileMapping(path)
        : readFileSync(path);
    if (isGraph(bytes))
      throw new ConfigError([], `expected a mapping file that names it as its snapshot, got the graph ${path}`);
    if (!isModule && !isSpiking(bytes)) decodeBrain(bytes, path);
    const hash = this.add(bytes);
    this.#hashes.set(path, hash);
    return hash;
  }
}

/** Looks up the names in a config that may be files, relative to `folder`. */
export const lookupsIn = (folder = ".", held?: HeldPolicies) => ({
  resolveWorld: (world: unknown, usualSplit?: Split) => resolveWorldWithFiles(world, folder, usualSplit),
  loader: new PolicyLoader(folder, held),
});

export type Lookups = ReturnType<typeof lookupsIn>;
