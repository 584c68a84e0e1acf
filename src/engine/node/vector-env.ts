import { type ExtensionsConfig, extensionsSchema } from "../../config/extensions.js";
import { resolveWorldWithFiles } from "../../config/node/map-file.js";
import { parse, section } from "../../config/parsing.js";
import type { World } from "../../config/world.js";
import { messageOf, SalticidError } from "../../errors.js";
import { availableCores } from "../../system/cores.js";
import { Arena } from "../arena.js";
import { Batch, type Job } from "../batch.js";
import { buildFor } from "../kernel.js";
import {
  type BatchOptions,
  type ResolvedOptions,
  resolveNextWorlds,
  resolveOptions,
  threadsSchema,
} from "../options.js";
import { loadSnapshot, readSnapshot, withMoreExtensions } from "../snapshot.js";
import { releaseMemory } from "./garbage.js";
import { type KernelWorkers, startWorkers } from "./kernel-workers.js";
import { loadKernel } from "./load.js";
import { JOBS, type Mirror, type SharedBatch, sliceSlotsFor } from "./slices.js";

export interface ThreadOptions {
  /** Counts the calling thread. The default suits the batch and the machine. */
  threads?: number;
}

export interface RestoreOptions extends ThreadOptions {
  /** Extensions to add. Those that the snapshot lacks start newborn. */
  extensions?: ExtensionsConfig;
}

export type VectorEnvOptions = BatchOptions & ThreadOptions;

/** With fewer slots than this to each, threads spend longer meeting than working. */
const SLOTS_PER_DEFAULT_THREAD = 512;

async function workersFor(arena: Arena, wanted: number | undefined, mirror?: Mirror) {
  const { heap, batch } = arena;
  const { envs } = arena.options;
  const limit = wanted ?? Math.max(1, Math.min(availableCores(), Math.floor(envs / SLOTS_PER_DEFAULT_THREAD)));
  const sliceSlots = sliceSlotsFor(envs, limit, mirror !== undefined);
  const slices = Math.ceil(envs / sliceSlots);
  const threads = Math.min(limit, slices);
  if (threads === 1) return undefined;
  const { byteOffset, byteLength } = arena.arrays.observations;
  const rows = { address: byteOffset, bytes: byteLength / envs };
  const shared: SharedBatch = { memory: heap.memory, batch, envs, sliceSlots, rows, mirror };
  return startWorkers(arena, { threads, slices }, new URL("./slices.js", import.meta.url), shared);
}

const layOut = (options: ResolvedOptions, earlier: readonly World[] = []) =>
  new Arena(loadKernel(buildFor([...options.worlds, ...earlier], options.rewardComponents)), options);

const resolveWithFiles = (world: unknown) => resolveWorldWithFiles(world, ".", "train");

/** A batch of environments for an outside policy. No result depends on the number of threads. */
export class VectorEnv extends Batch {
  /** The threads in use, the caller's included. */
  readonly threads: number;
  readonly #arena: Arena;
  readonly #mirror: Mirror | undefined;
  #workers: KernelWorkers | undefined;
  #isChangingBuild = false;
  /** 0 once it is closed. */
  #bytes: number;

  private constructor(arena: Arena, workers: KernelWorkers | undefined, restored: boolean, mirror?: Mirror) {
    super(arena, restored);
    this.#arena = arena;
    this.#mirror = mirror;
    this.#workers = workers;
    this.threads = workers?.threads ?? 1;
    this.#bytes = arena.heap.allocatedBytes;
  }

  /** `mirror` is for the server, and is only kept up where there are helper threads. */
  static async create(options: VectorEnvOptions = {}, mirror?: Mirror): Promise<VectorEnv> {
    const arena = layOut(resolveOptions(options, resolveWithFiles));
    return new VectorEnv(arena, await workersFor(arena, options.threads, mirror), false, mirror);
  }

  /** Carries on from `snapshot()`, with the options that the batch had. */
  static async restore(bytes: Uint8Array, options: RestoreOptions = {}, mirror?: Mirror): Promise<VectorEnv> {
    const { threads, extensions } = parse(
      section({ threads: threadsSchema, extensions: extensionsSchema.optional() }),
      options,
    );
    const snapshot = extensions ? withMoreExtensions(readSnapshot(bytes), extensions) : readSnapshot(bytes);
    const arena = layOut(snapshot.options, snapshot.earlier);
    loadSnapshot(arena, snapshot);
    return new VectorEnv(arena, await workersFor(arena, threads, mirror), true, mirror);
  }

  /** Changes the worlds, each slot's from its next episode. Await it before any other call. */
  async setWorld(world: BatchOptions["world"]): Promise<void> {
    this.requireOpen("setWorld");
    const arena = this.#arena;
    const worlds = resolveNextWorlds(world, arena.options, resolveWithFiles);
    arena.setWorlds(worlds);
    const module = loadKernel(buildFor([...worlds, ...arena.worldsInPlay], arena.options.rewardComponents));
    if (module === arena.module) return;
    this.#isChangingBuild = true;
    try {
      await this.#workers?.close();
      arena.useBuild(module);
      this.#workers &&= await workersFor(arena, this.threads, this.#mirror);
    } catch (error) {
      this.end(`an earlier call failed (${messageOf(error)})`);
      throw error;
    } finally {
      this.#isChangingBuild = false;
    }
  }

  protected override requireOpen(call: string): void {
    super.requireOpen(call);
    if (this.#isChangingBuild)
      throw new SalticidError("BAD_CALL_ORDER", `cannot call ${call}() until setWorld() is done; await it`);
  }

  /** Stops the helper threads. The arrays keep their last values for as long as they are held. Safe to call twice. */
  async close(): Promise<void> {
    this.end("the batch is closed");
    await this.#workers?.close();
    releaseMemory(this.#bytes);
    this.#bytes = 0;
  }

  protected override run(job: Job): void {
    if (this.#workers) this.#workers.run(JOBS.indexOf(job));
    else super.run(job);
  }
}
