// experiment.json, which says what a folder holds, and summary.json.

import { join } from "node:path";
import * as z from "zod";
import { parse } from "../../config/parsing.js";
import { ConfigError } from "../../errors.js";
import { hashOf } from "../../registry/hash.js";
import { digestOf, type Graph } from "../../spiking/graph.js";
import { damagedFile, readAs } from "../../store/files.js";
import { readVersioned } from "../../store/stored-json.js";
import { type Experiment, parseExperiment, resolveExperiment } from "./experiment.js";
import { EXPERIMENT, GRAPH_FILE, SUMMARY_FILE } from "./layout.js";
import type { ExperimentResult } from "./summary.js";

const descriptionSchema = z.object({
  version: z.int(),
  /** Of the config as it was when the work began. Checkpoints and the summary carry it. */
  hash: z.string(),
  graph_digest: z.string(),
  /** Labels choose neurons, and the graph's digest leaves them out. Format 1 has none. */
  labels_digest: z.string().optional(),
  config: z.unknown(),
});

export const labelsDigestOf = ({ labels }: Graph) =>
  hashOf(Object.entries(labels).map(([name, { values, codes }]) => [name, values, digestOf([codes])]));

/** Its `config` is itself an experiment, on the folder's own copy of the graph. */
export function describe({ hash, graph, settings, fromSnapshot }: Experiment): string {
  const { format, version } = EXPERIMENT;
  const config = { ...settings, ...(fromSnapshot && { snapshot: GRAPH_FILE }) };
  return `${JSON.stringify({ format, version, hash, graph_digest: graph.digest, labels_digest: labelsDigestOf(graph), config })}\n`;
}

/** Its `config` has today's defaults, and so can be compared with one that was just read. */
export const readDescription = (folder: string) =>
  readVersioned(join(folder, EXPERIMENT.marker), EXPERIMENT, (json) => {
    const { config, ...rest } = parse(descriptionSchema, json);
    return { ...rest, config: parseExperiment(config) };
  });

export type Description = ReturnType<typeof readDescription>;

export function resolveStored(folder: string, { config, hash }: Description): Experiment {
  try {
    return { ...resolveExperiment(config, folder), hash };
  } catch (error) {
    throw error instanceof ConfigError ? damagedFile(join(folder, EXPERIMENT.marker), error) : error;
  }
}

const summarySchema = z.object({
  trials: z.int().min(1),
  provenance: z.object({ config_hash: z.string() }),
  runs: z
    .array(z.object({ digests: z.array(z.string()), phases: z.array(z.object({})), lesioned: z.object({}) }))
    .min(1),
});

export function decodeSummary(bytes: Buffer): ExperimentResult {
  const summary = JSON.parse(bytes.toString());
  parse(summarySchema, summary);
  return summary;
}

export const readSummary = (folder: string) => readAs(join(folder, SUMMARY_FILE), decodeSummary);
