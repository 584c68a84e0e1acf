// The work on one chunk: come by its rows, check them, tally them, and file them.

import { readFile } from "node:fs/promises";
import type { Runner } from "../engine/node/pool.js";
import { SalticidError } from "../errors.js";
import { damagedFile } from "../store/files.js";
import { writeJournaled } from "../store/journal.js";
import type { Part } from "./bundle/bundle.js";
import type { Charter } from "./bundle/plan-file.js";
import { unplayableIn } from "./bundle/revisions.js";
import type { Recorder } from "./bundle/transitions.js";
import { episodesIn, type Span } from "./chunks.js";
import { Player } from "./player.js";
import { COLUMN_NAMES, joinRows, OUTCOMES, type Rows } from "./rows.js";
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
  /** By their names in the bundle. */
  files: Record<string, Uint8Array>;
  csv?: string;
  /** Only with a pool of maps. */
  rows?: Rows;
}

/** A sweep that writes nothing never loads Parquet. */
const loadTable = () => import("./bundle/table.js");

export class TaskRunner {
  #player: Player | undefined;
  #recorder: Recorder | undefined;

  constructor(
    private readonly charter: Pick<Charter, "plan" | "revision">,
    player?: Player,
  ) {
    this.#player = player;
  }

  get player(): Player {
    this.#player ??= new Player(this.charter.plan);
    return this.#player;
  }

  async run(task: Task): Promise<TaskResult> {
    const { span, sources, heal, recheck = 0, audit, folder, csv } = task;
    const { plan } = this.charter;
    const read = sources && Promise.all(sources.map((part) => this.#read(part, audit)));
    const pieces = await (heal ? read?.catch(() => undefined) : read);
    const rechecked = (pieces ?? []).reduce(
      (count, piece, index) => count + this.#recheck(piece, recheck, sources?.[index]?.path),
      0,
    );
    const rows = pieces ? joinRows(pieces, plan.conditions.length) : this.player.play(episodesIn(plan, span));
    const result: TaskResult = { span, tally: tallyRows(rows, plan), played: !pieces, rechecked, files: {} };
    if (task.rows || task.transitions) {
      const { partName, TRANSITIONS_FOLDER } = await import("./bundle/bundle.js");
      const file = async (name: string, data: Uint8Array | Iterable<Uint8Array>) => {
        if (folder !== undefined) await writeJournaled(folder, name, data);
        else
          result.files[name] =
            data instanceof Uint8Array ? data : Buffer.concat(Array.from(data, (piece) => piece.slice()));
      };
      if (task.transitions)
        await file(partName(span, TRANSITIONS_FOLDER), (await this.#loadRecorder()).encode(episodesIn(plan, span)));
      if (task.rows) await file(partName(span), (await loadTable()).encodeParquet(rows, plan));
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
    this.#recorder ??= new (await import("./bundle/transitions.js")).Recorder(this.charter.plan);
    return this.#recorder;
  }

  async #read({ path, span }: Part, audit: Task["audit"]): Promise<Rows> {
    const { plan } = this.charter;
    const { decodeParquet, auditParquet } = await loadTable();
    const { seed, episode } = episodesIn(plan, span);
    try {
      const bytes = await readFile(path);
      const rows = await decodeParquet(bytes, seed.length * plan.conditions.length, plan);
      const isInPlace = (value: number, row: number) =>
        value === seed[row % seed.length] && rows.episode[row] === episode[row % seed.length];
      if (!rows.seed.every(isInPlace)) throw new Error("it holds other episodes than its name says");
      if (hasPools(plan)) this.player.drawMaps(rows);
      if (audit) await auditParquet(bytes, rows, plan, audit.hasMaps);
      return rows;
    } catch (error) {
      throw damagedFile(path, error);
    }
  }

  /** The episodes are evenly spaced from a random start, so that each check covers new ones. Gives the rows checked. */
  #recheck(rows: Rows, wanted: number, path?: string): number {
    const { conditions } = this.charter.plan;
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
    const unplayable = unplayableIn(this.charter);
    for (const [index, condition] of conditions.entries()) {
      if (unplayable.has(condition)) continue;
      const again = this.player.play(picked, [index]);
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

export default function chunkRunner(charter: Charter): Runner<Task, TaskResult> {
  const runner = new TaskRunner(charter);
  return (task) => runner.run(task);
}
