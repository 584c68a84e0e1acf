// Every step of some episodes, as Parquet, for offline RL and imitation.
//
// An episode of T steps has T + 1 rows. Each holds an observation and what followed it; the last
// holds the final observation alone.

import { asyncBufferFromFile, parquetMetadataAsync } from "hyparquet";
import { ByteWriter, ParquetWriter } from "hyparquet-writer";
import { extensionsIn, withExtensions } from "../../config/extensions.js";
import { Cell, Slot } from "../../engine/generated/layout.js";
import { registry, signalsWith } from "../../registry/index.js";
import type { Lane } from "../../rollout/policy.js";
import type { Episodes } from "../../rollout/rows.js";
import type { EpisodeRunner } from "../../rollout/runner.js";
import { damagedFile } from "../../store/files.js";
import { requireSameColumns, schemaOf, type TableColumn } from "../../store/parquet.js";
import type { Chunk } from "../chunk.js";
import { type Plan, runnerOf } from "../plan/plan.js";

/** Rows held at once, however long an episode is. */
const GROUP_ROWS = 16_384;

class Group {
  count = 0;
  readonly condition = new Array<string>(GROUP_ROWS);
  readonly seed = new Array<number>(GROUP_ROWS);
  readonly episode = new Array<number>(GROUP_ROWS);
  readonly step = new Int32Array(GROUP_ROWS);
  readonly x = new Int32Array(GROUP_ROWS);
  readonly y = new Int32Array(GROUP_ROWS);
  readonly action = new Array<number | null>(GROUP_ROWS);
  readonly reward = new Array<number | null>(GROUP_ROWS);
  readonly terminated = new Array<boolean | null>(GROUP_ROWS);
  readonly truncated = new Array<boolean | null>(GROUP_ROWS);
  /** Row by row. */
  readonly signals: Float32Array;

  constructor(readonly names: string[]) {
    this.signals = new Float32Array(GROUP_ROWS * names.length);
  }

  /** Empties the group. */
  take(): TableColumn[] {
    const { count, signals, names } = this;
    const columns = names.map(() => new Float32Array(count));
    // A few rows at a time stay in the cache while all their columns are picked out.
    for (let first = 0; first < count; first += 64) {
      columns.forEach((values, column) => {
        for (let row = first; row < first + 64 && row < count; row++)
          values[row] = signals[row * names.length + column] as number;
      });
    }
    this.count = 0;
    const own = (
      name: Exclude<keyof Group, "count" | "take" | "signals" | "names">,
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
      ...names.map((name, column): TableColumn => ({ name, type: "single", data: columns[column] as Float32Array })),
      own("action", "whole", true),
      own("reward", "single", true),
      own("terminated", "flag", true),
      own("truncated", "flag", true),
      own("x", "whole"),
      own("y", "whole"),
    ];
  }
}

export class Recorder {
  readonly #runner: EpisodeRunner;
  readonly #group: Group;

  constructor(private readonly plan: Plan) {
    // Every row has every column, so an extension that one condition has is on for all.
    const extensions = extensionsIn(plan.conditions.map(({ world }) => world));
    const conditions = plan.conditions.map((own) => ({ ...own, world: withExtensions(own.world, extensions) }));
    this.#group = new Group(signalsWith(extensions));
    this.#runner = runnerOf({ ...plan, conditions }, { observe: this.#group.names });
  }

  /** A Parquet file, piece by piece. Each piece is overwritten by the next. */
  *encode(episodes: Episodes, recordings: Chunk["recordings"]): Generator<Uint8Array> {
    const writer = new ByteWriter(2 ** 23);
    const kvMetadata = [{ key: "salticid.fingerprint", value: registry.fingerprint }];
    const parquet = new ParquetWriter({ writer, schema: schemaOf(this.#group.take()), statistics: false, kvMetadata });
    const drain = () => {
      const bytes = writer.getBytes();
      writer.index = 0;
      return bytes;
    };
    for (const columns of this.groupsOf(episodes, recordings)) {
      const columnData = columns.map(({ name, data, type }) => ({
        name,
        data,
        ...(type === "single" && { encoding: "PLAIN" as const }),
      }));
      parquet.write({ columnData, rowGroupSize: GROUP_ROWS });
      yield drain();
    }
    parquet.finish();
    yield drain();
  }

  *groupsOf(episodes: Episodes, recordings: Chunk["recordings"]): Generator<TableColumn[]> {
    const group = this.#group;
    for (const [index, { name }] of this.plan.conditions.entries()) {
      const rollout = this.#runner.start(index, episodes, { recording: recordings[index], mostLanes: 1 });
      const { arrays } = rollout.arena;
      /** Adds the lane's observation, with nothing after it so far. */
      const add = ({ seed, episode, steps, slot: { heap, address } }: Lane) => {
        const row = group.count++;
        const cell = heap.read(address, Slot.cell);
        group.x[row] = heap.read(cell, Cell.x);
        group.y[row] = heap.read(cell, Cell.y);
        [group.condition[row], group.seed[row], group.episode[row], group.step[row]] = [name, seed, episode, steps];
        group.signals.set(arrays.observations.subarray(0, group.names.length), row * group.names.length);
        group.action[row] = group.reward[row] = group.terminated[row] = group.truncated[row] = null;
        return row;
      };
      for (let [lane] = rollout.lanes; lane; [lane] = rollout.lanes) {
        const row = lane.row < 0 ? -1 : add(lane);
        rollout.step();
        if (row < 0) continue;
        group.action[row] = arrays.actions[0] as number;
        group.reward[row] = arrays.rewards[0] as number;
        group.terminated[row] = arrays.terminated[0] === 1;
        group.truncated[row] = arrays.truncated[0] === 1;
        if (group.count === GROUP_ROWS) yield group.take();
        if (lane.ended) add(lane);
        if (group.count === GROUP_ROWS) yield group.take();
      }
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
