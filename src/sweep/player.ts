// Plays episodes under a plan's conditions, on one thread.

import { loadKernel } from "#kernels";
import { seedsOfPool } from "../config/map-pool.js";
import { Arena } from "../engine/arena.js";
import { Run, Slot } from "../engine/generated/layout.js";
import type { ArrayType } from "../engine/heap.js";
import { buildFor } from "../engine/kernel.js";
import { AgentInstaller, lanesFor, lifetimeOf, type Models, type Subject } from "../policy/agent.js";
import { COLUMN_NAMES, COLUMNS, type Columns, mapColumns, newRows, type Rows } from "./rows.js";

const STEPS_PER_CALL = 2048;

type Episodes = Pick<Rows, "seed" | "episode">;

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

/** An arena, for all the conditions that need one build of the kernel. */
class Stage {
  readonly #arena: Arena;
  readonly #agents: AgentInstaller;
  readonly #models: Models;
  readonly #run: number;
  #columns: Columns = newRows(0);
  #lived = new Uint32Array();

  constructor(
    module: WebAssembly.Module,
    conditions: readonly Subject[],
    models: Models,
    onBadWorld: (index: number, error: unknown) => never,
  ) {
    const worlds = conditions.map(({ world }) => world);
    const envs = Math.max(...conditions.map((condition) => lanesFor(condition, models)));
    this.#arena = new Arena(
      module,
      { envs, worlds, autoreset: "disabled", observe: null, rewardComponents: false },
      onBadWorld,
    );
    const { heap, batch } = this.#arena;
    this.#models = models;
    this.#agents = new AgentInstaller(this.#arena, models);
    this.#run = heap.create(Run, { batch, rowOfLane: heap.allocate(4 * envs) });
  }

  /** Gives a function that plays some episodes, and puts their results into `rows` from `first` on. */
  prepare(index: number, condition: Subject): (episodes: Episodes, rows: Rows, first: number) => void {
    const { heap, kernel } = this.#arena;
    const world = this.#arena.worlds[index]?.address ?? 0;
    const agent = this.#agents.install(condition);
    const policy = agent.address;
    const [lanes, lifetime] = [lanesFor(condition, this.#models), lifetimeOf(condition, this.#models)];
    return (given, rows, first) => {
      const lives = lifetime > 1 ? withWholeLives(given, lifetime) : undefined;
      const { seed, episode } = lives ?? given;
      const columns = this.#reserve(seed.length);
      columns.seed.set(seed);
      columns.episode.set(episode);
      if (lives) this.#lived.set(lives.episode.map((number) => number % lifetime));
      else this.#lived.fill(0, 0, seed.length);
      heap.fill(this.#run, Run, { world, policy, lanes, nextRow: 0, endRow: seed.length });
      kernel.startRun(this.#run);
      do if (agent.body) agent.decide(1);
      while (kernel.continueRun(this.#run, agent.body ? 1 : Math.ceil(STEPS_PER_CALL / lanes)) > 0);
      for (const name of COLUMN_NAMES) {
        const column = columns[name];
        rows[name].set(lives?.places.map((row) => column[row] as number) ?? column.subarray(0, seed.length), first);
      }
    };
  }

  /** Fills in the map of each of those rows, without playing them. */
  drawMaps(index: number, { world }: Subject, rows: Rows, first: number, end: number): void {
    const { heap, kernel, worlds } = this.#arena;
    const [firstMap = Number.NaN, lastMap] = "pool" in world.map ? seedsOfPool(world.map) : [];
    rows.map.fill(firstMap, first, end);
    if (lastMap === undefined || lastMap === firstMap) return;
    const slot = this.#arena.addressOf(0);
    heap.write(slot, Slot.world, worlds[index]?.address ?? 0);
    for (let row = first; row < end; row++) {
      heap.write(slot, Slot.seed, rows.seed[row] as number);
      heap.write(slot, Slot.episode, rows.episode[row] as number);
      rows.map[row] = firstMap + kernel.placeInPool(slot);
    }
  }

  #reserve(rows: number): Columns {
    if (rows <= this.#lived.length) return this.#columns;
    const { heap } = this.#arena;
    this.#lived = heap.array(Uint32Array, 2 * rows);
    this.#columns = mapColumns((name) => heap.array(COLUMNS[name] as ArrayType<Rows["seed"]>, 2 * rows));
    heap.write(this.#run, Run.lived, this.#lived.byteOffset);
    for (const name of COLUMN_NAMES) heap.write(this.#run, Run[name], this.#columns[name].byteOffset);
    return this.#columns;
  }
}

export class Player {
  readonly #players: { play: ReturnType<Stage["prepare"]>; drawMaps(rows: Rows, first: number, end: number): void }[] =
    [];

  /** `onBadWorld` hears of a condition whose world the kernel refuses, by its index. */
  constructor(
    { conditions, models }: { conditions: readonly Subject[]; models: Models },
    onBadWorld = (_: number, error: unknown): never => {
      throw error;
    },
  ) {
    const builds = conditions.map(({ world }) => buildFor([world], false));
    for (const build of new Set(builds)) {
      const members = [...conditions.entries()].filter(([index]) => builds[index] === build);
      const blame = (member: number, error: unknown) => onBadWorld(members[member]?.[0] ?? 0, error);
      const stage = new Stage(
        loadKernel(build),
        members.map(([, condition]) => condition),
        models,
        blame,
      );
      for (const [member, [index, condition]] of members.entries())
        this.#players[index] = {
          play: stage.prepare(member, condition),
          drawMaps: stage.drawMaps.bind(stage, member, condition),
        };
    }
  }

  /** Plays the same episodes under every condition, or under those chosen. */
  play(episodes: Episodes, chosen = [...this.#players.keys()]): Rows {
    const { length } = episodes.seed;
    const rows = newRows(length * chosen.length);
    for (const [at, condition] of chosen.entries()) {
      this.#players[condition]?.play(episodes, rows, at * length);
      this.#players[condition]?.drawMaps(rows, at * length, (at + 1) * length);
    }
    return rows;
  }

  /** For rows that were read and not played. */
  drawMaps(rows: Rows): void {
    const length = rows.seed.length / this.#players.length;
    for (const [at, { drawMaps }] of this.#players.entries()) drawMaps(rows, at * length, (at + 1) * length);
  }
}
