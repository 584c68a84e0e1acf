// A screen on a queue. No path comes from the queue, and the kernel checks no index, so a worker checks them all.

import * as z from "zod";
import { parse } from "../../config/parsing.js";
import type { RemoteWork } from "../../jobs/jobs.js";
import { decodeGraph, encodeGraph } from "../../spiking/graph.js";
import { recordOf } from "../../store/files.js";
import { type Experiment, resolveExperiment } from "../experiment/experiment.js";
import type { ExperimentRun } from "../experiment/runs.js";
import probeRunner from "./probe-task.js";

const settingSchema = z.object({
  config: z.record(z.string(), z.unknown()),
  /** Hashes of files. */
  graph: z.string().optional(),
  learned: z.string().optional(),
});

export function remoteWorkOf({ settings, fromSnapshot, graph, learnedFile }: Experiment): RemoteWork {
  const files: RemoteWork["files"] = {};
  const send = (bytes: Uint8Array) => {
    const { sha256 } = recordOf(bytes);
    files[sha256] = bytes;
    return sha256;
  };
  const setting = {
    config: settings,
    graph: fromSnapshot ? send(encodeGraph(graph)) : undefined,
    learned: learnedFile && send(learnedFile),
  };
  return { kind: "probe", setting, files };
}

const below = (count: number) => z.array(z.int().min(0).lt(count));

export default function remoteRunner({ setting, files }: RemoteWork) {
  const { config, graph, learned } = parse(settingSchema, setting);
  const experiment = resolveExperiment({ ...config, snapshot: undefined }, ".", {
    graph: graph === undefined ? undefined : decodeGraph(files[graph] as Uint8Array),
    learnedFile: learned === undefined ? null : files[learned],
  });
  const perform = probeRunner(experiment);
  return (task: unknown) => {
    const { run } = parse(z.object({ run: below(experiment.runs.length).element }), task);
    const { model, phases } = experiment.runs[run] as ExperimentRun;
    const neurons = below(model.graph.ids.length);
    const lesion = z.object({
      silence: neurons,
      ablate: neurons,
      edges: below(model.graph.targets.length),
      factors: z.array(z.number()),
    });
    const schema = z.object({
      lesion,
      activate: neurons,
      trials: below(experiment.trials),
      span: below(phases.length),
    });
    return perform({ run, ...parse(schema, task) });
  };
}
