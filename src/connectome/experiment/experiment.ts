// An experiment on a connectome, resolved against its graph.

import { resolve } from "node:path";
import { LIMITS } from "../../config/limits.js";
import { beneath, ConfigError, quote } from "../../errors.js";
import { hashOf } from "../../registry/hash.js";
import { digestOf, type Graph } from "../../spiking/graph.js";
import { readLearned } from "../../spiking/node/learned.js";
import { resolveGraph } from "../../spiking/node/sources.js";
import type { SharedMemory } from "../../spiking/wiring.js";
import { resolveScreen, type Screen } from "../screen/candidates.js";
import { cellsIn } from "./grid.js";
import { LEARNED_FILE } from "./layout.js";
import { Models } from "./models.js";
import { type ExperimentRun, runsOf } from "./runs.js";
import { parseExperiment, type Settings } from "./schema.js";
import { resolveTrace, type Trace } from "./trace.js";

export interface Experiment {
  title: string;
  graph: Graph;
  /** The runs' graphs, if threads share them. */
  shared?: SharedMemory;
  runs: ExperimentRun[];
  trials: number;
  checkpointSteps: number;
  screen: Screen | undefined;
  trace: Trace | undefined;
  /** The config with every default, but without the paths of its files. */
  settings: Settings;
  fromSnapshot: boolean;
  /** What `learning.load` named. */
  learnedFile: Uint8Array | undefined;
  edgesFromAnyCell: boolean;
  /** Of the settings and of the files, wherever those lie. */
  hash: string;
}

/** What the caller already has, and how it wants the experiment read. */
export interface Given {
  /** In place of the files that the config names. */
  graph?: Graph | undefined;
  /** Null if there is none, and no file may be read. */
  learnedFile?: Uint8Array | null | undefined;
  /** For a caller who needs no `steps`. */
  usualSteps?: number | undefined;
  /** For folders that formats 1 and 2 began: a control's edges came from any cell, and it was drawn once. */
  edgesFromAnyCell?: boolean | undefined;
}

function requireDistinctNames(runs: readonly ExperimentRun[]): void {
  const names = new Set<string>();
  const twice = runs.find(({ name }) => names.size === names.add(name).size);
  if (twice) throw new ConfigError(["runs"], `expected each name once, got ${quote(twice.name)} twice`);
}

function withoutPaths({ snapshot: _, ...given }: Settings): Settings {
  if ("tau_ms" in given) return { ...given, snapshot_path: undefined };
  return given.learning?.load === undefined ? given : { ...given, learning: { ...given.learning, load: LEARNED_FILE } };
}

/** Paths are relative to `folder`. */
export function resolveExperiment(config: unknown, folder: string, held: Given = {}): Experiment {
  const given = parseExperiment(config);
  const source = held.graph ? { graph: held.graph } : resolveGraph(given, folder);
  const { graph } = source;
  const [named, dataset] = ["tau_ms" in given ? given.dataset_id : undefined, graph.provenance.dataset];
  if (named !== undefined && given.snapshot !== undefined && dataset && dataset !== named)
    throw new ConfigError(["dataset_id"], `expected the graph's, which is ${quote(dataset)}, got ${quote(named)}`);
  const load = "tau_ms" in given ? undefined : given.learning?.load;
  const learnedFile =
    held.learnedFile ??
    (load === undefined || held.learnedFile === null ? undefined : readLearned(resolve(folder, load)));

  const models = new Models(learnedFile);
  const runs: ExperimentRun[] = [];
  for (const { name, values, changesGraph, resolve: inCell } of cellsIn(given)) {
    const first = runs.length;
    const own = inCell((settings) =>
      runsOf(settings, { ...held, models, source: changesGraph ? resolveGraph(settings, folder) : source }),
    );
    const fullName = (series: string) => (name ? `${series}, ${name}` : series);
    for (const run of own) {
      const place = {
        name: fullName(run.name),
        matches: run.matches && fullName(run.matches),
        baseline: first + run.baseline,
      };
      runs.push({ ...run, ...place, ...(name && { cell: { series: run.name, values } }) });
    }
    if (runs.length > LIMITS.conditions)
      throw new ConfigError([name ? "grid" : "runs"], `expected at most ${LIMITS.conditions} runs in all, got more`);
  }
  requireDistinctNames(runs);

  const settings = withoutPaths(given);
  const { screen, trace } = given;
  return {
    title: given.title ?? given.name ?? "A connectome experiment",
    graph,
    runs,
    trials: "trials" in given ? given.trials : 1,
    checkpointSteps: given.checkpoint_steps,
    screen: screen && beneath(["screen"], () => resolveScreen(screen, runs)),
    trace: trace && beneath(["trace"], () => resolveTrace(trace, runs)),
    settings,
    fromSnapshot: given.snapshot !== undefined,
    learnedFile,
    edgesFromAnyCell: held.edgesFromAnyCell ?? false,
    hash: hashOf({ ...settings, graph: graph.digest, learned: learnedFile && digestOf([learnedFile]) }),
  };
}
