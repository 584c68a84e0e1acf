// The work on one chunk: come by its rows, check them, tally them, and file them.

import { existsSync } from "node:fs";
import { readFile } from "node:fs/promises";
import type { Runner } from "../engine/node/pool.js";
import { SalticidError } from "../errors.js";
import { type FileRecord, recordOf, recordOfFile, writeWhole } from "../store/files.js";
import type { Part } from "./bundle/bundle.js";
import type { Recorder } from "./bundle/transitions.js";
import { episodesIn, type Span } from "./chunks.js";
import type { Plan } from "./plan/plan.js";
import { Player } from "./player.js";
import { COLUMN_NAMES, joinRows, OUTCOMES, type Rows } from "./rows.js";
import { type Tally, tallyRows } from "./tally.js";

export interface Task {
  span: Span;
  /** Parts that hold the span's rows between them. Without any, its episodes are played. */
  sources?: Part[];
  /** Whether to play the episodes after all, if a source is damaged. */
  heal?: boolean;
  /** How many of each source's episodes to play again, under every condition, as a check. */
  recheck?: number;
  /** Where to write the rows as Parquet. */
  destination?: string;
  /** Where to write every step, and whether to do so if the file is already there. */
  transitions?: { path: string; replace: boolean };
  /** Which of those two files to hand back instead, for a coordinator to write. */
  encode?: { rows: boolean; transitions: boolean };
  csv?: "with header" | "without header" | undefined;
  keepRows?: boolean | undefined;
}

export interface TaskResult {
  span: Span;
  tally: Tally;
  /** False if the rows were read. */
  played: boolean;
  rechecked: number;
  file?: FileRecord;
  transitionsFile?: FileRecord;
  encoded?: { rows: Uint8Array | undefined; transitions: Uint8Array | undefined };
  csv?: string;
  rows?: Rows;
}

/** A sweep that writes nothing never loads Parquet. */
const loadTable = () => import("./bundle/table.js");

export class TaskRunner {
  #player: Player | undefined;
  #recorder: Recorder | undefined;

  constructor(
    private readonly plan: Plan,
    player?: Player,
  ) {
    this.#player = player;
  }

  async run({
    span,
    sources,
    heal,
    recheck = 0,
    destination,
    transitions,
    encode,
    csv,
    keepRows,
  }: Task): Promise<TaskResult> {
    const { plan } = this;
    const read = sources && Promise.all(sources.map((part) => this.#read(part)));
    const pieces = await (heal ? read?.catch(() => undefined) : read);
    const rechecked = (pieces ?? []).reduce(
      (count, piece, index) => count + this.#recheck(piece, recheck, sources?.[index]?.path),
      0,
    );
    const rows = pieces ? joinRows(pieces, plan.conditions.length) : this.#play(episodesIn(plan, span));

    const result: TaskResult = { span, tally: tallyRows(rows, plan), played: !pieces, rechecked };
    if (destination) {
      const bytes = (await loadTable()).encodeParquet(rows, plan);
      const isThere = pieces && sources?.[0]?.path === destination && (await readFile(destination)).equals(bytes);
      result.file = isThere ? recordOf(bytes) : await writeWhole(destination, bytes);
    }
    if (transitions) result.transitionsFile = await this.#record(span, transitions);
    if (encode) {
      const pieces = encode.transitions
        ? Array.from(await this.#transitionsOf(span), (piece) => piece.slice())
        : undefined;
      const table = encode.rows ? (await loadTable()).encodeParquet(rows, plan) : undefined;
      result.encoded = { rows: table, transitions: pieces && Buffer.concat(pieces) };
    }
    if (csv) result.csv = (await loadTable()).encodeCsv(rows, plan, csv === "with header");
    if (keepRows) result.rows = rows;
    return result;
  }

  async #record(span: Span, { path, replace }: NonNullable<Task["transitions"]>): Promise<FileRecord> {
    if (!replace && existsSync(path)) return recordOfFile(path);
    return writeWhole(path, await this.#transitionsOf(span));
  }

  async #transitionsOf(span: Span): Promise<Iterable<Uint8Array>> {
    this.#recorder ??= new (await import("./bundle/transitions.js")).Recorder(this.plan);
    return this.#recorder.encode(episodesIn(this.plan, span));
  }

  #play(episodes: Pick<Rows, "seed" | "episode">): Rows {
    this.#player ??= new Player(this.plan);
    return this.#player.play(episodes);
  }

  async #read({ path, span }: Part): Promise<Rows> {
    const [{ decodeParquet }, { damagedFile }] = await Promise.all([loadTable(), import("./bundle/bundle.js")]);
    const { seed, episode } = episodesIn(this.plan, span);
    try {
      const rows = await decodeParquet(await readFile(path), seed.length * this.plan.conditions.length, this.plan);
      const isInPlace = (value: number, row: number) =>
        value === seed[row % seed.length] && rows.episode[row] === episode[row % seed.length];
      if (!rows.seed.every(isInPlace)) throw new Error("it holds other episodes than its name says");
      return rows;
    } catch (error) {
      throw damagedFile(path, error);
    }
  }

  /** The episodes are evenly spaced from a random start, so that each check covers new ones. Gives the rows checked. */
  #recheck(rows: Rows, wanted: number, path?: string): number {
    const { conditions } = this.plan;
    const episodes = rows.seed.length / conditions.length;
    const count = Math.min(wanted, episodes);
    if (count === 0) return 0;
    const start = Math.floor(Math.random() * episodes);
    const picks = Uint32Array.from(
      { length: count },
      (_, pick) => (start + Math.floor((pick * episodes) / count)) % episodes,
    );
    const again = this.#play({
      seed: picks.map((row) => rows.seed[row] as number),
      episode: picks.map((row) => rows.episode[row] as number),
    });
    for (let at = 0; at < again.seed.length; at++) {
      const condition = Math.floor(at / count);
      const row = condition * episodes + (picks[at % count] as number);
      const name = COLUMN_NAMES.find((column) => rows[column][row] !== again[column][at]);
      if (!name) continue;
      const [stored, replayed] = [rows[name][row], again[name][at]].map((value) =>
        name === "outcome" ? OUTCOMES[value ?? 0] : value,
      );
      const episode = `seed ${again.seed[at]}, episode ${again.episode[at]} under ${conditions[condition]?.name}`;
      throw new SalticidError(
        "BAD_FILE",
        `${path} does not replay: ${episode} has ${name} ${stored} there, and ${replayed} when played here`,
      );
    }
    return again.seed.length;
  }
}

export default function chunkRunner(plan: Plan): Runner<Task, TaskResult> {
  const runner = new TaskRunner(plan);
  return (task) => runner.run(task);
}
