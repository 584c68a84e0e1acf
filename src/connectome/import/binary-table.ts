// The rows of a Parquet or Feather file.

import { open } from "node:fs/promises";
import type { ColumnData } from "hyparquet";
import type { Cursor, RowReader, Start } from "./layout.js";

/** Of Parquet, decoded at once. A row group can be the whole table, and each value becomes an object. */
const SLICE_ROWS = 2 ** 17;
const EXACT_FLOAT32 = 2 ** 24;
const EXACT_FLOAT16 = 2 ** 11;

/** A narrow float that may have been rounded is written with an exponent, which no id may have. */
const markInexact = (values: ArrayLike<unknown>, exactBelow: number) =>
  Array.from(values, (value) => (typeof value === "number" && value >= exactBelow ? value.toExponential() : value));

/** `values` has some rows of each of the reading's columns. */
function takeRows(
  { columns, take }: RowReader,
  count: number,
  values: readonly ArrayLike<unknown>[],
  cursor: Cursor,
): void {
  const row: unknown[] = [];
  for (let at = 0; at < count; at++) {
    for (let index = 0; index < columns.length; index++) row[columns[index] as number] = values[index]?.[at];
    cursor.row++;
    take(row);
  }
}

/** Drops a column's earlier pages. */
function pageWith(pages: ColumnData[], row: number): ColumnData {
  while (pages[0] && pages[0].rowEnd <= row) pages.shift();
  if (!pages[0] || pages[0].rowStart > row) throw new RangeError(`no page holds row ${row}`);
  return pages[0];
}

export async function readParquet(path: string, start: Start, cursor: Cursor): Promise<void> {
  const [parquet, { compressors }] = await Promise.all([import("hyparquet"), import("hyparquet-compressors")]);
  const file = await parquet.asyncBufferFromFile(path);
  const metadata = await parquet.parquetMetadataAsync(file);
  const fields = parquet.parquetSchema(metadata).children.map(({ element }) => element);
  const names = fields.map(({ name }) => name);
  const reading = await start(names);
  const exactBelow = reading.columns.map((position) => {
    const field = fields[position];
    return field?.type === "FLOAT" ? EXACT_FLOAT32 : field?.logical_type?.type === "FLOAT16" ? EXACT_FLOAT16 : 0;
  });
  const columns = reading.columns.map((position) => names[position] as string);
  // Each slice of a row group asks for that group's whole columns again.
  const held = new Map<string, ReturnType<typeof file.slice>>();
  const slice = (start: number, end?: number) => {
    const bytes = held.get(`${start} ${end}`) ?? file.slice(start, end);
    held.set(`${start} ${end}`, bytes);
    return bytes;
  };
  const options = { file: { ...file, slice }, metadata, compressors, columns, useOffsetIndex: false };
  let groupStart = 0;
  for (const group of metadata.row_groups) {
    const groupEnd = groupStart + Number(group.num_rows);
    held.clear();
    for (let rowStart = groupStart; rowStart < groupEnd; rowStart += SLICE_ROWS) {
      const rowEnd = Math.min(groupEnd, rowStart + SLICE_ROWS);
      const pages = new Map(columns.map((name): [string, ColumnData[]] => [name, []]));
      await parquet.parquetRead({
        ...options,
        rowStart,
        rowEnd,
        onChunk: (page) => pages.get(page.columnName)?.push(page),
      });
      // The columns' pages end at different rows, and joining them would cost more than decoding them.
      for (let row = rowStart; row < rowEnd;) {
        const current = columns.map((name) => pageWith(pages.get(name) ?? [], row));
        const end = Math.min(rowEnd, ...current.map((page) => page.rowEnd));
        const cells = current.map(({ columnData, rowStart: first }, at) => {
          const own = columnData.slice(row - first, end - first);
          return exactBelow[at] ? markInexact(own, exactBelow[at]) : own;
        });
        takeRows(reading, end - row, cells, cursor);
        row = end;
      }
    }
    groupStart = groupEnd;
  }
}

export async function readFeather(path: string, start: Start, cursor: Cursor): Promise<void> {
  const [arrow, lz4, zstd] = await Promise.all([import("../../vendor/arrow.js"), import("lz4js"), import("fzstd")]);
  // The copies start on a boundary that suits any type.
  arrow.compressionRegistry.set(arrow.CompressionType.LZ4_FRAME, {
    decode: (bytes) => lz4.default.decompress(bytes).slice(),
  });
  arrow.compressionRegistry.set(arrow.CompressionType.ZSTD, { decode: (bytes) => zstd.decompress(bytes).slice() });
  const file = await open(path);
  try {
    const batches = await (await arrow.RecordBatchReader.from(file)).open();
    const names = batches.schema.fields.map(({ name }) => name);
    const reading = await start(names);
    // Arrow's own iterator stops early at some damage, and at other damage never stops.
    for (let at = 0; at < batches.numRecordBatches; at++) {
      const batch = batches.isFile() ? await batches.readRecordBatch(at) : null;
      // A damaged count of rows could be billions, though each takes a bit at least.
      if (!batch?.data.children.some(({ values }) => 8 * (values?.byteLength ?? 0) >= batch.numRows))
        throw new RangeError("a batch is damaged");
      const columnAt = (position: number) => {
        const column = batch.getChildAt(position);
        if (!column) return [];
        const { type } = column;
        if (arrow.DataType.isFloat(type) && type.precision !== arrow.Precision.DOUBLE)
          return markInexact([...column], type.precision === arrow.Precision.HALF ? EXACT_FLOAT16 : EXACT_FLOAT32);
        // Arrow gives a decimal's digits without its point.
        if (arrow.DataType.isDecimal(type) && type.scale !== 0)
          return Array.from(column, (digits) => (digits === null ? null : Number(`${digits}e${-type.scale}`)));
        if (arrow.DataType.isDecimal(type)) return Array.from(column, (digits) => digits?.toString());
        const isPlain = arrow.DataType.isInt(type) || arrow.DataType.isFloat(type);
        return isPlain && column.nullCount === 0 ? column.toArray() : [...column];
      };
      takeRows(reading, batch.numRows, reading.columns.map(columnAt), cursor);
    }
  } finally {
    await file.close();
  }
}
