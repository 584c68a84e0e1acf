// Writes CSV.

import Papa from "papaparse";

/** Text that a spreadsheet would run as a formula gets a leading apostrophe. Papa's own way would quote it besides. */
const asText = (cell: unknown) => (typeof cell === "string" && /^[=+\-@\t\r]/.test(cell) ? `'${cell}` : cell);

export const toCsv = (rows: readonly (readonly unknown[])[]): string =>
  rows.length === 0
    ? ""
    : `${Papa.unparse(
        rows.map((row) => row.map(asText)),
        { newline: "\n" },
      )}\n`;

/** Under a header of the last record's keys. */
export function recordsToCsv(records: readonly object[]): string {
  const keys = Object.keys(records.at(-1) ?? {});
  return toCsv(keys.length === 0 ? [] : [keys, ...records.map((own) => keys.map((key) => Reflect.get(own, key)))]);
}
