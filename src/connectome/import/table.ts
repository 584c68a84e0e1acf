// The one reader of tables: delimited text, Parquet or Feather. A row is taken whole, or refused by its place.

import { createReadStream } from "node:fs";
import { spelling } from "../../config/parsing.js";
import { messageOf, quote, SalticidError } from "../../errors.js";
import { plainName } from "../../spiking/graph.js";
import { readFeather, readParquet } from "./binary-table.js";
import { RowError } from "./cells.js";
import { type Cursor, type Layout, lacksHeader, type RowReader, type Start } from "./layout.js";
import { readText } from "./text-table.js";

const SAMPLE_ROWS = 200;

/** Thrown by a reading that has seen all that it needs. */
class Enough extends Error {}

function checkDistinct(header: readonly string[], { columns }: RowReader): void {
  const plain = header.map(plainName);
  const twice = columns.find((at) => plain[at] && plain.indexOf(plain[at]) !== plain.lastIndexOf(plain[at]));
  if (twice !== undefined) throw new Error(`expected each column once, got ${quote(header[twice])} twice`);
}

/** `begin` is given the header in small letters, with _ for spaces. */
export async function readTable(
  path: string,
  layout: Layout,
  begin: (header: string[], cursor: Readonly<Cursor>) => RowReader | Promise<RowReader>,
): Promise<void> {
  const cursor = { row: 0 };
  let place = `${path}, row `;
  let reading: RowReader | undefined;
  const start: Start = async (names) => {
    const header = names.map(spelling);
    if (!layout.isHeader(header)) lacksHeader(layout, names.join());
    reading = await begin(header, cursor);
    checkDistinct(header, reading);
    return reading;
  };
  try {
    const signature = (await createReadStream(path, { end: 5, encoding: "latin1" }).toArray()).join("");
    if (signature.startsWith("PAR1")) await readParquet(path, start, cursor);
    else if (signature === "ARROW1") await readFeather(path, start, cursor);
    else if (signature.startsWith("PK\x03\x04"))
      throw new Error("it is a spreadsheet or a zip archive; expected CSV, Parquet or Feather");
    else {
      place = `${path}:`;
      await readText({ path, gzipped: signature.startsWith("\x1f\x8b") }, layout, start, cursor);
    }
    reading?.end?.();
  } catch (cause) {
    if (cause instanceof Enough) return;
    if (cause instanceof SalticidError) throw cause;
    // The readers of binary formats trip over what is missing, and their words for that help nobody.
    const hasTripped = cause instanceof TypeError || cause instanceof RangeError;
    const where = cause instanceof RowError ? place + (cause.row ?? cursor.row) : path;
    throw new SalticidError("BAD_FILE", `${where}: ${hasTripped ? "it is damaged or cut short" : messageOf(cause)}`, {
      cause,
    });
  }
}

/** The first cells of some columns, column by column. */
export async function firstRows(
  path: string,
  layout: Layout,
  choose: (header: string[]) => number[],
): Promise<unknown[][]> {
  const rows: unknown[][] = [];
  let columns: number[] = [];
  await readTable(path, layout, (header) => {
    columns = choose(header);
    return {
      columns,
      take(row) {
        if (rows.push([...row]) === SAMPLE_ROWS) throw new Enough();
      },
    };
  });
  return columns.map((at) => rows.map((row) => row[at]));
}
