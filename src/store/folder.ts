// The one kind of output folder. It is locked while work goes on, keeps what an earlier run finished, ends with a
// manifest of its files, and never replaces or removes a file that it cannot show to be its own.

import { existsSync, lstatSync, mkdirSync, readdirSync, readFileSync, rmdirSync, rmSync, statSync } from "node:fs";
import { join } from "node:path";
import { SalticidError } from "../errors.js";
import {
  type Contents,
  type FileRecord,
  isFile,
  isTemporary,
  recordOfFile,
  writeFailure,
  writeWhole,
} from "./files.js";
import { addToJournal, JOURNAL_FILE, readJournal, writeJournaled } from "./journal.js";
import { LOCK_FILE, lockFolder } from "./lock.js";
import {
  encodeManifest,
  type FolderKind,
  findChangedFiles,
  isManifest,
  MANIFEST_FILE,
  type Manifest,
  readManifest,
} from "./manifest.js";

export interface FolderRequest<Held> {
  kind: FolderKind;
  /** Reads the work that the folder holds, and throws a refusal unless it is this same work. */
  inspect(refuse: (reason: string) => Error): Held;
  /** The files at the top of the folder that this run may write, apart from the marker and the manifest. */
  writes: readonly string[];
  /** Whether such a file is ours although nothing records it, as in a folder that has lost its manifest. */
  recognises?(name: string, bytes: Buffer, held: Held): boolean;
}

const HARMLESS = [LOCK_FILE, JOURNAL_FILE, "lost+found", ".DS_Store"];

function look<Held>(path: string, { kind, inspect }: FolderRequest<Held>): Held | undefined {
  const refuse = (reason: string) =>
    new SalticidError(
      "BAD_ARGUMENT",
      `${path} ${reason}; expected a new or empty folder, or one with this same ${kind.name}`,
    );
  if (!existsSync(path)) return undefined;
  if (!statSync(path).isDirectory()) throw refuse("is not a folder");
  if (existsSync(join(path, kind.marker))) return inspect(refuse);
  const foreign = readdirSync(path).find((name) => !isTemporary(name) && !HARMLESS.includes(name));
  if (foreign) throw refuse(`holds other files, such as ${foreign}`);
  return undefined;
}

function makeFolder(path: string): void {
  try {
    mkdirSync(path, { recursive: true });
  } catch (cause) {
    throw writeFailure(path, cause);
  }
}

export class OutputFolder<Held = unknown> {
  /** That of an earlier run, if one finished here and it can be read. */
  readonly manifest: Manifest | undefined;
  /** Every version of each file that we are known to have written, oldest first. */
  readonly #records: Map<string, FileRecord[]>;

  private constructor(
    readonly path: string,
    private readonly request: FolderRequest<Held>,
    /** What `inspect` found; undefined if the folder is new. */
    readonly held: Held | undefined,
  ) {
    try {
      this.manifest = readManifest(path, request.kind);
    } catch (error) {
      if (!(error instanceof SalticidError) || error.code !== "BAD_FILE") throw error;
    }
    this.#records = readJournal(path);
    for (const [name, record] of Object.entries(this.manifest?.files ?? {}))
      this.#records.set(name, [record, ...this.recordsOf(name)]);
  }

  /** Holds the folder while `work` runs. One that is refused is left untouched. */
  static async use<Held, T>(
    path: string,
    request: FolderRequest<Held>,
    work: (folder: OutputFolder<Held>) => Promise<T>,
  ): Promise<T> {
    // A folder without the marker is refused before even a lock is put in it.
    if (!existsSync(join(path, request.kind.marker))) look(path, request);
    makeFolder(path);
    const release = lockFolder(path);
    try {
      const folder = new OutputFolder(path, request, look(path, request));
      for (const name of [...request.writes, MANIFEST_FILE]) await folder.#requireOurs(name);
      folder.#removeLeftovers();
      return await work(folder);
    } finally {
      release();
    }
  }

  recordsOf(name: string): FileRecord[] {
    return this.#records.get(name) ?? [];
  }

  /** Whether an earlier run finished here, and every file is as it left them. */
  async isFinished(): Promise<boolean> {
    const { path, manifest } = this;
    if (!manifest) return false;
    return (await findChangedFiles(path, this.request.kind, manifest, Object.keys(manifest.files))).length === 0;
  }

  /** Whether the file is one that we wrote, and still whole. */
  async isIntact(name: string): Promise<boolean> {
    const [path, records] = [join(this.path, name), this.recordsOf(name)];
    if (records.length === 0 || !isFile(path)) return false;
    const found = await recordOfFile(path);
    if (!records.some(({ sha256 }) => sha256 === found.sha256)) return false;
    // A kill can fall between a newer record and its file.
    if (records.at(-1)?.sha256 !== found.sha256) this.vouchFor(name, found);
    return true;
  }

  /** Takes as ours a file that the caller has checked by its contents. */
  vouchFor(name: string, record: FileRecord): void {
    addToJournal(this.path, name, record);
    this.#records.set(name, [...this.recordsOf(name), record]);
  }

  /** Makes a subfolder for a table or for scratch. Call it once the marker is written. */
  makeSubfolder(name: string): void {
    makeFolder(join(this.path, name));
  }

  async write(name: string, data: Contents): Promise<FileRecord> {
    if (this.request.writes.includes(name)) await this.#requireOurs(name);
    const record = await writeJournaled(this.path, name, data);
    this.#records.set(name, [...this.recordsOf(name), record]);
    return record;
  }

  /**
   * Writes the manifest, with `fields` of the kind's own. It lists the marker and `names`, each by the record of its
   * writing, and all that the finished folders `nested` in this one list.
   */
  async finish(fields: object, names: Iterable<string>, nested: Record<string, Manifest> = {}): Promise<Manifest> {
    const { format, version, marker, scratch = [] } = this.request.kind;
    const journal = readJournal(this.path);
    // The marker was read and compared when the folder was opened.
    const files = { [marker]: await recordOfFile(join(this.path, marker)) };
    for (const name of names) {
      const record = journal.get(name)?.at(-1) ?? this.manifest?.files[name];
      if (!record) throw writeFailure(this.path, `${JOURNAL_FILE} has lost ${name}; run the same command again`);
      files[name] = record;
    }
    for (const [folder, manifest] of Object.entries(nested)) {
      files[`${folder}/${MANIFEST_FILE}`] = await recordOfFile(join(this.path, folder, MANIFEST_FILE));
      for (const [name, record] of Object.entries(manifest.files)) files[`${folder}/${name}`] = record;
    }
    const manifest = { format, version, ...fields, files };
    await this.#requireOurs(MANIFEST_FILE);
    await writeWhole(join(this.path, MANIFEST_FILE), encodeManifest(manifest));
    for (const folder of scratch.filter((name) => existsSync(join(this.path, name)))) {
      for (const name of readdirSync(join(this.path, folder)))
        if (journal.has(`${folder}/${name}`)) rmSync(join(this.path, folder, name));
      if (readdirSync(join(this.path, folder)).length === 0) rmdirSync(join(this.path, folder));
    }
    rmSync(join(this.path, JOURNAL_FILE), { force: true });
    return manifest;
  }

  async #requireOurs(name: string): Promise<void> {
    const { path: folder, request, held } = this;
    const path = join(folder, name);
    const stats = lstatSync(path, { throwIfNoEntry: false });
    if (!stats) return;
    const isRecorded = this.recordsOf(name).length > 0;
    if (isFile(path)) {
      if (isRecorded && (!request.kind.editable?.includes(name) || (await this.isIntact(name)))) return;
      if (name === MANIFEST_FILE && (stats.size === 0 || isManifest(readFileSync(path)))) return;
      if (!isRecorded && held !== undefined && request.recognises?.(name, readFileSync(path), held)) return;
    }
    const reason = isRecorded
      ? "has been changed since it was written"
      : `is not known to be this ${request.kind.name}'s`;
    throw new SalticidError(
      "BAD_ARGUMENT",
      `${path} ${reason}, and would be replaced; move it away, and run the same command again`,
    );
  }

  #removeLeftovers(): void {
    const { tables = [], scratch = [] } = this.request.kind;
    // Format 1 kept no journal, and wrote each file under its name and a process number first.
    const hasOldNames = !this.manifest && this.#records.size === 0;
    for (const subfolder of ["", ...tables, ...scratch]) {
      const folder = join(this.path, subfolder);
      if (!existsSync(folder) || !statSync(folder).isDirectory()) continue;
      for (const name of readdirSync(folder)) {
        const [, unwritten] = /^((?:part|run)-[\w-]+\.(?:parquet|bin))\.\d{1,7}$/.exec(name) ?? [];
        const isOld = hasOldNames && subfolder && unwritten && !existsSync(join(folder, unwritten));
        if (isOld || isTemporary(name)) rmSync(join(folder, name));
      }
    }
  }
}
