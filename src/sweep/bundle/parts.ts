// A chunk as the files of a bundle: its rows, and beside them any actions and occupancy.

import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { parquetReadObjects } from "hyparquet";
import { parquetWriteBuffer } from "hyparquet-writer";
import { newOccupancy, sizeOf } from "../../rollout/occupancy.js";
import type { EpisodeRunner } from "../../rollout/runner.js";
import { damagedFile } from "../../store/files.js";
import { schemaOf, type TableColumn } from "../../store/parquet.js";
import { type Chunk, runsCode } from "../chunk.js";
import type { Plan } from "../plan/plan.js";
import { episodesIn } from "../spans.js";
import { hasPools } from "../units.js";
import { decodeActions, encodeActions } from "./actions.js";
import { type Part, partName, type Table } from "./bundle.js";
import { auditParquet, decodeParquet, encodeParquet } from "./table.js";

/** A row for each cell that was visited. */
function encodeOccupancy({ conditions }: Plan, occupancy: readonly Float64Array[]): Uint8Array {
  const cells = conditions.flatMap(({ name, world }, index) => {
    const [counts, { width }] = [occupancy[index] as Float64Array, sizeOf(world)];
    return Array.from({ length: counts.length / 2 }, (_, cell) => ({
      condition: name,
      x: cell % width,
      y: Math.floor(cell / width),
      day: BigInt(counts[2 * cell] as number),
      night: BigInt(counts[2 * cell + 1] as number),
    })).filter(({ day, night }) => day + night > 0);
  });
  const types = { condition: "text", x: "whole", y: "whole", day: "long", night: "long" } as const;
  const table = Object.entries(types).map(
    ([name, type]): TableColumn => ({ name, type, data: cells.map((cell) => cell[name as keyof typeof types]) }),
  );
  return new Uint8Array(
    parquetWriteBuffer({
      schema: schemaOf(table),
      columnData: table.map(({ name, data }) => ({ name, data })),
      statistics: false,
    }),
  );
}

async function decodeOccupancy(
  bytes: Uint8Array,
  { conditions }: Plan,
  { rows }: Pick<Chunk, "rows">,
): Promise<Float64Array[]> {
  const byName = new Map(
    conditions.map(({ name, world }) => [name, { counts: newOccupancy(world), ...sizeOf(world) }]),
  );
  let ticks = (rows.ticks as Int32Array).reduce((sum, own) => sum + own, 0);
  for (const { condition, x, y, day, night } of await parquetReadObjects({ file: new Uint8Array(bytes).buffer })) {
    const own = byName.get(condition);
    own?.counts.set([Number(day), Number(night)], 2 * (y * own.width + x));
    ticks -= own ? Number(day + night) : Number.NaN;
  }
  if (ticks !== 0) throw new Error("its ticks do not add up to those of the episodes");
  return [...byName.values()].map(({ counts }) => counts);
}

/** The rows come last, since a later run takes them as the sign that a chunk is there. */
export function* encodeChunk(plan: Plan, { rows, recordings, occupancy }: Chunk): Generator<[Table, Uint8Array]> {
  if (recordings.some(Boolean)) yield ["actions", encodeActions(recordings)];
  if (plan.occupancy) yield ["occupancy", encodeOccupancy(plan, occupancy)];
  yield ["episodes", encodeParquet(rows, plan)];
}

async function readTable<T>(
  { folder, span }: Part,
  table: Table,
  decode: (bytes: Uint8Array) => T | Promise<T>,
): Promise<T> {
  const path = join(folder, partName(span, table));
  try {
    return await decode(await readFile(path));
  } catch (error) {
    throw damagedFile(path, error);
  }
}

export const readActions = (plan: Plan, part: Part) =>
  readTable(part, "actions", (bytes) => decodeActions(bytes, episodesIn(plan, part.span)));

/** `audit` also checks the columns that follow from the others. `runner` is asked for only if there are maps to draw. */
export function readRows(plan: Plan, part: Part, runner: () => EpisodeRunner, audit?: { hasMaps: boolean }) {
  const { seed, episode } = episodesIn(plan, part.span);
  return readTable(part, "episodes", async (bytes) => {
    const rows = await decodeParquet(bytes, seed.length * plan.conditions.length, plan);
    const isInPlace = (value: number, row: number) =>
      value === seed[row % seed.length] && rows.episode[row] === episode[row % seed.length];
    if (!rows.seed.every(isInPlace)) throw new Error("it holds other episodes than its name says");
    if (hasPools(plan)) runner().drawMaps(rows);
    if (audit) await auditParquet(bytes, rows, plan, audit.hasMaps);
    return rows;
  });
}

export async function readChunk(...parameters: Parameters<typeof readRows>): Promise<Chunk> {
  const [plan, part] = parameters;
  const rows = await readRows(...parameters);
  return {
    rows,
    recordings: runsCode(plan).includes(true) ? await readActions(plan, part) : [],
    occupancy: plan.occupancy
      ? await readTable(part, "occupancy", (bytes) => decodeOccupancy(bytes, plan, { rows }))
      : [],
  };
}
