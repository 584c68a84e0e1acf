// Streams the rows of a table: delimited text, gzipped or not, Parquet, or Feather.

import { createReadStream } from "node:fs";
import { open } from "node:fs/promises";
import { pipeline, Readable } from "node:stream";
import { createGunzip } from "node:zlib";
import { getBOMEncoding, TextDecoder } from "@exodus/bytes/encoding-lite.js";
import Papa from "papaparse";
import { spelling } from "../../config/parsing.js";
import { messageOf, quote, SalticidError } from "../../errors.js";

/** A mistake in the row under way. */
export class RowError extends Error {}

export interface Reading {
  /** The positions in a row that are looked at. */
  columns: number[];
  take(row: unknown[]): void;
}

export interface Reader {
  /** Such as "a column of ids". */
  expects: string;
  /** `header` is in small letters. Gives nothing if it is not this table's. */
  begin(header: string[]): Reading | undefined;
  /** The header of a text whose first row is this one, if that is data. */
  impliedBy?(row: string[]): string[] | undefined;
}

const DELIMITERS = [",", "\t", ";", "|", " "];
/** A title and blank rows may stand above the header. */
const HEADER_LINES = 50;
const CHUNK_BYTES = 2 ** 16;
/** Of Parquet, decoded at once. A row group can be the whole table, and each value becomes an object. */
const SLICE_ROWS = 2 ** 17;
const LONGEST_ROW = 2 ** 22;

/** Says where the row under way is. */
type Cursor = { place: string; row: number };

function lacksHeader({ expects }: Reader, header: string): never {
  throw new Error(`expected ${expects}, got ${quote(header)}`);
}

async function* textOf(path: string, gzipped: boolean): AsyncGenerator<string> {
  const file = createReadStream(path, { highWaterMark: CHUNK_BYTES });
  let endedInReturn = false;
  let decoder: InstanceType<typeof TextDecoder> | undefined;
  for await (const bytes of gzipped ? pipeline(file, createGunzip({ chunkSize: CHUNK_BYTES }), () => {}) : file) {
    decoder ??= new TextDecoder(getBOMEncoding(bytes) ?? "utf-8");
    const text: string = decoder.decode(bytes, { stream: true });
    // Files that were pasted together may mix their line ends, and a chunk may end between the two halves of one.
    yield text.slice(endedInReturn && text[0] === "\n" ? 1 : 0).replace(/\r\n?/g, "\n");
    endedInReturn = text.endsWith("\r");
  }
}

async function readText(path: string, gzipped: boolean, reader: Reader, cursor: Cursor): Promise<void> {
  let start = "";
  for await (start of textOf(path, gzipped)) break;
  const lines = start.split("\n", HEADER_LINES);
  const cellsOf = (row: string[], delimiter: string) => (delimiter === " " ? row.filter(Boolean) : row);
  const attempts = lines.flatMap((line, index) =>
    DELIMITERS.map((delimiter) => ({
      index,
      delimiter,
      row: cellsOf(Papa.parse<string[]>(line, { delimiter }).data[0] ?? [], delimiter),
    })),
  );
  let found: { delimiter: string; skipped: number; reading: Reading } | undefined;
  for (const { index, delimiter, row } of attempts) {
    const implied = reader.impliedBy?.(row);
    // As many cells above the data are a header that we do not know, in an order that we cannot guess.
    const isHeading = (above: (typeof attempts)[number]) =>
      above.index < index &&
      above.delimiter === delimiter &&
      above.row.filter(Boolean).length === row.length &&
      !above.row[0]?.startsWith("#");
    if (implied && attempts.some(isHeading)) break;
    const reading = reader.begin(implied ?? row.map(spelling));
    if (!reading) continue;
    found = { delimiter, skipped: implied ? index : index + 1, reading };
    break;
  }
  const { delimiter, skipped, reading } = found ?? lacksHeader(reader, lines.find((line) => line.trim()) ?? "");
  const text = Readable.from(textOf(path, gzipped));
  cursor.place = `${path}:`;
  let chunksWithoutRows = 0;
  await new Promise<void>((complete, error) => {
    const chunk = ({ data, errors }: Papa.ParseResult<string[]>) => {
      chunksWithoutRows = data.length > 0 ? 0 : chunksWithoutRows + 1;
      const broken = errors.find(({ row = 0 }) => row < data.length);
      for (const [at, row] of data.entries()) {
        if (++cursor.row <= skipped || row[0]?.startsWith("#") || !row.some((cell) => cell.trim())) continue;
        if (at === broken?.row) throw new RowError(broken.message);
        reading.take(cellsOf(row, delimiter));
      }
      if (chunksWithoutRows * CHUNK_BYTES > LONGEST_ROW)
        throw new RowError("the next row never ends; is a quote left open?");
    };
    Papa.parse<string[]>(text, { delimiter, newline: "\n", chunk, error, complete: () => complete() });
  }).finally(() => text.destroy());
}

/** `values` has some rows of each of the reading's columns. */
function takeRows(
  { columns, take }: Reading,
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

async function readParquet(path: string, reader: Reader, cursor: Cursor): Promise<void> {
  const [parquet, { compressors }] = await Promise.all([import("hyparquet"), import("hyparquet-compressors")]);
  const file = await parquet.asyncBufferFromFile(path);
  const metadata = await parquet.parquetMetadataAsync(file);
  const names = parquet.parquetSchema(metadata).children.map(({ element }) => element.name);
  const reading = reader.begin(names.map(spelling)) ?? lacksHeader(reader, names.join());
  const columns = reading.columns.map((position) => names[position] as string);
  // Each slice of a row group asks for that group's whole columns again.
  const held = new Map<string, ReturnType<typeof file.slice>>();
  const slice = (start: number, end?: number) => {
    const bytes = held.get(`${start} ${end}`) ?? file.slice(start, end);
    held.set(`${start} ${end}`, bytes);
    return bytes;
  };
  const scan = await parquet.parquetScan({
    file: { ...file, slice },
    metadata,
    compressors,
    columns,
    useOffsetIndex: false,
  });
  for (const group of scan.ranges) {
    held.clear();
    for (let rowStart = group.rowStart; rowStart < group.rowEnd; rowStart += SLICE_ROWS) {
      const rowEnd = Math.min(group.rowEnd, rowStart + SLICE_ROWS);
      const values = await Promise.all(columns.map((column) => scan.readColumn({ column, rowStart, rowEnd })));
      takeRows(reading, rowEnd - rowStart, values, cursor);
    }
  }
}

async function readFeather(path: string, reader: Reader, cursor: Cursor): Promise<void> {
  const [arrow, lz4, zstd] = await Promise.all([import("apache-arrow"), import("lz4js"), import("fzstd")]);
  // The copies start on a boundary that suits any type.
  arrow.compressionRegistry.set(arrow.CompressionType.LZ4_FRAME, {
    decode: (bytes) => lz4.default.decompress(bytes).slice(),
  });
  arrow.compressionRegistry.set(arrow.CompressionType.ZSTD, { decode: (bytes) => zstd.decompress(bytes).slice() });
  const file = await open(path);
  try {
    const batches = await (await arrow.RecordBatchReader.from(file)).open();
    const names = batches.schema.fields.map(({ name }) => name);
    const reading = reader.begin(names.map(spelling)) ?? lacksHeader(reader, names.join());
    for await (const batch of batches) {
      const columnAt = (position: number) => {
        const column = batch.getChildAt(position);
        return column?.nullCount === 0 ? column.toArray() : [...(column ?? [])];
      };
      takeRows(reading, batch.numRows, reading.columns.map(columnAt), cursor);
    }
  } finally {
    await file.close();
  }
}

export async function readTable(path: string, reader: Reader): Promise<void> {
  const cursor = { place: `${path}, row `, row: 0 };
  try {
    const signature = (await createReadStream(path, { end: 5, encoding: "latin1" }).toArray()).join("");
    if (signature.startsWith("PAR1")) await readParquet(path, reader, cursor);
    else if (signature === "ARROW1") await readFeather(path, reader, cursor);
    else if (signature.startsWith("PK\x03\x04"))
      throw new Error("it is a spreadsheet or a zip archive; expected CSV, Parquet or Feather");
    else await readText(path, signature.startsWith("\x1f\x8b"), reader, cursor);
  } catch (cause) {
    // The readers of binary formats trip over what is missing, and their words for that help nobody.
    const hasTripped = cause instanceof TypeError || cause instanceof RangeError;
    const place = cause instanceof RowError ? cursor.place + cursor.row : path;
    throw new SalticidError("BAD_FILE", `${place}: ${hasTripped ? "it is damaged or cut short" : messageOf(cause)}`, {
      cause,
    });
  }
}

/** The position of the first of some names that a header has, or −1. */
export const columnOf = (header: readonly string[], names: readonly string[]) =>
  header.indexOf(names.find((name) => header.includes(name)) ?? "\0");

export const textIn = (cell: unknown): string => (typeof cell === "string" ? cell.trim() : String(cell ?? ""));
