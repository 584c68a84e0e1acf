// The kinds of value that a slot's named fields have: what each allows, and how it lies in a column.

import type { SingleWorld } from "../config/world.js";

export const COLUMN_TYPES = {
  u8: Uint8Array,
  i16: Int16Array,
  i32: Int32Array,
  u32: Uint32Array,
  f32: Float32Array,
  f64: Float64Array,
};
export type ColumnType = keyof typeof COLUMN_TYPES;
export type Column = InstanceType<(typeof COLUMN_TYPES)[ColumnType]>;

/** [x, y], with y growing downward. */
export type Point = [x: number, y: number];

export interface Kind<T> {
  type: ColumnType;
  /** Numbers per value. */
  width: number;
  /** For a choice: what its numbers stand for. A file carries its own list. */
  names?: readonly string[];
  expected: string;
  allows(value: T, world: SingleWorld): boolean;
  pack(value: T, column: Column, at: number): void;
  unpack(column: Column, at: number, names?: readonly string[]): T;
}

export function number(type: ColumnType, min: number, max: number): Kind<number> {
  return {
    type,
    width: 1,
    expected: `a number from ${min} to ${max}`,
    allows: (value) => value >= min && value <= max,
    pack: (value, column, at) => {
      column[at] = value;
    },
    unpack: (column, at) => column[at] as number,
  };
}

export function choice<const T>(values: readonly T[]): Kind<T> {
  const names = values.map(String);
  return {
    type: "u8",
    width: 1,
    names,
    expected: `one of ${names.join(", ")}`,
    allows: (value) => values.includes(value),
    pack: (value, column, at) => {
      column[at] = values.indexOf(value);
    },
    unpack: (column, at, saved = names) => values[names.indexOf(saved[column[at] as number] ?? "")] as T,
  };
}

export function numbers<T extends number[]>(type: ColumnType, width: number, min: number, max: number): Kind<T> {
  return {
    type,
    width,
    expected: `${width} numbers from ${min} to ${max}`,
    allows: (values) => values.every((value) => value >= min && value <= max),
    pack: (values, column, at) => {
      for (let index = 0; index < width; index++) column[at + index] = values[index] as number;
    },
    unpack: (column, at) => {
      const values: number[] = [];
      for (let index = 0; index < width; index++) values.push(column[at + index] as number);
      return values as T;
    },
  };
}

/** A cell whose terrain is one of `symbols`. */
export function cell(symbols: string): Kind<Point> {
  return {
    ...numbers<Point>("i16", 2, 0, 0),
    expected: `a cell of the map with terrain ${[...symbols].join(" ")}`,
    allows: ([x, y], { map }) => symbols.includes(map.terrain[y]?.[x] ?? "?"),
  };
}

/** Stores null as −1. */
export function orNull<T>(kind: Kind<T>): Kind<T | null> {
  return {
    ...kind,
    allows: (value, world) => value === null || kind.allows(value, world),
    pack: (value, column, at) => (value === null ? column.fill(-1, at, at + kind.width) : kind.pack(value, column, at)),
    unpack: (column, at) => (column[at] === -1 ? null : kind.unpack(column, at)),
  };
}
