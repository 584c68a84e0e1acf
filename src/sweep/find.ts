// Finds a bundle's episodes by their results.

import { LIMITS } from "../config/limits.js";
import { parse, section, text, whole } from "../config/parsing.js";
import { beneath, ConfigError, didYouMean, quote } from "../errors.js";
import { compile, NUMBER, oneOf, TRUTH, type Value } from "../rollout/expression.js";
import { CAUSES_OF_DEATH, newRows } from "../rollout/rows.js";
import type { EpisodeRunner } from "../rollout/runner.js";
import type { TableColumn } from "../store/parquet.js";
import { Bundle, bundleIn } from "./bundle/bundle.js";
import { readRows } from "./bundle/parts.js";
import { tableOf } from "./bundle/table.js";
import { runnerOf } from "./plan/plan.js";
import { findCondition } from "./replay.js";

export interface FindOptions {
  /** An expression over the bundle's columns, such as "bites > 2 and survived". */
  where: string;
  /** Looks only under the condition of this name. */
  condition?: string | undefined;
  /** How many to list; 20 by default. */
  limit?: number | undefined;
}

export interface Found {
  matches: number;
  /** The rows of the first few. */
  episodes: ({ condition: string; seed: number; episode: number } & Record<string, Value | null>)[];
}

const optionsSchema = section({
  where: text(),
  condition: text().optional(),
  limit: whole(1, LIMITS.listed).default(20),
});

export async function findEpisodes(folder: string, options: FindOptions): Promise<Found> {
  const { where, condition, limit } = parse(optionsSchema, options);
  const { spec, parts } = await Bundle.open(bundleIn(folder));
  const { plan } = spec;
  if (condition !== undefined) findCondition(plan, condition);
  // With one row for each condition, a column of text holds all that it ever can.
  const columns = tableOf(newRows(plan.conditions.length, plan.measures), plan);
  const lookUp = (name: string) => {
    const at = columns.findIndex((column) => column.name === name);
    const column = columns[at];
    if (!column)
      throw new ConfigError(
        [],
        `expected a column, got ${quote(name)}; ${didYouMean(
          name,
          columns.map((own) => own.name),
        )}`,
      );
    const names = name === "cause_of_death" ? CAUSES_OF_DEATH : [...new Set(column.data as string[])];
    return {
      type: column.type === "flag" ? TRUTH : column.type === "text" ? oneOf(names) : NUMBER,
      evaluate: (table: TableColumn[], row: number) => (table[at]?.data[row] ?? Number.NaN) as Value,
    };
  };
  const { evaluate } = beneath(["where"], () => compile(where, lookUp, TRUTH));
  const found: Found = { matches: 0, episodes: [] };
  let runner: EpisodeRunner | undefined;
  for (const part of parts) {
    const rows = await readRows(plan, part, () => (runner ??= runnerOf(plan)));
    const table = tableOf(rows, plan);
    for (let row = 0; row < rows.seed.length; row++) {
      if (evaluate(table, row) !== true || (condition !== undefined && table[0]?.data[row] !== condition)) continue;
      if (found.matches++ < limit)
        found.episodes.push(
          Object.fromEntries(table.map(({ name, data }) => [name, data[row]])) as Found["episodes"][number],
        );
    }
  }
  return found;
}
