// One claim that stands for several: `<name>` is filled in from each of its rows.

import { LIMITS } from "../config/limits.js";
import { entriesOf, isRecord, parse, recordFrom, respell } from "../config/parsing.js";
import { beneath, ConfigError, didYouMean } from "../errors.js";
import { eachSchema } from "./schema.js";

type Row = Record<string, string | number>;

const BLANK = /<([a-z_]\w*)>/gi;
/** No claim's keys go deeper. */
const DEEPEST = 12;

function fill(value: unknown, row: Row, depth = 0): unknown {
  if (depth > DEEPEST) return value;
  if (Array.isArray(value)) return value.map((item, at) => beneath([at], () => fill(item, row, depth + 1)));
  if (isRecord(value))
    return recordFrom(
      new Map(entriesOf(value).map(([key, own]) => [key, beneath([key], () => fill(own, row, depth + 1))])),
    );
  if (typeof value !== "string") return value;
  const lookUp = (name: string) => {
    if (Object.hasOwn(row, name)) return row[name];
    throw new ConfigError([], `expected <${name}> in every row of \`each\`; ${didYouMean(name, Object.keys(row))}`);
  };
  // A number that stands alone stays a number.
  const [, whole] = /^<(\w+)>$/.exec(value) ?? [];
  return whole ? lookUp(whole) : value.replace(BLANK, (_, name) => String(lookUp(name)));
}

export function expandClaim(claim: object): unknown[] {
  const { each, ...template } = respell(claim as Record<string, unknown>, ["each"]);
  const lists = beneath(["each"], () => parse(eachSchema, each));
  const count = lists.reduce((product, { length }) => product * length, 1);
  if (count > LIMITS.claims) throw new ConfigError(["each"], `expected at most ${LIMITS.claims} claims, got ${count}`);
  if (lists.length === 0) return [template];
  const rows = lists.reduce<Row[]>(
    (crossed, own) => crossed.flatMap((row) => own.map((more) => ({ ...row, ...more }))),
    [{}],
  );
  return rows.map((row) => fill(template, row));
}
