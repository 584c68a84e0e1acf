// The columns of the Parquet files that results are kept in.

const TYPES = {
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
