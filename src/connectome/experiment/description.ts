// experiment.json, which says what a folder holds, and summary.json.

import { join } from "node:path";
import * as z from "zod";
import { parse } from "../../config/parsing.js";
import { ConfigError } from "../../errors.js";
import { hashOf } from "../../registry/hash.js";
import { digestOf, type Graph } from "../../spiking/graph.js";
import { damagedFile, readAs } from "../../store/files.js";
import { readVersioned } from "../../store/stored-json.js";
import type { Shard } from "../../sweep/spans.js";
import { type Experiment, resolveExperiment } from "./experiment.js";
import { EXPERIMENT, GRAPH_FILE, SUMMARY_FILE } from "./layout.js";
import type { ExperimentResult } from "./result.js";
import { parseExperiment } from "./schema.js";

const descriptionSchema = z.object({
  version: z.int(),
  /** Of the config as it was when the work began. Checkpoints and the summary carry it. */
  hash: z.string(),
  graph_digest: z.string(),
  /** Labels choose neurons, and the graph's digest leaves them out. Format 1 has none. */
  labels_digest: z.string().optional(),
  /** Of the file that `learning.load` named. */
  learned_digest: z.string().optional(),
  /** Formats 1 and 2 matched edges from any cell, and a folder that they began goes on so. */
  edges_from_any_cell: z.boolean().optional(),
  shard: z.object({ index: z.int(), count: z.int() }).optional(),
  config: z.unknown(),
});

export const labelsDigestOf = ({ labels }: Graph) =>
  hashOf(Object.entries(labels).map(([name, { values, codes }]) => [name, values, digestOf([codes])]));

export const learnedDigestOf = ({ learnedFile }: Experiment) => learnedFile && digestOf([learnedFile]);

/** Its `config` is itself an experiment, on the folder's own copy of the graph. */
export function describe(experiment: Experiment, shard?: Shard): string {
  const { hash, graph, settings, fromSnapshot, edgesFromAnyCell } = experiment;
  const { format, version } = EXPERIMENT;
  const config = { ...settings, ...(fromSnapshot && { snapshot: GRAPH_FILE }) };
  const digests = {
    graph_digest: graph.digest,
    labels_digest: labelsDigestOf(graph),
    learned_digest: learnedDigestOf(experiment),
  };
  return `${JSON.stringify({ format, version, hash, ...digests, edges_from_any_cell: edgesFromAnyCell || undefined, shard, config })}\n`;
}

/** Its `config` has today's defaults, and so can be compared with one that was just read. */
export const readDescription = (folder: string) =>
  readVersioned(join(folder, EXPERIMENT.marker), EXPERIMENT, (json) => {
    const { config, ...rest } = parse(descriptionSchema, json);
    const given = parseExperiment(config);
    const hasControls = given.runs.some(({ matched_control }) => matched_control);
    return {
      ...rest,
      edges_from_any_cell: rest.edges_from_any_cell ?? (rest.version < 3 && hasControls),
      config: given,
    };
  });

export type Description = ReturnType<typeof readDescription>;

export function resolveStored(folder: string, { config, hash, edges_from_any_cell }: Description): Experiment {
  try {
    return { ...resolveExperiment(config, folder, { edgesFromAnyCell: edges_from_any_cell }), hash };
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
