// The work on one chunk: come by its rows, check them, tally them, and file them.

import { readFile } from "node:fs/promises";
import { SalticidError } from "../errors.js";
import type { Perform } from "../jobs/threads.js";
import { COLUMN_NAMES, joinRows, OUTCOMES, type Rows } from "../rollout/rows.js";
import type { EpisodeRunner } from "../rollout/runner.js";
import { damagedFile } from "../store/files.js";
import { writeJournaled } from "../store/journal.js";
import { type Part, partName, type Table } from "./bundle/bundle.js";
import type { SweepSpec } from "./bundle/plan-file.js";
import { unplayableIn } from "./bundle/revisions.js";
import type { Recorder } from "./bundle/transitions.js";
import { episodesIn, type Span } from "./chunks.js";
import { runnerOf } from "./plan/plan.js";
import { type Tally, tallyRows } from "./tally.js";
import { hasPools } from "./units.js";

export interface Task {
  span: Span;
  /** Parts that hold the span's rows between them. Without any, its episodes are played. */
  sources?: Part[];
  /** Whether to play the episodes after all, if a source is damaged. */
  heal?: boolean;
  /** How many of each source's episodes to play again, under every condition, as a check. */
  recheck?: number;
  /** Checks every other column of the source too, and the count of its transitions, or with `replay` each one. */
  audit?: { hasMaps: boolean; transitions?: { path: string; replay: boolean } };
  /** Whether to make a file of the rows, and one of every step. */
  rows?: boolean;
  transitions?: boolean;
  /** Where to write those. Without it they are handed back, for a coordinator to write. */
  folder?: string | undefined;
  csv?: "with header" | "without header" | undefined;
}

export interface TaskResult {
  span: Span;
  tally: Tally;
  /** False if the rows were read. */
  played: boolean;
  rechecked: number;
  files: Partial<Record<Table, Uint8Array>>;
  csv?: string;
  /** Only with a pool of maps. */
  rows?: Rows;
}

/** A sweep that writes nothing never loads Parquet. */
const loadTable = () => import("./bundle/table.js");

export class TaskRunner {
  #runner: EpisodeRunner | undefined;
  #recorder: Recorder | undefined;

  constructor(
    private readonly spec: Pick<SweepSpec, "plan" | "revision">,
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
    const read = sources && Promise.all(sources.map((part) => this.#read(part, audit)));
    const pieces = await (heal ? read?.catch(() => undefined) : read);
    const rechecked = (pieces ?? []).reduce(
      (count, piece, index) => count + this.#recheck(piece, recheck, sources?.[index]?.path),
      0,
    );
    const rows = pieces ? joinRows(pieces, plan.conditions.length) : this.runner.play(episodesIn(plan, span));
    const result: TaskResult = { span, tally: tallyRows(rows, plan), played: !pieces, rechecked, files: {} };
    if (task.rows || task.transitions) {
      const file = async (table: Table, data: Uint8Array | Iterable<Uint8Array>) => {
        if (folder !== undefined) await writeJournaled(folder, partName(span, table), data);
        else
          result.files[table] =
            data instanceof Uint8Array ? data : Buffer.concat(Array.from(data, (piece) => piece.slice()));
      };
      if (task.transitions) await file("transitions", (await this.#loadRecorder()).encode(episodesIn(plan, span)));
      if (task.rows) await file("episodes", (await loadTable()).encodeParquet(rows, plan));
    }
    if (audit?.transitions) {
      const { path, replay } = audit.transitions;
      const { auditTransitions } = await import("./bundle/transitions.js");
      const groups = replay ? (await this.#loadRecorder()).groupsOf(episodesIn(plan, span)) : [];
      await auditTransitions(path, result.tally.steps + result.tally.episodes, groups);
    }
    if (csv) result.csv = (await loadTable()).encodeCsv(rows, plan, csv === "with header", audit?.hasMaps);
    if (hasPools(plan)) result.rows = rows;
    return result;
  }

  async #loadRecorder(): Promise<Recorder> {
    this.#recorder ??= new (await import("./bundle/transitions.js")).Recorder(this.spec.plan);
    return this.#recorder;
  }

  async #read({ path, span }: Part, audit: Task["audit"]): Promise<Rows> {
    const { plan } = this.spec;
    const { decodeParquet, auditParquet } = await loadTable();
    const { seed, episode } = episodesIn(plan, span);
    try {
      const bytes = await readFile(path);
      const rows = await decodeParquet(bytes, seed.length * plan.conditions.length, plan);
      const isInPlace = (value: number, row: number) =>
        value === seed[row % seed.length] && rows.episode[row] === episode[row % seed.length];
      if (!rows.seed.every(isInPlace)) throw new Error("it holds other episodes than its name says");
      if (hasPools(plan)) this.runner.drawMaps(rows);
      if (audit) await auditParquet(bytes, rows, plan, audit.hasMaps);
      return rows;
    } catch (error) {
      throw damagedFile(path, error);
    }
  }

  /** The episodes are evenly spaced from a random start, so that each check covers new ones. Gives the rows checked. */
  #recheck(rows: Rows, wanted: number, path?: string): number {
    const { conditions } = this.spec.plan;
    const episodes = rows.seed.length / conditions.length;
    const count = Math.min(wanted, episodes);
    if (count === 0) return 0;
    const start = Math.floor(Math.random() * episodes);
    const picks = Uint32Array.from(
      { length: count },
      (_, pick) => (start + Math.floor((pick * episodes) / count)) % episodes,
    );
    const picked = {
      seed: picks.map((row) => rows.seed[row] as number),
      episode: picks.map((row) => rows.episode[row] as number),
    };
    const unplayable = unplayableIn(this.spec);
    for (const [index, condition] of conditions.entries()) {
      if (unplayable.has(condition)) continue;
      const again = this.runner.play(picked, [index]);
      for (const [at, pick] of picks.entries()) {
        const row = index * episodes + pick;
        const name = COLUMN_NAMES.find((column) => rows[column][row] !== again[column][at]);
        if (!name) continue;
        const [stored, replayed] = [rows[name][row], again[name][at]].map((value) =>
          name === "outcome" ? OUTCOMES[value ?? 0] : value,
        );
        const episode = `seed ${again.seed[at]}, episode ${again.episode[at]} under ${condition.name}`;
        throw new SalticidError(
          "BAD_FILE",
          `${path} does not replay: ${episode} has ${name} ${stored} there, and ${replayed} when played here`,
        );
      }
    }
    return count * (conditions.length - unplayable.size);
  }
}

export default function chunkRunner(spec: SweepSpec): Perform<Task, TaskResult> {
  const runner = new TaskRunner(spec);
  return (task) => runner.run(task);
}
