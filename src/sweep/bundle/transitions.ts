// Every step of some episodes, as Parquet, for offline RL and imitation.
//
// An episode of T steps has T + 1 rows. Each holds an observation and what followed it; the last
// holds the final observation alone.

import { asyncBufferFromFile, parquetMetadataAsync } from "hyparquet";
import { extensionsIn, retinaSizeIn, withExtensions } from "../../config/extensions.js";
import { Cell, Slot } from "../../engine/generated/layout.js";
import { policyOf } from "../../policies/agent.js";
import { registry, signalsWith } from "../../registry/index.js";
import type { Lane } from "../../rollout/policy.js";
import type { Rollout } from "../../rollout/rollout.js";
import type { Episodes } from "../../rollout/rows.js";
import type { EpisodeRunner } from "../../rollout/runner.js";
import { damagedFile } from "../../store/files.js";
import { requireSameColumns, type TableColumn } from "../../store/parquet.js";
import { encodeRowGroups } from "../../store/parquet-stream.js";
import type { Chunk } from "../chunk.js";
import { activityNamesIn, type Plan, runnerOf } from "../plan/plan.js";
import type { SweepSpec } from "./plan-file.js";

/** Rows held at once, however long an episode is. */
const GROUP_ROWS = 16_384;
/** Between one signal's column and the next. Were it a power of two, a row's values would evict each other from the cache. */
const COLUMN_STRIDE = GROUP_ROWS + 16;

class Group {
  count = 0;
  readonly condition = new Array<string>(GROUP_ROWS);
  readonly seed = new Uint32Array(GROUP_ROWS);
  readonly episode = new Uint32Array(GROUP_ROWS);
  readonly step = new Int32Array(GROUP_ROWS);
  readonly x = new Int32Array(GROUP_ROWS);
  readonly y = new Int32Array(GROUP_ROWS);
  readonly action = new Array<number | null>(GROUP_ROWS);
  readonly reward = new Array<number | null>(GROUP_ROWS);
  readonly terminated = new Array<boolean | null>(GROUP_ROWS);
  readonly truncated = new Array<boolean | null>(GROUP_ROWS);
  /** Column by column. */
  readonly signals: Float32Array;
  /** Likewise. NaN where no decision followed, or the policy has no such unit. */
  readonly activity: Float32Array;

  constructor(
    readonly names: string[],
    readonly activityNames: string[],
  ) {
    this.signals = new Float32Array(COLUMN_STRIDE * names.length);
    this.activity = new Float32Array(COLUMN_STRIDE * activityNames.length);
  }

  /** Adds rows from a rollout of one lane. Gives true if the group is full, and false if the rollout has ended. */
  fill(rollout: Rollout, condition: string, readActivity: (column: number) => number): boolean {
    const { observations, actions, rewards, terminated, truncated } = rollout.arena.arrays;
    // Each step leaves room for a final observation.
    while (this.count < GROUP_ROWS - 1) {
      const lane = rollout.lanes[0];
      if (!lane) return false;
      const row = lane.row < 0 ? -1 : this.#add(lane, condition, observations);
      rollout.step();
      if (row < 0) continue;
      this.action[row] = actions[0] as number;
      this.reward[row] = rewards[0] as number;
      this.terminated[row] = terminated[0] === 1;
      this.truncated[row] = truncated[0] === 1;
      this.#addActivity(row, readActivity);
      if (!lane.ended) continue;
      const last = this.#add(lane, condition, observations);
      this.action[last] = this.reward[last] = this.terminated[last] = this.truncated[last] = null;
      this.#addActivity(last, () => Number.NaN);
    }
    return true;
  }

  #addActivity(row: number, read: (column: number) => number): void {
    for (let column = 0; column < this.activityNames.length; column++)
      this.activity[column * COLUMN_STRIDE + row] = read(column);
  }

  #add({ seed, episode, steps, slot: { heap, address } }: Lane, condition: string, observation: Float32Array): number {
    const row = this.count++;
    const cell = heap.read(address, Slot.cell);
    this.x[row] = heap.read(cell, Cell.x);
    this.y[row] = heap.read(cell, Cell.y);
    this.condition[row] = condition;
    this.seed[row] = seed;
    this.episode[row] = episode;
    this.step[row] = steps;
    const { signals } = this;
    const [width, stride] = [this.names.length, COLUMN_STRIDE];
    for (let column = 0, at = row; column < width; column++, at += stride) signals[at] = observation[column] as number;
    return row;
  }

  /** Empties the group. The signals are lent, until a row is added. */
  take(): TableColumn[] {
    const { count } = this;
    this.count = 0;
    const floats = (names: string[], values: Float32Array) =>
      names.map(
        (name, column): TableColumn => ({
          name,
          type: "single",
          data: values.subarray(column * COLUMN_STRIDE, column * COLUMN_STRIDE + count),
        }),
      );
    const own = (
      name: Exclude<keyof Group, "count" | "fill" | "take" | "signals" | "names" | "activity" | "activityNames">,
      type: TableColumn["type"],
      optional = false,
    ): TableColumn => ({
      name,
      type,
      optional,
      data: this[name].slice(0, count),
    });
    return [
      own("condition", "text"),
      own("seed", "unsigned"),
      own("episode", "unsigned"),
      own("step", "whole"),
      ...floats(this.names, this.signals),
      own("action", "whole", true),
      own("reward", "single", true),
      own("terminated", "flag", true),
      own("truncated", "flag", true),
      own("x", "whole"),
      own("y", "whole"),
      ...floats(this.activityNames, this.activity),
    ];
  }
}

export class Recorder {
  readonly #runner: EpisodeRunner;
  readonly #group: Group;
  readonly #plan: Plan;

  constructor({ plan, activity }: Pick<SweepSpec, "plan" | "activity">) {
    this.#plan = plan;
    // Every row has every column, so an extension that one condition has is on for all.
    const worlds = plan.conditions.map(({ world }) => world);
    const [extensions, retinaSize] = [extensionsIn(worlds), retinaSizeIn(worlds)];
    const conditions = plan.conditions.map((own) => ({
      ...own,
      world: withExtensions(own.world, extensions, retinaSize),
    }));
    this.#group = new Group(signalsWith(extensions, retinaSize), activity ? activityNamesIn(plan) : []);
    this.#runner = runnerOf({ ...plan, conditions }, { observe: this.#group.names });
  }

  /** A Parquet file, piece by piece. Each piece is overwritten by the next. */
  encode(episodes: Episodes, recordings: Chunk["recordings"]): Generator<Uint8Array> {
    const metadata = [{ key: "salticid.fingerprint", value: registry.fingerprint }];
    return encodeRowGroups(this.#group.take(), this.groupsOf(episodes, recordings), metadata);
  }

  /** Each group is overwritten by the next. */
  *groupsOf(episodes: Episodes, recordings: Chunk["recordings"]): Generator<TableColumn[]> {
    const group = this.#group;
    const { conditions, models } = this.#plan;
    for (const [index, condition] of conditions.entries()) {
      const [{ activityNames = [] }, controller] = [policyOf(condition, models), this.#runner.controllerOf(index)];
      const positions = group.activityNames.map((name) => activityNames.indexOf(name));
      const read = (column: number) =>
        (positions[column] === -1 ? undefined : controller.readActivity?.(0, positions[column] as number)) ??
        Number.NaN;
      const rollout = this.#runner.start(index, episodes, { recording: recordings[index], mostLanes: 1 });
      while (group.fill(rollout, condition.name, read)) yield group.take();
    }
    if (group.count > 0) yield group.take();
  }
}

/** Throws unless the file has that many rows, and starts with these. Format 1 had no positions. */
export async function auditTransitions(
  path: string,
  rows: number,
  groups: Iterable<TableColumn[]>,
  hasPositions: boolean,
): Promise<void> {
  try {
    const file = await asyncBufferFromFile(path);
    const metadata = await parquetMetadataAsync(file);
    if (Number(metadata.num_rows) !== rows) throw new Error(`it has ${metadata.num_rows} rows, expected ${rows}`);
    let first = 0;
    for (const group of groups) {
      await requireSameColumns(file, hasPositions ? group : group.slice(0, -2), first, metadata);
      first += group[0]?.data.length ?? 0;
    }
  } catch (error) {
    throw damagedFile(path, error);
  }
}
