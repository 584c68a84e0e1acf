// A chunk on a queue's worker. No path comes from the queue, and none of this machine's goes back.

import * as z from "zod";
import { parse } from "../config/parsing.js";
import { SalticidError } from "../errors.js";
import type { RemoteWork } from "../jobs/jobs.js";
import { decodeCode, isCode } from "../policies/code.js";
import { decodePlanFile } from "./bundle/plan-file.js";
import chunkRunner from "./task.js";

const chunkSchema = z.object({
  span: z.object({ first: z.int(), end: z.int() }),
  csv: z.enum(["with header", "without header"]).optional(),
  rows: z.boolean().optional(),
  transitions: z.boolean().optional(),
});

/** The setting is the text of a bundle's plan.json. */
export default async function remoteRunner({ setting, files, hasCode }: RemoteWork) {
  const spec = decodePlanFile(String(setting), "the queue's plan", (hash) => files[hash] as Uint8Array);
  const coded = Object.entries(spec.plan.models).filter(([, bytes]) => isCode(bytes));
  // A worker has checked `hasCode` against its own --allow-code, so nothing is evaluated without it.
  if (coded.some(([, bytes]) => !hasCode || decodeCode(bytes).language !== "javascript"))
    throw new SalticidError(
      "BAD_ARGUMENT",
      "the job holds code that a worker may not run; expected a JavaScript module, in a job that declares it",
    );
  const modules = coded.map(([hash]) => [hash, process.cwd()]);
  const perform = await chunkRunner({ spec, modules: Object.fromEntries(modules) });
  return (task: unknown) => perform(parse(chunkSchema, task));
}
