// What the table reader and its callers agree on.

import { quote } from "../../errors.js";
import { plainName } from "../../spiking/graph.js";

/** How a kind of table is recognised. Headers are in small letters, with _ for spaces. */
export interface Layout {
  /** Such as "a column of ids". */
  expects: string;
  isHeader(header: readonly string[]): boolean;
  /** The header of a text whose first row is this one, if that is data. */
  impliedBy?(row: readonly string[]): string[] | undefined;
}

export interface RowReader {
  /** The positions in a row that are looked at. */
  columns: number[];
  /** Takes the row whole, or throws a RowError. */
  take(row: unknown[]): void;
  /** Checks what only the whole table shows. */
  end?(): void;
}

/** The row under way, from 1. In a text, its first line. */
export interface Cursor {
  row: number;
}

/** Is given the columns' names as the file has them. */
export type Start = (names: string[]) => Promise<RowReader>;

export function lacksHeader({ expects }: Layout, got: string): never {
  throw new Error(`expected ${expects}, got ${quote(got)}`);
}

/** The position of the first of some names that a header has, or −1. */
export function columnOf(header: readonly string[], names: readonly string[]): number {
  const plain = header.map(plainName);
  return names.map((name) => plain.indexOf(plainName(name))).find((at) => at >= 0) ?? -1;
}
