// The columns of the Parquet files that results are kept in.

import { type AsyncBuffer, type FileMetaData, parquetRead } from "hyparquet";
import { quote } from "../errors.js";

export const TYPES = {
  text: { type: "BYTE_ARRAY", converted_type: "UTF8" },
  unsigned: { type: "INT32", converted_type: "UINT_32" },
  whole: { type: "INT32" },
  long: { type: "INT64" },
  unsigned_long: { type: "INT64", converted_type: "UINT_64" },
  real: { type: "DOUBLE" },
  single: { type: "FLOAT" },
  flag: { type: "BOOLEAN" },
} as const;

export interface TableColumn {
  name: string;
  type: keyof typeof TYPES;
  data: Uint32Array | Int32Array | Float32Array | Float64Array | unknown[];
  optional?: boolean;
}

export const schemaOf = (table: readonly TableColumn[]) => [
  { name: "root", num_children: table.length },
  ...table.map(
    ({ name, type, optional }) =>
      ({ name, ...TYPES[type], repetition_type: optional ? "OPTIONAL" : "REQUIRED" }) as const,
  ),
];

/** Throws unless a file has these values, from row `first` on. */
export async function requireSameColumns(
  file: ArrayBuffer | AsyncBuffer,
  table: readonly TableColumn[],
  first = 0,
  metadata?: FileMetaData,
): Promise<void> {
  const wanted = new Map(table.map(({ name, data }) => [name, data]));
  const end = first + (table[0]?.data.length ?? 0);
  let [compared, difference] = [0, ""];
  await parquetRead({
    file,
    metadata,
    columns: [...wanted.keys()],
    rowStart: first,
    rowEnd: end,
    onChunk({ columnName, columnData, rowStart, rowEnd }) {
      const values = wanted.get(columnName) ?? [];
      for (let row = Math.max(first, rowStart); row < Math.min(end, rowEnd); row++, compared++) {
        const [there, here] = [columnData[row - rowStart] ?? null, values[row - first]];
        if (there !== here && !Object.is(there, here))
          difference ||= `row ${row} has ${columnName} ${quote(there)}, expected ${quote(here)}`;
      }
    },
  });
  if (difference || compared !== table.length * (end - first)) throw new Error(difference || "some values are missing");
}
