// The noise matrix: trained under each level of noise, and evaluated under each.

import { meanOf } from "../stats/moments.js";
import { NOISE_LEVELS } from "./study.js";

export interface NoiseMatrix {
  /** By the level trained under, and then by that evaluated under: none, low, medium and high. */
  cells: number[][];
  mean: number;
  diagonal: number;
  off_diagonal: number;
  row_means: number[];
  column_means: number[];
}

export function matrixOf(cell: (trained: string, evaluated: string) => number): NoiseMatrix {
  const cells = NOISE_LEVELS.map((trained) => NOISE_LEVELS.map((evaluated) => cell(trained, evaluated)));
  const meanWhere = (test: (row: number, column: number) => boolean) =>
    meanOf(cells.flatMap((values, row) => values.filter((_, column) => test(row, column))));
  return {
    cells,
    mean: meanWhere(() => true),
    diagonal: meanWhere((row, column) => row === column),
    off_diagonal: meanWhere((row, column) => row !== column),
    row_means: cells.map((row) => meanOf(row)),
    column_means: cells.map((_, wanted) => meanWhere((_, column) => column === wanted)),
  };
}
