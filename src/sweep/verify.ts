// Checks a bundle against its hashes, its own rows, and the simulator.

import { join } from "node:path";
import * as z from "zod";
import { bundleIn } from "../ablate/results.js";
import { LIMITS } from "../config/limits.js";
import { parse, section, whole } from "../config/parsing.js";
import { SalticidError } from "../errors.js";
import { differenceBetween } from "../store/difference.js";
import { Bundle, findChangedFiles, MANIFEST_FILE, partName, readManifest, SUMMARY_FILE } from "./bundle/bundle.js";
import { holdsSpikes } from "./bundle/kinds.js";
import type { Span } from "./chunks.js";
import { makePass, type RunOptions } from "./pass.js";
import { RUN_OPTIONS } from "./sweep.js";

export interface VerifyOptions extends RunOptions {
  /** At least how many episodes to play again, spread over every part and condition; 2,000 by default. */
  sample?: number | "all" | undefined;
}

export interface Verification {
  ok: boolean;
  /** Each names a file. */
  problems: string[];
  files: number;
  episodes: number;
  rerun_episodes: number;
  digest: string | null;
}

const optionsSchema = section({
  ...RUN_OPTIONS,
  sample: z.union([whole(1, LIMITS.episodes), z.literal("all")]).default(2000),
});

/** Intervals pass through functions whose last digits can differ between versions of Node. */
const nearlyEqual = (a: unknown, b: unknown) =>
  typeof a === "number" && typeof b === "number" && Math.abs(a - b) <= 1e-9 * Math.max(1, Math.abs(a));

export async function verify(given: string, options: VerifyOptions = {}): Promise<Verification> {
  const folder = bundleIn(given);
  const { sample } = parse(optionsSchema, options);
  if (holdsSpikes(folder))
    return (await import("../connectome/node/verify.js")).verifyExperiment(folder, {
      ...options,
      onProgress: undefined,
    });
  const result: Verification = { ok: false, problems: [], files: 0, episodes: 0, rerun_episodes: 0, digest: null };
  try {
    const manifest = readManifest(folder);
    result.files = Object.keys(manifest.files).length + 1;
    result.problems = [...(await findChangedFiles(folder, manifest)).values()];
    if (result.problems.length > 0) return result;

    const bundle = await Bundle.open(folder, []);
    const share = sample === "all" ? 1 : sample / manifest.episodes;
    const sourceOf = (span: Span) => ({
      sources: [{ path: join(folder, partName(span)), span }],
      recheck: Math.max(1, Math.ceil(share * (span.end - span.first))),
    });
    const { summary, rechecked } = await makePass(bundle.charter, { ...options, sourceOf });
    Object.assign(result, { episodes: summary.episodes, rerun_episodes: rechecked, digest: summary.digest });

    if (summary.digest !== manifest.digest)
      result.problems.push(`${join(folder, MANIFEST_FILE)} has another digest than the rows`);
    const difference = differenceBetween(bundle.readSummary(), summary, nearlyEqual);
    if (difference) result.problems.push(`${join(folder, SUMMARY_FILE)} does not follow from the rows: ${difference}`);
  } catch (error) {
    if (!(error instanceof SalticidError) || error.code !== "BAD_FILE") throw error;
    result.problems.push(error.message);
  }
  return { ...result, ok: result.problems.length === 0 };
}
