// A measure as users write it.

import * as z from "zod";
import { section, text } from "../config/parsing.js";

export const SUMMARIES = ["mean", "sum", "max", "min", "first", "last", "distinct"] as const;
export type SummaryName = (typeof SUMMARIES)[number];

export const expressionSchema = z.union([text(), z.number().transform(String)]);

/** An expression, or one summary of an expression over the steps for which `among` holds. */
export const measureSchema = z.union([
  expressionSchema,
  section({
    ...Object.fromEntries(SUMMARIES.map((name) => [name, expressionSchema.optional()])),
    among: expressionSchema.optional(),
  }).refine(
    (given) => SUMMARIES.filter((name) => name in given).length === 1,
    `expected exactly one of ${SUMMARIES.join(", ")}`,
  ),
]) as z.ZodType<string | Partial<Record<SummaryName | "among", string>>>;

export type MeasureConfig = z.output<typeof measureSchema>;
