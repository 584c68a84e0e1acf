// The work on one chunk: come by it, check it, tally it, and file it.

import { join } from "node:path";
import { SalticidError } from "../errors.js";
import type { Perform } from "../jobs/threads.js";
import { columnsOf, type Episodes, OUTCOMES, type Rows } from "../rollout/rows.js";
import type { EpisodeRunner } from "../rollout/runner.js";
import { writeJournaled } from "../store/journal.js";
import { type Part, partName, type Table } from "./bundle/bundle.js";
import type { SweepSpec } from "./bundle/plan-file.js";
import { unplayableIn } from "./bundle/revisions.js";
import type { Recorder } from "./bundle/transitions.js";
import { type Chunk, impure, joinChunks, playChunk, runsCode } from "./chunk.js";
import { type Condition, runnerOf } from "./plan/plan.js";
import { episodesIn, type Span } from "./spans.js";
import { type Tally, tallyRows } from "./tally.js";
import { hasPools } from "./units.js";

export interface Task {
  span: Span;
  /** Parts that hold the span between them. Without any, its episodes are played. */
  sources?: Part[];
  /** Whether to play the episodes after all, if a source is damaged. Users' code is then checked by running it. */
  heal?: boolean;
  /** How many of each source's episodes to play again, under every condition, as a check. */
  recheck?: number;
  /** Checks every other column of the source too, and the count of its transitions, or with `replay` each one. */
  audit?: { hasMaps: boolean; transitions?: { path: string; replay: boolean } };
  /** Whether to make files of the chunk, and one of every step. */
  rows?: boolean;
  transitions?: boolean;
  /** Whether that file is there already. It is kept only if the sources are. */
  isRecorded?: boolean;
  /** Where to write those. Without it they are handed back, for a coordinator to write. */
  folder?: string | undefined;
  csv?: "with header" | "without header" | undefined;
}

export interface TaskResult extends Pick<Chunk, "occupancy"> {
  span: Span;
  /** Left to the caller where the rows take less room. */
  tally: Tally | undefined;
  /** False if the rows were read. */
  played: boolean;
  rechecked: number;
  files: Partial<Record<Table, Uint8Array>>;
  csv?: string;
  /** Only with a pool of maps, for an attribution, or in place of the tally. */
  rows?: Rows;
}

/** A condition's tally takes as much room as sixty of its rows. Only a plan of thousands has chunks this short. */
const FEWEST_TALLIED = 16;

/** A sweep that writes nothing never loads Parquet. */
const loadParts = () => import("./bundle/parts.js");

export class TaskRunner {
  #runner: EpisodeRunner | undefined;
  #recorder: Recorder | undefined;

  constructor(
    private readonly spec: Pick<SweepSpec, "plan" | "revision" | "activity">,
    runner?: EpisodeRunner,
  ) {
    this.#runner = runner;
  }

  get runner(): EpisodeRunner {
    this.#runner ??= runnerOf(this.spec.plan);
    return this.#runner;
  }

  async run(task: Task): Promise<TaskResult> {
    const { span, sources, heal, recheck = 0, audit, folder, csv } = task;
    const { plan } = this.spec;
    const episodes = episodesIn(plan, span);
    const read =
      sources &&
      Promise.all(sources.map(async (part) => (await loadParts()).readChunk(plan, part, () => this.runner, audit)));
    const pieces = await (heal ? read?.catch(() => undefined) : read);
    let rechecked = 0;
    for (const [at, piece] of pieces?.entries() ?? []) {
      const part = sources?.[at] as Part;
      const fail = (_: Condition, problem: string) =>
        new SalticidError(
          "BAD_FILE",
          `${join(part.folder, partName(part.span))} does not replay: ${problem} when played here`,
        );
      rechecked += await this.#recheck(piece, recheck, { useActions: !heal, fail });
    }
    const chunk = pieces
      ? joinChunks(pieces, episodes, plan.conditions.length)
      : await this.#play(episodes, task.rows || task.transitions);
    const { rows, recordings, occupancy } = chunk;
    const tally =
      episodes.seed.length < FEWEST_TALLIED && plan.conditions.length > 1 ? undefined : tallyRows(rows, plan);
    const result: TaskResult = { span, tally, occupancy, played: !pieces, rechecked, files: {} };
    const file = async (table: Table, data: Uint8Array | Iterable<Uint8Array>) => {
      if (folder !== undefined) await writeJournaled(folder, partName(span, table), data);
      else
        result.files[table] =
          data instanceof Uint8Array ? data : Buffer.concat(Array.from(data, (piece) => piece.slice()));
    };
    if (task.transitions && !(task.isRecorded && pieces))
      await file("transitions", (await this.#loadRecorder()).encode(episodes, recordings));
    for (const [table, bytes] of task.rows ? (await loadParts()).encodeChunk(plan, chunk) : [])
      await file(table, bytes);
    if (audit?.transitions) {
      const { path, replay } = audit.transitions;
      const { auditTransitions } = await import("./bundle/transitions.js");
      const groups = replay ? (await this.#loadRecorder()).groupsOf(episodes, recordings) : [];
      await auditTransitions(
        path,
        (rows.ticks as Int32Array).reduce((sum, ticks) => sum + ticks + 1, 0),
        groups,
        audit.hasMaps,
      );
    }
    if (csv)
      result.csv = (await import("./bundle/table.js")).encodeCsv(rows, plan, csv === "with header", audit?.hasMaps);
    if (!tally || hasPools(plan) || plan.design?.kind === "attribution") result.rows = rows;
    return result;
  }

  async #loadRecorder(): Promise<Recorder> {
    this.#recorder ??= new (await import("./bundle/transitions.js")).Recorder(this.spec);
    return this.#recorder;
  }

  async #play(episodes: Episodes, record: boolean | undefined): Promise<Chunk> {
    const { plan } = this.spec;
    const chunk = await playChunk(plan, this.runner, episodes, { record });
    // State that builds up slowly would pass the trial before the sweep. A batched policy would pay a whole batch for this.
    const suspects = runsCode(plan).flatMap((isCode, index) =>
      isCode && this.runner.lanesOf(index) === 1 ? index : [],
    );
    if (suspects.length > 0) await this.#recheck(chunk, 1, { among: suspects, fail: impure });
    return chunk;
  }

  /** The episodes are evenly spaced from a random start, so that each check covers new ones. Gives the rows checked. */
  async #recheck(
    { rows, recordings, occupancy }: Chunk,
    wanted: number,
    {
      among,
      useActions,
      fail,
    }: { among?: number[]; useActions?: boolean; fail(condition: Condition, problem: string): Error },
  ): Promise<number> {
    const { plan } = this.spec;
    const episodes = rows.seed.length / plan.conditions.length;
    const count = Math.min(wanted, episodes);
    if (count === 0) return 0;
    const start = Math.floor(Math.random() * episodes);
    const picks = Uint32Array.from(
      { length: count },
      (_, pick) => (start + Math.floor((pick * episodes) / count)) % episodes,
    ).sort();
    const picked = {
      seed: picks.map((row) => rows.seed[row] as number),
      episode: picks.map((row) => rows.episode[row] as number),
    };
    const unplayable = unplayableIn(this.spec);
    const chosen = among ?? plan.conditions.flatMap((condition, index) => (unplayable.has(condition) ? [] : index));
    const again = await playChunk(plan, this.runner, picked, {
      chosen,
      recordings: useActions ? recordings : undefined,
    });
    const replayed = columnsOf(again.rows, plan.measures);
    for (const [at, index] of chosen.entries()) {
      const condition = plan.conditions[index] as Condition;
      for (const [name, stored] of columnsOf(rows, plan.measures))
        for (const [place, pick] of picks.entries()) {
          const values = [stored[index * episodes + pick], replayed.get(name)?.[at * count + place]];
          if (Object.is(values[0], values[1])) continue;
          const [there, here] = values.map((value) => (name === "outcome" ? OUTCOMES[value ?? 0] : value));
          const episode = `seed ${picked.seed[place]}, episode ${picked.episode[place]} under ${condition.name}`;
          throw fail(condition, `${episode} has ${name} ${there} there, and ${here}`);
        }
      if (count === episodes && String(occupancy[index]) !== String(again.occupancy[at]))
        throw fail(condition, `${condition.name} has another occupancy`);
    }
    return count * chosen.length;
  }
}

export interface ThreadSetting {
  spec: SweepSpec;
  /** The modules that may be run, by their hashes, each with its folder. */
  modules: Record<string, string>;
}

export default async function chunkRunner({ spec, modules }: ThreadSetting): Promise<Perform<Task, TaskResult>> {
  for (const [hash, folder] of Object.entries(modules))
    (await import("../policies/node/module-file.js")).allowModule(spec.plan.models[hash] as Uint8Array, folder);
  const runner = new TaskRunner(spec);
  return (task) => runner.run(task);
}
