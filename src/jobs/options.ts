// The options that every long piece of work takes.

import * as z from "zod";
import { expecting, text } from "../config/parsing.js";
import { threadsSchema } from "../engine/options.js";

export interface QueueOptions {
  /** The address of a Redis server, whose workers then do the work. */
  queue?: string | undefined;
  /** Hears what is worth knowing but no error, such as that there are no workers yet. */
  onNotice?: ((notice: string) => void) | undefined;
  signal?: AbortSignal | undefined;
}

export const RUN_OPTIONS = {
  threads: threadsSchema,
  signal: z.instanceof(AbortSignal, expecting("an AbortSignal")).optional(),
  onProgress: z.custom((value) => typeof value === "function", expecting("a function")).optional(),
};

export const QUEUE_OPTIONS = { queue: text().optional(), onNotice: RUN_OPTIONS.onProgress };

export const folderSchema = text().min(1, expecting("the name of a folder"));
