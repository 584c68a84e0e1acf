// Plays episodes under a plan's conditions, on one thread.

import { Arena } from "../engine/arena.js";
import { Run } from "../engine/generated/layout.js";
import type { ArrayType } from "../engine/heap.js";
import { type Build, buildFor } from "../engine/kernel.js";
import { allocatePolicyStates, installAgent } from "../engine/policy.js";
import type { Condition } from "./plan/plan.js";
import { COLUMN_NAMES, COLUMNS, mapColumns, newRows, type Rows } from "./rows.js";

/** Episodes in play at once. Scripted policies are fastest with one, since its branches repeat. */
const LANES = 1;
const ROUNDS_PER_CALL = 2048;
/** Episodes handed to the kernel at once. */
const CAPACITY = 4096;

/** An arena, for all the conditions that need one build of the kernel. */
class Stage {
  readonly #arena: Arena;
  readonly #policyStates: number;
  readonly #run: number;
  readonly #columns: Rows;

  constructor(
    module: WebAssembly.Module,
    conditions: readonly Condition[],
    onBadWorld: (index: number, error: unknown) => never,
  ) {
    const worlds = conditions.map(({ world }) => world);
    this.#arena = new Arena(
      module,
      { envs: LANES, worlds, autoreset: "disabled", observe: null, rewardComponents: false },
      onBadWorld,
    );
    const { heap, batch } = this.#arena;
    this.#policyStates = allocatePolicyStates(this.#arena);
    this.#columns = mapColumns((name) => heap.array(COLUMNS[name] as ArrayType<Rows["seed"]>, CAPACITY));
    this.#run = heap.create(Run, { batch, lanes: LANES, rowOfLane: heap.allocate(4 * LANES) });
    for (const name of COLUMN_NAMES) heap.write(this.#run, Run[name], this.#columns[name].byteOffset);
  }

  /** Gives a function that plays the episodes named in some rows, and fills in their results. */
  prepare(index: number, condition: Condition): (rows: Rows, first: number, end: number) => void {
    const { heap, kernel } = this.#arena;
    const world = this.#arena.worlds[index]?.address ?? 0;
    const policy = installAgent(this.#arena, condition, this.#policyStates);
    return (rows, first, end) => {
      for (let row = first; row < end; row += CAPACITY) {
        const count = Math.min(CAPACITY, end - row);
        this.#columns.seed.set(rows.seed.subarray(row, row + count));
        this.#columns.episode.set(rows.episode.subarray(row, row + count));
        heap.fill(this.#run, Run, { world, policy, nextRow: 0, endRow: count });
        kernel.startRun(this.#run);
        while (kernel.continueRun(this.#run, ROUNDS_PER_CALL) > 0);
        for (const name of COLUMN_NAMES) rows[name].set(this.#columns[name].subarray(0, count), row);
      }
    };
  }
}

export class Player {
  readonly #players: ReturnType<Stage["prepare"]>[] = [];

  /** `onBadWorld` hears of a condition whose world the kernel refuses, by its index. */
  constructor(
    conditions: readonly Condition[],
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
