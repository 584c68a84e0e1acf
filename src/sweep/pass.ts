// One pass over a sweep's chunks, which sweeping, merging and verifying all make.

import { runJobs } from "../jobs/jobs.js";
import type { QueueOptions } from "../jobs/options.js";
import { workersFor } from "../jobs/threads.js";
import { runnableOf } from "../policies/code.js";
import type { Rows } from "../rollout/rows.js";
import type { EpisodeRunner } from "../rollout/runner.js";
import { writeJournaled } from "../store/journal.js";
import { availableCores } from "../system/cores.js";
import { AttributionTally } from "./attribution/tally.js";
import { CSV_FILE, partName, TABLES, type Table } from "./bundle/bundle.js";
import { encodePlanFile, type SweepSpec } from "./bundle/plan-file.js";
import type { BundleFolder } from "./bundle/writer.js";
import { addOccupancy } from "./chunk.js";
import { MapTally } from "./map-tally.js";
import type { Plan } from "./plan/plan.js";
import { chunksOf, RECORDING_COST, type Span, spanOf, ticksPerEpisode } from "./spans.js";
import { type Summary, summarise } from "./summary.js";
import { addTally, type Tally, tallyRows } from "./tally.js";
import { type Task, type TaskResult, TaskRunner } from "./task.js";

export interface Progress {
  /** Over all conditions. */
  episodes: number;
  totalEpisodes: number;
  /** Those played in this run, as opposed to read back. */
  playedEpisodes: number;
  playedSteps: number;
}

export interface RunOptions {
  /** All cores by default. */
  threads?: number | undefined;
  /** Aborting rejects with the signal's reason. Finished chunks stay on disk. */
  signal?: AbortSignal | undefined;
  onProgress?: ((progress: Progress) => void) | undefined;
}

export interface PassOptions extends RunOptions, QueueOptions {
  /** Where a chunk's rows come from; by default they are played. */
  sourceOf?: (span: Span) => Partial<Task>;
  /** Where to file the rows. */
  folder?: BundleFolder | undefined;
  /** Whether the folder gets them as CSV too. */
  csv?: boolean | undefined;
  /** Hears that text in place of a folder. */
  onCsv?: ((text: string) => void) | undefined;
  runner?: EpisodeRunner | undefined;
}

export interface PassResult {
  summary: Summary;
  progress: Progress;
  threads: number;
  rechecked: number;
}

/** Less work than this is done before a thread could start. */
const TICKS_WORTH_A_THREAD = 1.5e6;

/** Every thread builds every condition's tables. With thousands, it should have this much to play under each. */
const WIDE_PLAN = { conditions: 4096, ticksPerThread: 16_000 };

function usualThreads(plan: Plan, episodes: number): number {
  const { length } = plan.conditions;
  const worthwhile = Math.floor((episodes * ticksPerEpisode(plan)) / length / WIDE_PLAN.ticksPerThread);
  return length < WIDE_PLAN.conditions ? availableCores() : Math.min(availableCores(), worthwhile);
}

export async function makePass(spec: SweepSpec, options: PassOptions): Promise<PassResult> {
  const { plan, shard, chunkSize, transitions } = spec;
  const { folder, sourceOf, onCsv, onProgress, runner } = options;
  const whole = spanOf(plan, shard);
  const episodes = whole.end - whole.first;
  const chunks = Math.ceil(whole.end / chunkSize) - Math.floor(whole.first / chunkSize);
  const isSmall = episodes * ticksPerEpisode(plan) * (transitions ? RECORDING_COST : 1) < TICKS_WORTH_A_THREAD;
  const runnables = Object.entries(plan.models).flatMap(([hash, bytes]) =>
    runnableOf(bytes) ? [[hash, runnableOf(bytes)?.folder] as const] : [],
  );
  const staysHere = runnables.some(([, from]) => from === undefined);
  const threads =
    isSmall || staysHere ? 1 : workersFor(Math.min(chunks, options.threads ?? usualThreads(plan, episodes)));
  // A lone worker would only load everything again, while this thread waited.
  const workers = threads > 1 ? threads : 0;
  const progress: Progress = {
    episodes: 0,
    totalEpisodes: episodes * plan.conditions.length,
    playedEpisodes: 0,
    playedSteps: 0,
  };

  function* tasks(): Generator<Task> {
    for (const span of chunksOf(whole, chunkSize)) {
      const task: Task = { span, ...(folder && { folder: folder.path, rows: true, transitions }), ...sourceOf?.(span) };
      if (options.csv || onCsv) task.csv = span.first === whole.first ? "with header" : "without header";
      yield task;
    }
  }

  let total: Tally | undefined;
  let rechecked = 0;
  const maps = new MapTally(plan);
  const attribution = plan.design?.kind === "attribution" ? new AttributionTally(plan, plan.design) : undefined;
  const occupancy: Float64Array[] = [];
  function absorb({ played, rows, ...result }: TaskResult): void {
    const tally = result.tally ?? tallyRows(rows as Rows, plan);
    progress.episodes += tally.episodes;
    progress.playedEpisodes += played ? tally.episodes : 0;
    progress.playedSteps += played ? tally.steps : 0;
    rechecked += result.rechecked;
    if (total) addTally(total, tally);
    else total = tally;
    if (rows) for (const each of [maps, attribution]) each?.add(rows);
    addOccupancy(occupancy, result.occupancy);
    onProgress?.({ ...progress });
  }

  async function* absorbAll(): AsyncGenerator<string> {
    const here = new TaskRunner(spec, runner);
    const jobs = {
      here: (task: Task) => here.run(task),
      threads: {
        runner: new URL("./task.js", import.meta.url),
        setting: { spec, modules: Object.fromEntries(runnables) },
        workers,
      },
      remote: () => ({
        kind: "chunk",
        setting: encodePlanFile(spec),
        files: plan.models,
        hasCode: runnables.length > 0,
      }),
      // Chunks that an earlier run finished are read back here.
      toRemote: ({ sources, folder: _, ...task }: Task) => (sources ? undefined : task),
    };
    for await (const result of runJobs(jobs, tasks(), options)) {
      // A queue's worker cannot reach the folder. The names are made here, since no path may come from there.
      for (const [table, bytes] of Object.entries(result.files) as [Table, Uint8Array][])
        if (folder && TABLES.includes(table)) await writeJournaled(folder.path, partName(result.span, table), bytes);
      absorb(result);
      if (result.csv) yield result.csv;
    }
  }

  onProgress?.({ ...progress });
  if (folder && options.csv) await folder.write(CSV_FILE, absorbAll());
  else for await (const text of absorbAll()) onCsv?.(text);
  const { conditions, ...totals } = summarise(plan, total as Tally, maps, occupancy);
  const summary = { ...totals, ...attribution?.result, conditions };
  return { summary, progress, threads, rechecked };
}
