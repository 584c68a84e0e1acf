// What commands print.

import { printable } from "./terminal.js";

export const printJson = (value: unknown) => console.log(JSON.stringify(value, null, 2));

/** Aligned columns; those after the first `textColumns` are set to the right. */
export function formatTable(rows: readonly (readonly string[])[], textColumns = 1): string {
  // Escaped before they are measured, so that the columns still line up.
  const cells = rows.map((row) => row.map(printable));
  const widths = (cells[0] ?? []).map((_, column) =>
    cells.reduce((most, row) => Math.max(most, row[column]?.length ?? 0), 0),
  );
  const pad = (cell: string, column: number) => cell[column < textColumns ? "padEnd" : "padStart"](widths[column] ?? 0);
  return cells.map((row) => row.map(pad).join("  ").trimEnd()).join("\n");
}

export const formatRate = (stepsPerSecond: number) => `${(stepsPerSecond / 1e6).toFixed(2)} M steps/s`;

export function formatSeconds(seconds: number): string {
  if (seconds < 100) return `${seconds.toFixed(seconds < 1 ? 2 : 1)} s`;
  return seconds < 6000 ? `${(seconds / 60).toFixed(1)} min` : `${(seconds / 3600).toFixed(1)} h`;
}
