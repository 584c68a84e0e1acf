// The one episode runner. Sweeps, scenarios, replays, data sets, validation and claims all play through it, and it
// stays inside the kernel unless a policy or an observer needs the host.

import { loadKernel } from "#kernels";
import { lifetimeIn } from "../config/extensions.js";
import { seedsOfPool } from "../config/map-pool.js";
import { Arena } from "../engine/arena.js";
import { Column, Policy as KernelPolicy, Run, Slot } from "../engine/generated/layout.js";
import type { ArrayType } from "../engine/heap.js";
import { type Build, buildFor } from "../engine/kernel.js";
import { installLesion } from "../engine/lesion.js";
import type { ResolvedOptions } from "../engine/options.js";
import type { InstalledWorld } from "../engine/worlds.js";
import { type Firings, Intervener } from "./intervener.js";
import { MEASURES, STORED_MEASURES } from "./measures.js";
import type { Controller, Observer, Policy, Subject } from "./policy.js";
import { type Recording, recordedController } from "./recording.js";
import { Rollout } from "./rollout.js";
import { COLUMN_NAMES, type Columns, type Episodes, mapColumns, newRows, type Rows, typeOfColumn } from "./rows.js";

/** How many episodes of a seed in a row share what was learned in them. */
export const lifetimeOf = ({ policy, world }: Pick<Subject, "policy" | "world">): number =>
  policy.learns ? Number.POSITIVE_INFINITY : lifetimeIn(world);

/** Puts in front of each episode those of its life that are missing there. `places` says where the given ones went. */
function withWholeLives({ seed, episode }: Episodes, lifetime: number): Episodes & { places: number[] } {
  const [seeds, episodes]: [number[], number[]] = [[], []];
  const places = Array.from(seed, (own, row) => {
    const wanted = episode[row] as number;
    const last = seeds.at(-1) === own ? (episodes.at(-1) as number) : wanted;
    const birth = wanted - (wanted % lifetime);
    for (let next = last < wanted ? Math.max(birth, last + 1) : birth; next <= wanted; next++) {
      seeds.push(own);
      episodes.push(next);
    }
    return seeds.length - 1;
  });
  return { seed: Uint32Array.from(seeds), episode: Uint32Array.from(episodes), places };
}

export interface RolloutOptions {
  observers?: readonly Observer[];
  /** Actions to take in place of a policy's that runs on the host. */
  recording?: Recording | undefined;
  /** With one lane the episodes are played in order. */
  mostLanes?: number;
}

export interface RunnerOptions extends Partial<Pick<ResolvedOptions, "observe" | "rewardComponents">> {
  /** Hears of a subject whose world or interventions are refused, by its index. */
  onBadWorld?: ((index: number, error: unknown) => never) | undefined;
  /** Stands in for the interventions' conditions, where no text may be compiled. */
  firings?: Firings | undefined;
}

/** An arena, with the kernel's records for playing in it. All subjects that need one build of the kernel share it. */
class SharedArena {
  readonly arena: Arena;
  readonly run: number;
  readonly #states: number;
  readonly #firings: Firings | undefined;
  readonly #controllers = new Map<Policy, Controller>();
  /** For each subject, its world's position in the arena. Subjects often share one. */
  readonly worldIndices: number[];
  /** That of the subject which played last. */
  intervener: Intervener | undefined;
  columns: Columns = newRows(0);
  lived = new Uint32Array();

  constructor(
    build: Build,
    subjects: readonly Subject[],
    { observe = null, rewardComponents = false, onBadWorld, firings }: RunnerOptions,
  ) {
    this.#firings = firings;
    const [worlds, known]: [Subject["world"][], Map<string, number>] = [[], new Map()];
    this.worldIndices = subjects.map(({ world }) => {
      const text = JSON.stringify(world);
      if (!known.has(text)) known.set(text, worlds.push(world) - 1);
      return known.get(text) as number;
    });
    const envs = subjects.reduce((most, { policy }) => Math.max(most, policy.lanes), 1);
    this.arena = new Arena(
      loadKernel(build),
      { envs, worlds, autoreset: "disabled", observe, rewardComponents },
      onBadWorld && ((index, error) => onBadWorld(this.worldIndices.indexOf(index), error)),
    );
    const { heap, kernel, batch } = this.arena;
    const columns = heap.allocate(STORED_MEASURES.length * Column.$bytes);
    this.#states = heap.allocate(envs * kernel.policyStateBytes());
    this.run = heap.create(Run, {
      batch,
      rowOfLane: heap.allocate(4 * envs),
      columns,
      columnCount: STORED_MEASURES.length,
    });
  }

  /** Gives the controller, and the address of the kernel's record. */
  install({ policy, lesion, interventions = [] }: Subject, worldIndex: number) {
    const { arena } = this;
    const [{ heap }, world] = [arena, arena.worlds[worldIndex] as InstalledWorld];
    const controller = this.#controllers.get(policy) ?? policy.install(this.arena);
    this.#controllers.set(policy, controller);
    return {
      controller,
      intervener:
        interventions.length > 0 ? new Intervener(interventions, arena, world, controller, this.#firings) : undefined,
      record: heap.create(KernelPolicy, {
        states: this.#states,
        ...controller.kernel,
        lesion: installLesion(heap, lesion),
      }),
    };
  }

  reserve(rows: number): void {
    if (rows <= this.lived.length) return;
    const { heap } = this.arena;
    this.lived = heap.array(Uint32Array, 2 * rows);
    const columns = mapColumns((name) => heap.array(typeOfColumn(name) as ArrayType<Columns["seed"]>, 2 * rows));
    heap.fill(this.run, Run, {
      lived: this.lived.byteOffset,
      seed: columns.seed.byteOffset,
      episode: columns.episode.byteOffset,
    });
    STORED_MEASURES.forEach((name, index) => {
      const { offset, type } = MEASURES[name].field;
      const column = { offset, bytes: type === "f64" ? 8 : type === "i32" ? 4 : 1, values: columns[name].byteOffset };
      heap.fill(heap.read(this.run, Run.columns) + index * Column.$bytes, Column, column);
    });
    this.columns = columns;
  }
}

type Entry = { shared: SharedArena; worldIndex: number; subject: Subject } & ReturnType<SharedArena["install"]>;

export class EpisodeRunner {
  readonly #entries: Entry[] = [];

  constructor(subjects: readonly Subject[], options: RunnerOptions = {}) {
    const builds = subjects.map(({ world }) => buildFor([world], options.rewardComponents ?? false));
    for (const build of new Set(builds)) {
      const members = [...subjects.entries()].filter(([index]) => builds[index] === build);
      const onBadWorld = (member: number, error: unknown): never => {
        options.onBadWorld?.(members[member]?.[0] ?? 0, error);
        throw error;
      };
      const shared = new SharedArena(
        build,
        members.map(([, subject]) => subject),
        { ...options, onBadWorld },
      );
      for (const [member, [index, subject]] of members.entries()) {
        const worldIndex = shared.worldIndices[member] as number;
        try {
          this.#entries[index] = { shared, worldIndex, subject, ...shared.install(subject, worldIndex) };
        } catch (error) {
          onBadWorld(member, error);
        }
      }
    }
  }

  /** Gives a subject another policy, of the same lanes and extensions. Its world's tables are kept. */
  replacePolicy(index: number, policy: Policy): void {
    const entry = this.#entries[index] as Entry;
    const subject = { ...entry.subject, policy };
    this.#entries[index] = { ...entry, subject, ...entry.shared.install(subject, entry.worldIndex) };
  }

  controllerOf(index: number): Controller {
    return (this.#entries[index] as Entry).controller;
  }

  lanesOf(index: number): number {
    return (this.#entries[index] as Entry).subject.policy.lanes;
  }

  /** Begins some episodes of one subject, for the caller to step.  */
  start(index: number, given: Episodes, options: RolloutOptions = {}): Rollout {
    const { observers = [], recording, mostLanes = Number.POSITIVE_INFINITY } = options;
    const { shared, worldIndex, subject, controller: own, record, intervener } = this.#entries[index] as Entry;
    const { arena, run } = shared;
    const controller = recording ? recordedController(recording, arena.arrays.actions) : own;
    const lifetime = lifetimeOf(subject);
    const lives = lifetime > 1 ? withWholeLives(given, lifetime) : undefined;
    const { seed, episode } = lives ?? given;
    shared.reserve(seed.length);
    shared.columns.seed.set(seed);
    shared.columns.episode.set(episode);
    if (lives) shared.lived.set(episode.map((number) => number % lifetime));
    else shared.lived.fill(0, 0, seed.length);
    const lanes = Math.min(mostLanes, subject.policy.lanes);
    shared.intervener?.stop();
    shared.intervener = intervener;
    intervener?.start(lanes);
    const world = arena.worlds[worldIndex]?.address ?? 0;
    arena.heap.fill(run, Run, { world, policy: record, lanes, nextRow: 0, endRow: seed.length });
    return new Rollout({
      arena,
      run,
      worldIndex,
      lanes,
      controller,
      isLesioned: subject.lesion.length > 0,
      intervener,
      observers,
      places: lives?.places,
    });
  }

  /** Plays the same episodes under every subject, or under those chosen. `optionsOf` is asked for each in turn. */
  play(
    episodes: Episodes,
    chosen = [...this.#entries.keys()],
    optionsOf?: (index: number, at: number) => RolloutOptions,
  ): Rows {
    const { length } = episodes.seed;
    const rows = newRows(length * chosen.length);
    for (const [at, index] of chosen.entries()) {
      const places = this.start(index, episodes, optionsOf?.(index, at)).finish();
      const { columns } = (this.#entries[index] as Entry).shared;
      for (const name of COLUMN_NAMES) {
        const column = columns[name];
        rows[name].set(places?.map((row) => column[row] as number) ?? column.subarray(0, length), at * length);
      }
    }
    this.drawMaps(rows, chosen);
    return rows;
  }

  /** Fills in the map of each row, without playing it. */
  drawMaps(rows: Rows, chosen = [...this.#entries.keys()]): void {
    const length = rows.seed.length / chosen.length;
    for (const [at, index] of chosen.entries()) {
      const { shared, worldIndex, subject } = this.#entries[index] as Entry;
      const { heap, kernel, worlds } = shared.arena;
      const [firstMap = Number.NaN, lastMap] = "pool" in subject.world.map ? seedsOfPool(subject.world.map) : [];
      rows.map.fill(firstMap, at * length, (at + 1) * length);
      if (lastMap === undefined || lastMap === firstMap) continue;
      const slot = shared.arena.addressOf(0);
      heap.write(slot, Slot.world, worlds[worldIndex]?.address ?? 0);
      for (let row = at * length; row < (at + 1) * length; row++) {
        heap.write(slot, Slot.seed, rows.seed[row] as number);
        heap.write(slot, Slot.episode, rows.episode[row] as number);
        rows.map[row] = firstMap + (kernel.placeInPool(slot) % (lastMap - firstMap + 1));
      }
    }
  }
}
