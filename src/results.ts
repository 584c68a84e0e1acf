// Every kind of output folder, registered in this one place for `verify`, `report` and `merge`.

import { existsSync, statSync } from "node:fs";
import { join } from "node:path";
import * as z from "zod";
import { LIMITS } from "./config/limits.js";
import { parse, section, whole } from "./config/parsing.js";
import type { ExperimentResult } from "./connectome/experiment/result.js";
import { ConfigError, SalticidError } from "./errors.js";
import { folderSchema, RUN_OPTIONS } from "./jobs/options.js";
import type { Html } from "./report/html.js";
import { reserveFile, writeWhole } from "./store/files.js";
import { collectFindings, type Verification, type VerifyOptions } from "./store/verification.js";
import type { MergeOptions } from "./sweep/merge.js";
import type { Summary } from "./sweep/summary.js";

interface Reader {
  verify(folder: string, options: VerifyOptions): Promise<Verification>;
  page(folder: string): Promise<{ title: string; body: Html }>;
}

/** By the file that marks such a folder. */
const READERS: Record<string, Reader> = {
  "plan.json": {
    verify: async (...parameters) => (await import("./sweep/verify.js")).verifyBundle(...parameters),
    page: async (folder) => (await import("./benchmark/report.js")).bundlePage(folder),
  },
  "study.json": {
    verify: async (...parameters) => (await import("./ablate/verify.js")).verifyStudy(...parameters),
    page: async (folder) => (await import("./ablate/report.js")).studyPage(folder),
  },
  "certificate.json": {
    verify: async (...parameters) => (await import("./benchmark/verify.js")).verifyCertificate(...parameters),
    page: async (folder) => (await import("./benchmark/report.js")).certificatePage(folder),
  },
  "experiment.json": {
    verify: async (...parameters) =>
      (await import("./connectome/experiment/verify.js")).verifyExperiment(...parameters),
    page: async (folder) => (await import("./connectome/experiment/report.js")).experimentPage(folder),
  },
  "assay.json": {
    verify: async (...parameters) => (await import("./assay/run.js")).verifyAssay(...parameters),
    page: async (folder) => (await import("./assay/report.js")).assayPage(folder),
  },
  "checkpoint.bin": {
    verify: async (folder) => (await import("./train/verify.js")).verifyTraining(folder),
    page: async (folder) => (await import("./train/report.js")).trainingPage(folder),
  },
};

function readerOf(folder: string): Reader {
  if (!existsSync(folder) || !statSync(folder).isDirectory())
    throw new SalticidError("BAD_FILE", `${folder}: no such folder`);
  const [, reader] = Object.entries(READERS).find(([marker]) => existsSync(join(folder, marker))) ?? [];
  if (reader) return reader;
  throw new SalticidError(
    "BAD_FILE",
    `${folder} holds no results, or its first file is missing; expected one of ${Object.keys(READERS).join(", ")} in it`,
  );
}

const verifySchema = section({
  ...RUN_OPTIONS,
  sample: z.union([whole(1, LIMITS.episodes), z.literal("all")]).optional(),
});

export async function verify(folder: string, options: VerifyOptions = {}): Promise<Verification> {
  parse(verifySchema, options);
  return collectFindings(async () => readerOf(folder).verify(folder, options));
}

/** Joins the shards of a sweep, or of a screen. Only a screen's result has `screen`. */
export async function merge<Result extends Summary | ExperimentResult = Summary>(
  folders: readonly string[],
  options: MergeOptions,
): Promise<Result> {
  const [first] = Array.isArray(folders) ? folders : [];
  if (typeof first !== "string" || !existsSync(join(first, "experiment.json")))
    return (await (await import("./sweep/merge.js")).merge(folders, options)) as Result;
  const { csv, onProgress, ...rest } = options;
  if (csv) throw new ConfigError(["csv"], "would change nothing, as a screen always has screen.csv");
  const relay = ({ trials, totalTrials }: { trials: number; totalTrials: number }) =>
    onProgress?.({ episodes: trials, totalEpisodes: totalTrials, playedEpisodes: 0, playedSteps: 0 });
  return (await (
    await import("./connectome/screen/merge.js")
  ).mergeScreens(folders, { ...rest, onProgress: relay })) as Result;
}

const MARK = "<!-- salticid report -->";

/** Writes the page, by default to report.html in the folder, and gives its path. */
export async function report(folder: string, options: { out?: string | undefined } = {}): Promise<string> {
  const { out = join(folder, "report.html") } = parse(section({ out: folderSchema.optional() }), options);
  const reader = readerOf(folder);
  const path = reserveFile(out, "report", (bytes) => bytes.includes(MARK));
  const [{ title, body }, { Html, html, page }] = await Promise.all([reader.page(folder), import("./report/html.js")]);
  await writeWhole(path, page(title, html`${new Html(MARK)}${body}`));
  return out;
}
