// The rows of delimited text, gzipped or not.

import { createReadStream } from "node:fs";
import { pipeline, Readable } from "node:stream";
import { createGunzip } from "node:zlib";
import Papa from "papaparse";
import { decoderFor, NOT_UTF8 } from "../../config/node/text-file.js";
import { spelling } from "../../config/parsing.js";
import { quote } from "../../errors.js";
import { isMissing, RowError } from "./cells.js";
import { type Cursor, type Layout, lacksHeader, type Start } from "./layout.js";

const DELIMITERS = [",", "\t", ";", "|", " "];
/** A title and blank rows may stand above the header. */
const HEADER_LINES = 50;
const CHUNK_BYTES = 2 ** 16;
const LONGEST_ROW = 2 ** 22;

export interface TextFile {
  path: string;
  gzipped: boolean;
}

const lineBreaksIn = (text: string) => (text.includes("\n") ? text.split("\n").length - 1 : 0);

async function* decoded({ path, gzipped }: TextFile, fatal: boolean): AsyncGenerator<string> {
  const file = createReadStream(path, { highWaterMark: CHUNK_BYTES });
  let endedInReturn = false;
  let decoder: ReturnType<typeof decoderFor> | undefined;
  for await (const bytes of gzipped ? pipeline(file, createGunzip({ chunkSize: CHUNK_BYTES }), () => {}) : file) {
    decoder ??= decoderFor(bytes, fatal);
    const text: string = decoder.decode(bytes, { stream: true });
    // Files that were pasted together may mix their line ends, and a chunk may end between the two halves of one.
    yield text.slice(endedInReturn && text[0] === "\n" ? 1 : 0).replace(/\r\n?/g, "\n");
    endedInReturn = text.endsWith("\r");
  }
  // The file may end in the middle of a character.
  decoder?.decode();
}

async function* textOf(file: TextFile): AsyncGenerator<string> {
  try {
    yield* decoded(file, true);
  } catch (error) {
    if (!(error instanceof TypeError)) throw error;
    let line = 1;
    for await (const text of decoded(file, false)) {
      line += lineBreaksIn(text.split("\ufffd", 1)[0] ?? "");
      if (text.includes("\ufffd")) break;
    }
    throw new RowError(NOT_UTF8, line);
  }
}

const cellsOf = (row: string[], delimiter: string) => (delimiter === " " ? row.filter(Boolean) : row);
const split = (line: string, delimiter: string) =>
  cellsOf(Papa.parse<string[]>(line, { delimiter }).data[0] ?? [], delimiter);

const isFilled = (cell: string) => cell.trim() !== "";

/** Without the blank cells at the end. */
const filledWidth = (row: readonly string[]) => row.findLastIndex(isFilled) + 1;

/** A comment's # stands alone, unlike that of a spreadsheet's #N/A. */
const isComment = (first = "") => first[0] === "#" && /^#+(\s|$)/.test(first);

/** By a delimiter of spaces or tabs, a comment's first cell is a bare #. By any other, that is a row's. */
const holdsData = (row: readonly string[], delimiter: string) =>
  row.some(isFilled) && !(isComment(row[0]) && !(row[0] === "#" && row.length > 1 && delimiter.trim()));

interface Header {
  names: string[];
  delimiter: string;
  /** The lines above it, and those above the data. They are the same if the header is only implied. */
  above: number;
  skipped: number;
  /** Whether most of the lines beneath have its columns. */
  fits: boolean;
}

function headersIn(lines: readonly string[], delimiter: string, layout: Layout): Header[] {
  const rows = lines.map((line) => split(line, delimiter));
  return rows.slice(0, HEADER_LINES).flatMap((row, above) => {
    // NumPy writes its header as a comment.
    const isCommented = row[0]?.startsWith("#") === true;
    const cells = isCommented ? split(lines[above]?.replace(/^#+\s*/, "") ?? "", delimiter) : row;
    const implied = layout.impliedBy?.(row.slice(0, filledWidth(row)));
    const names = implied ?? cells;
    if (!layout.isHeader(names.map(spelling))) return [];
    const skipped = implied ? above : above + 1;
    const width = filledWidth(names);
    const beneath = rows.slice(skipped).filter((own) => holdsData(own, delimiter));
    const fitting = beneath.filter((own) => own.length >= width && filledWidth(own) <= width);
    const fits = fitting.length > 0 && 2 * fitting.length >= beneath.length;
    return isCommented && !fits ? [] : [{ names, delimiter, above, skipped, fits }];
  });
}

/** Refuses a line above the header that may be a row, or the heading of columns that we would have to guess. */
function checkTitles(lines: readonly string[], { names, delimiter, above, skipped }: Header, layout: Layout): void {
  const isValue = (cell: string) => /^[+-]?\d[\d.]*$/.test(cell) || isMissing(cell);
  for (const [index, line] of lines.slice(0, above).entries()) {
    const row = split(line, delimiter);
    if (!holdsData(row, delimiter)) continue;
    const cells = row.map((cell) => cell.trim()).filter(Boolean);
    const isFull = cells.length === filledWidth(names);
    const isImplied = above === skipped;
    // A row may also have slipped to another delimiter.
    const isAllValues = line.split(/[\s,;|"]+/).every(isValue);
    if (isAllValues || (isFull && cells.some(isValue) && (isImplied || delimiter !== " ")))
      throw new RowError(
        isImplied
          ? `expected ${names.length} numbers, as in the rows below, got ${quote(line)}`
          : `expected a title or nothing above the header on line ${skipped}, got the row ${quote(line)}`,
        index + 1,
      );
    if (isImplied && isFull && !line.startsWith("#")) lacksHeader(layout, line);
    if (isImplied && cells.filter(isValue).length > 1 && !line.startsWith("#"))
      throw new RowError(`expected a title or ${names.length} numbers, got ${quote(line)}`, index + 1);
  }
}

/** A title may hold a column's name too, so the header is the line that best explains those beneath it. */
function findHeader(start: string, layout: Layout): Header {
  const lines = start.split("\n", 2 * HEADER_LINES);
  const found = DELIMITERS.flatMap((delimiter) => headersIn(lines, delimiter, layout));
  const isImplied = ({ above, skipped }: Header) => above === skipped;
  // Rows of numbers imply a header only from the first of them, and only if no header stands over them.
  const isFirst = (header: Header) =>
    !found.some(({ above, delimiter }) => above < header.above && delimiter === header.delimiter);
  const [header] = found
    .filter((own) => !isImplied(own) || isFirst(own))
    .sort(
      (a, b) =>
        Number(b.fits && filledWidth(b.names) > 1) - Number(a.fits && filledWidth(a.names) > 1) ||
        filledWidth(b.names) - filledWidth(a.names) ||
        a.above - b.above,
    );
  if (!header) return lacksHeader(layout, lines.find((line) => line.trim()) ?? "");
  checkTitles(lines, header, layout);
  return header;
}

export async function readText(file: TextFile, layout: Layout, start: Start, cursor: Cursor): Promise<void> {
  let first = "";
  for await (first of textOf(file)) break;
  const { names, delimiter, skipped } = findHeader(first, layout);
  const width = filledWidth(names);
  const reading = await start(names.slice(0, width));

  // Only a quoted cell can hold a line break, and most large tables have none to look through.
  let hasQuotes = false;
  async function* rows() {
    let isFirst = true;
    for await (const text of textOf(file)) {
      const data = isFirst ? text.split("\n").slice(skipped).join("\n") : text;
      hasQuotes ||= data.includes('"');
      yield data;
      isFirst = false;
    }
  }
  // Rows may end in blank cells, but only as many as the header or the first row has. One more may be a shifted row.
  let padded = 0;
  const checkWidth = (cells: string[]) => {
    const isPadded = cells.length === padded || cells.length === names.length;
    if (cells.length < width || !isPadded || filledWidth(cells) > width)
      throw new RowError(
        `expected ${width} cells, one for each column, got ${cells.length}` +
          (cells.length > width ? `; is there a stray ${quote(delimiter)}?` : ""),
      );
  };
  let line = skipped + 1;
  let chunksWithoutRows = 0;
  const chunk = ({ data, errors }: Papa.ParseResult<string[]>) => {
    const broken = errors.find(({ row = 0 }) => row < data.length);
    for (let at = 0; at < data.length; at++) {
      const cells = cellsOf(data[at] as string[], delimiter);
      cursor.row = line++;
      if (at === broken?.row) throw new RowError(broken.message);
      if (hasQuotes) for (const cell of cells) line += lineBreaksIn(cell);
      if (!holdsData(cells, delimiter)) {
        if (line > cursor.row + 1 && isComment(cells[0])) throw new RowError("a quote in this comment is left open");
        continue;
      }
      padded ||= cells.length;
      if (cells.length !== width) checkWidth(cells);
      reading.take(cells);
    }
    chunksWithoutRows = data.length > 0 ? 0 : chunksWithoutRows + 1;
    if (chunksWithoutRows * CHUNK_BYTES > LONGEST_ROW)
      throw new RowError("this row never ends; is a quote left open?", line);
  };
  const text = Readable.from(rows());
  await new Promise<void>((complete, error) => {
    // Its fast mode splits each row with a call into V8's runtime, and is the slower.
    Papa.parse<string[]>(text, { delimiter, newline: "\n", fastMode: false, chunk, error, complete: () => complete() });
  }).finally(() => text.destroy());
}
