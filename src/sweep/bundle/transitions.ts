// Every step of some episodes, as Parquet, for offline RL and imitation.
//
// An episode of T steps has T + 1 rows. Each holds an observation and what followed it; the last
// holds the final observation alone.

import { asyncBufferFromFile, parquetMetadataAsync } from "hyparquet";
import { ByteWriter, ParquetWriter } from "hyparquet-writer";
import { extensionsIn, withExtensions } from "../../config/extensions.js";
import type { World } from "../../config/world.js";
import { Arena } from "../../engine/arena.js";
import { buildFor } from "../../engine/kernel.js";
import { loadKernel } from "../../engine/node/load.js";
import { AgentInstaller } from "../../policy/agent.js";
import { Soloist } from "../../policy/soloist.js";
import { registry, signalsWith } from "../../registry/index.js";
import { damagedFile } from "../../store/files.js";
import { requireSameColumns, schemaOf, type TableColumn } from "../../store/parquet.js";
import type { Plan } from "../plan/plan.js";
import type { Rows } from "../rows.js";

/** Rows held at once, however long an episode is. */
const GROUP_ROWS = 16_384;

class Group {
  count = 0;
  readonly condition = new Array<string>(GROUP_ROWS);
  readonly seed = new Array<number>(GROUP_ROWS);
  readonly episode = new Array<number>(GROUP_ROWS);
  readonly step = new Int32Array(GROUP_ROWS);
  readonly action = new Array<number | null>(GROUP_ROWS);
  readonly reward = new Array<number | null>(GROUP_ROWS);
  readonly terminated = new Array<boolean | null>(GROUP_ROWS);
  readonly truncated = new Array<boolean | null>(GROUP_ROWS);
  /** Row by row. */
  readonly signals: Float32Array;

  constructor(readonly names: readonly string[]) {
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
    ];
  }
}

export class Recorder {
  readonly #arena: Arena;
  readonly #soloists: Soloist[];
  readonly #group: Group;

  constructor(private readonly plan: Plan) {
    // Every row has every column, so an extension that one condition has is on for all.
    const extensions = extensionsIn(plan.conditions.map(({ world }) => world));
    const worlds = plan.conditions.map(({ world }) => withExtensions(world, extensions));
    const names = signalsWith(extensions);
    this.#group = new Group(names);
    this.#arena = new Arena(loadKernel(buildFor(worlds, false)), {
      envs: 1,
      worlds,
      autoreset: "disabled",
      observe: names,
      rewardComponents: false,
    });
    const agents = new AgentInstaller(this.#arena, plan.models);
    this.#soloists = plan.conditions.map(
      (condition, index) => new Soloist(this.#arena, index, { ...condition, world: worlds[index] as World }, agents),
    );
  }

  /** A Parquet file, piece by piece. Each piece is overwritten by the next. */
  *encode(episodes: Pick<Rows, "seed" | "episode">): Generator<Uint8Array> {
    const writer = new ByteWriter(2 ** 23);
    const kvMetadata = [{ key: "salticid.fingerprint", value: registry.fingerprint }];
    const parquet = new ParquetWriter({ writer, schema: schemaOf(this.#group.take()), statistics: false, kvMetadata });
    const drain = () => {
      const bytes = writer.getBytes();
      writer.index = 0;
      return bytes;
    };
    for (const columns of this.groupsOf(episodes)) {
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

  *groupsOf({ seed: seeds, episode: episodes }: Pick<Rows, "seed" | "episode">): Generator<TableColumn[]> {
    const { arrays } = this.#arena;
    const group = this.#group;
    for (const [index, { name }] of this.plan.conditions.entries()) {
      const soloist = this.#soloists[index] as Soloist;
      for (const [at, seed] of seeds.entries()) {
        const episode = episodes[at] as number;
        soloist.start(seed, episode, at > 0 && seeds[at - 1] === seed);
        for (let step = 0, isLast = false; !isLast; step++) {
          const row = group.count++;
          isLast = soloist.finished;
          group.condition[row] = name;
          group.seed[row] = seed;
          group.episode[row] = episode;
          group.step[row] = step;
          group.signals.set(arrays.observations, row * group.names.length);
          if (!isLast) soloist.step();
          group.action[row] = isLast ? null : (arrays.actions[0] as number);
          group.reward[row] = isLast ? null : (arrays.rewards[0] as number);
          group.terminated[row] = isLast ? null : arrays.terminated[0] === 1;
          group.truncated[row] = isLast ? null : arrays.truncated[0] === 1;
          if (group.count === GROUP_ROWS) yield group.take();
        }
      }
    }
    if (group.count > 0) yield group.take();
  }
}

/** Throws unless the file has that many rows, and starts with these. */
export async function auditTransitions(path: string, rows: number, groups: Iterable<TableColumn[]>): Promise<void> {
  try {
    const file = await asyncBufferFromFile(path);
    const metadata = await parquetMetadataAsync(file);
    if (Number(metadata.num_rows) !== rows) throw new Error(`it has ${metadata.num_rows} rows, expected ${rows}`);
    let first = 0;
    for (const group of groups) {
      await requireSameColumns(file, group, first, metadata);
      first += group[0]?.data.length ?? 0;
    }
  } catch (error) {
    throw damagedFile(path, error);
  }
}
