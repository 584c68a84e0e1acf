// Reads an experiment from its file or its keys.

import { existsSync, readFileSync, statSync } from "node:fs";
import { join, resolve } from "node:path";
import { loadConfig } from "../../config/node/load.js";
import { type Change, withChanges } from "../../config/overrides.js";
import { isRecord, respell } from "../../config/parsing.js";
import { ConfigError, quote, unreadable } from "../../errors.js";
import type { Graph } from "../../spiking/graph.js";
import { type Experiment, type Given, resolveExperiment } from "./experiment.js";
import type { ExperimentConfig } from "./schema.js";

/** FlyBrain keeps a graph as a folder of two tables. */
async function readFlyBrainSnapshot(folder: string): Promise<Graph> {
  const { assembleGraph } = await import("../import/import.js");
  const metadata = join(folder, "metadata.json");
  const dataset = await Promise.try(() => JSON.parse(readFileSync(metadata, "utf8")).dataset_id).catch((cause) => {
    throw unreadable(metadata, cause);
  });
  return assembleGraph({ edges: join(folder, "edges.parquet"), neurons: [join(folder, "neurons.parquet")], dataset });
}

/** FlyBrain's `snapshot_path` stands for `snapshot`, unless there is one. It may be relative to the working folder. */
async function withFlyBrainGraph(config: unknown, folder: string): Promise<{ config: unknown; graph?: Graph }> {
  const { snapshot, snapshot_path: path } = isRecord(config) ? respell(config, ["snapshot", "snapshot_path"]) : {};
  if (snapshot !== undefined || typeof path !== "string") return { config };
  const found = [resolve(folder, path), resolve(path)].find((place) => existsSync(place));
  if (!found)
    throw new ConfigError(
      ["snapshot_path"],
      `expected a graph there, or one from --snapshot, got ${quote(path)}, which does not exist`,
    );
  const named = { ...(config as object), snapshot: found };
  return statSync(found).isDirectory()
    ? { config: named, graph: await readFlyBrainSnapshot(found) }
    : { config: named };
}

/** `source` may be the path of a YAML or JSON file, gzipped or not. */
export const loadExperiment = (source: ExperimentConfig | string, flags: readonly Change[] = [], given: Given = {}) =>
  loadConfig(source, flags, async (written, folder, changes): Promise<Experiment> => {
    const { config, graph } = await withFlyBrainGraph(withChanges(written, changes), folder);
    return resolveExperiment(config, folder, { graph, ...given });
  });
