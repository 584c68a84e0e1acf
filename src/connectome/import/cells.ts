// What one cell of a table means.

import { quote } from "../../errors.js";

/** A mistake in the row under way, unless it names another. */
export class RowError extends Error {
  constructor(
    message: string,
    readonly row?: number,
  ) {
    super(message);
  }
}

export function textIn(cell: unknown): string {
  if (typeof cell === "string") return cell.trim();
  if (cell instanceof Date) return cell.toJSON() ?? "";
  // Parquet's structs.
  if (cell?.constructor === Object)
    return JSON.stringify(cell, (_, value) => (typeof value === "bigint" ? String(value) : value));
  return String(cell ?? "");
}

/** How R, pandas, databases and spreadsheets write that there is no value. */
export const isMissing = (text: string) =>
  /^(|NA|[Nn]\/[Aa]|NaN|nan|NULL|null|None|<NA>|\\N|#(N\/A|NAME\?|[A-Z/0]+!))$/.test(text);

/** Empty if the value is missing. */
export function labelIn(cell: unknown): string {
  const text = textIn(cell);
  return isMissing(text) ? "" : text;
}

/** NaN for all else that JavaScript would make a number of: blanks, booleans, dates, lists and 0x10. */
function numberIn(cell: unknown): number {
  if (typeof cell === "number" || typeof cell === "bigint") return Number(cell);
  if (typeof cell !== "string") return Number.NaN;
  const value = Number(cell);
  if (value !== 0 && cell.length <= 2) return value;
  // Some spreadsheets write 9,0.
  return /^\s*[+-]?\d+(\.\d*|,0)?(e[+-]?\d+)?\s*$/i.test(cell) ? value || Number(cell.replace(",", ".")) : Number.NaN;
}

export function wholeIn(cell: unknown, what: string, least: number, most: number): number {
  if (typeof cell === "string" && cell.length > 4 && cell.trimEnd().endsWith(".000"))
    throw new RowError(`expected ${what}, got ${quote(cell)}, which could be in thousands; write it without the point`);
  const value = numberIn(cell);
  if (Number.isInteger(value) && value >= least && value <= most) return value;
  throw new RowError(`expected ${what} from ${least} to ${most}, got ${quote(textIn(cell))}`);
}

/** A copy to keep. A piece of a string would keep the whole chunk that it was read in alive. */
export const detached = (text: string) => Buffer.from(text).toString();
