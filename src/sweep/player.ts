// Plays episodes under a plan's conditions, on one thread.

import type { World } from "../config/world.js";
import { Arena } from "../engine/arena.js";
import { Run } from "../engine/generated/layout.js";
import type { ArrayType } from "../engine/heap.js";
import { type Build, buildFor } from "../engine/kernel.js";
import { type Agent, AgentInstaller, lanesFor, type Models } from "../policy/agent.js";
import { COLUMN_NAMES, COLUMNS, mapColumns, newRows, type Rows } from "./rows.js";

type Condition = Agent & { world: World };

const STEPS_PER_CALL = 2048;
/** Episodes handed to the kernel at once. */
const CAPACITY = 4096;

/** An arena, for all the conditions that need one build of the kernel. */
class Stage {
  readonly #arena: Arena;
  readonly #agents: AgentInstaller;
  readonly #run: number;
  readonly #columns: Rows;

  constructor(
    module: WebAssembly.Module,
    conditions: readonly Condition[],
    models: Models,
    onBadWorld: (index: number, error: unknown) => never,
  ) {
    const worlds = conditions.map(({ world }) => world);
    const envs = Math.max(...conditions.map(lanesFor));
    this.#arena = new Arena(
      module,
      { envs, worlds, autoreset: "disabled", observe: null, rewardComponents: false },
      onBadWorld,
    );
    const { heap, batch } = this.#arena;
    this.#agents = new AgentInstaller(this.#arena, models);
    this.#columns = mapColumns((name) => heap.array(COLUMNS[name] as ArrayType<Rows["seed"]>, CAPACITY));
    this.#run = heap.create(Run, { batch, rowOfLane: heap.allocate(4 * envs) });
    for (const name of COLUMN_NAMES) heap.write(this.#run, Run[name], this.#columns[name].byteOffset);
  }

  /** Gives a function that plays the episodes named in some rows, and fills in their results. */
  prepare(index: number, condition: Condition): (rows: Rows, first: number, end: number) => void {
    const { heap, kernel } = this.#arena;
    const world = this.#arena.worlds[index]?.address ?? 0;
    const policy = this.#agents.install(condition).address;
    const lanes = lanesFor(condition);
    return (rows, first, end) => {
      for (let row = first; row < end; row += CAPACITY) {
        const count = Math.min(CAPACITY, end - row);
        this.#columns.seed.set(rows.seed.subarray(row, row + count));
        this.#columns.episode.set(rows.episode.subarray(row, row + count));
        heap.fill(this.#run, Run, { world, policy, lanes, nextRow: 0, endRow: count });
        kernel.startRun(this.#run);
        while (kernel.continueRun(this.#run, Math.ceil(STEPS_PER_CALL / lanes)) > 0);
        for (const name of COLUMN_NAMES) rows[name].set(this.#columns[name].subarray(0, count), row);
      }
    };
  }
}

export class Player {
  readonly #players: ReturnType<Stage["prepare"]>[] = [];

  /** `onBadWorld` hears of a condition whose world the kernel refuses, by its index. */
  constructor(
    { conditions, models }: { conditions: readonly Condition[]; models: Models },
    load: (build: Build) => WebAssembly.Module,
    onBadWorld = (_: number, error: unknown): never => {
      throw error;
    },
  ) {
    const builds = conditions.map(({ world }) => buildFor([world], false));
    for (const build of new Set(builds)) {
      const members = [...conditions.entries()].filter(([index]) => builds[index] === build);
      const blame = (member: number, error: unknown) => onBadWorld(members[member]?.[0] ?? 0, error);
      const stage = new Stage(
        load(build),
        members.map(([, condition]) => condition),
        models,
        blame,
      );
      for (const [member, [index, condition]] of members.entries())
        this.#players[index] = stage.prepare(member, condition);
    }
  }

  /** Plays the same episodes under every condition. */
  play({ seed, episode }: Pick<Rows, "seed" | "episode">): Rows {
    const rows = newRows(seed.length * this.#players.length);
    this.#players.forEach((play, condition) => {
      const first = condition * seed.length;
      rows.seed.set(seed, first);
      rows.episode.set(episode, first);
      play(rows, first, first + seed.length);
    });
    return rows;
  }
}
