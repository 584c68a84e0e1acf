// Writes a Parquet file one row group at a time, for tables too large to hold.

import { ByteWriter, type KeyValue, ParquetWriter, type SchemaElement } from "hyparquet-writer";
import { writeColumn } from "hyparquet-writer/src/column.js";
import { writePageHeader } from "hyparquet-writer/src/datapage.js";
import { snappyCompress } from "hyparquet-writer/src/snappy.js";
import { snappyCompressor } from "hysnappy";
import { isAddressSpaceLimited } from "../system/address-space.js";
import { schemaOf, type TableColumn, TYPES } from "./parquet.js";

type ColumnChunk = ReturnType<typeof writeColumn>["chunk"];

type Compress = (bytes: Uint8Array) => Uint8Array;

/**
 * The one in WebAssembly is much quicker, but its memory reserves more than `ulimit -v` usually allows. Its bytes can
 * depend on what it compressed before, so each file gets a new one.
 */
const newCompressor = (): Compress => (isAddressSpaceLimited ? snappyCompress : snappyCompressor());

/**
 * A typed array's bytes are already Parquet's plain encoding, so they make a page as they are.
 * `ParquetWriter.write` would check and copy them one value at a time, which is several times slower.
 */
function writeTypedColumn(
  writer: ByteWriter,
  column: TableColumn,
  values: ArrayBufferView,
  compress: Compress,
): ColumnChunk {
  const [start, rows] = [writer.offset, column.data.length];
  const page = compress(new Uint8Array(values.buffer, values.byteOffset, values.byteLength));
  writePageHeader(writer, {
    type: "DATA_PAGE",
    uncompressed_page_size: values.byteLength,
    compressed_page_size: page.length,
    data_page_header: {
      num_values: rows,
      encoding: "PLAIN",
      definition_level_encoding: "RLE",
      repetition_level_encoding: "RLE",
    },
  });
  const headerBytes = writer.offset - start;
  writer.appendBytes(page);
  return {
    file_offset: BigInt(start),
    meta_data: {
      type: TYPES[column.type].type,
      encodings: ["PLAIN"],
      path_in_schema: [column.name],
      codec: "SNAPPY",
      num_values: BigInt(rows),
      total_uncompressed_size: BigInt(headerBytes + values.byteLength),
      total_compressed_size: BigInt(headerBytes + page.length),
      data_page_offset: BigInt(start),
    },
  };
}

function writeListColumn(writer: ByteWriter, column: TableColumn, compress: Compress): ColumnChunk {
  const schemaPath = schemaOf([column]);
  const values = column.data as unknown[];
  const definitionLevels = new Array<number>(column.optional ? values.length : 0).fill(1);
  if (column.optional)
    for (let row = values.indexOf(null); row >= 0; row = values.indexOf(null, row + 1)) definitionLevels[row] = 0;
  return writeColumn({
    writer,
    column: {
      columnName: column.name,
      element: schemaPath[1] as SchemaElement,
      schemaPath,
      codec: "SNAPPY",
      compressors: { SNAPPY: compress },
      encoding: column.type === "single" ? "PLAIN" : undefined,
      stats: false,
      pageSize: 0,
      columnIndex: false,
      offsetIndex: false,
    },
    pageData: { values, definitionLevels, repetitionLevels: [], maxDefinitionLevel: column.optional ? 1 : 0 },
  }).chunk;
}

/** The file, piece by piece. Each piece is overwritten by the next. A typed array must be of its column's type. */
export function* encodeRowGroups(
  columns: readonly TableColumn[],
  groups: Iterable<readonly TableColumn[]>,
  kvMetadata: KeyValue[],
): Generator<Uint8Array> {
  const [writer, compress] = [new ByteWriter(2 ** 20), newCompressor()];
  const parquet = new ParquetWriter({ writer, schema: schemaOf(columns), kvMetadata });
  const drain = () => {
    const bytes = writer.getBytes();
    writer.index = 0;
    return bytes;
  };
  for (const group of groups) {
    const [start, rows] = [writer.offset, BigInt(group[0]?.data.length ?? 0)];
    const chunks = group.map((column) =>
      Array.isArray(column.data)
        ? writeListColumn(writer, column, compress)
        : writeTypedColumn(writer, column, column.data, compress),
    );
    parquet.num_rows += rows;
    parquet.row_groups.push({
      columns: chunks,
      num_rows: rows,
      total_byte_size: chunks.reduce((bytes, chunk) => bytes + (chunk.meta_data?.total_uncompressed_size ?? 0n), 0n),
      total_compressed_size: BigInt(writer.offset - start),
    });
    yield drain();
  }
  parquet.finish();
  yield drain();
}
