// manifest.json: written last, so it marks a folder as finished, and vouches for every other file of ours there.

import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import * as z from "zod";
import { parse } from "../config/parsing.js";
import { SalticidError } from "../errors.js";
import { type FileRecord, isFile, readAs, recordOf, recordOfFile } from "./files.js";
import { parseVersioned, toJson, type Versioned } from "./stored-json.js";

export const MANIFEST_FILE = "manifest.json";

/** What one kind of work keeps in its folder. */
export interface FolderKind extends Versioned {
  /** As messages call the work, such as "sweep". */
  name: string;
  /** The file that is written first, and says what the folder is for. */
  marker: string;
  /** Subfolders that are read as one table each, and so must hold nothing else. */
  tables?: readonly string[];
  /** Subfolders that are needed only until the work is finished. */
  scratch?: readonly string[];
  /** Files that people open and save again. A change to one is someone's work, and never damage to be mended. */
  editable?: readonly string[];
}

export interface Manifest extends Versioned {
  files: Record<string, FileRecord>;
}

const manifestSchema = z.object({
  files: z.record(z.string().regex(/^(\w[\w-]*\/)*\w[\w.-]*$/), z.object({ bytes: z.number(), sha256: z.string() })),
});

/** The manifest vouches for itself too: its last key is the hash of the text that it would have without it. */
export const encodeManifest = (manifest: Manifest): string =>
  toJson({ ...manifest, checksum: recordOf(JSON.stringify(manifest, null, 1)).sha256 });

/** Whether these bytes are one of our manifests, whole or not. */
export const isManifest = (bytes: Buffer) => bytes.subarray(0, 40).includes('{\n "format": "salticid ');

/** `Own` is what that kind of folder adds to a manifest. */
export function readManifest<Own = object>(folder: string, kind: FolderKind): Manifest & Own {
  const path = join(folder, MANIFEST_FILE);
  if (!existsSync(path))
    throw new SalticidError("BAD_FILE", `${path} is missing: the ${kind.name} is unfinished; run its command again`);
  return readAs(path, (bytes) => {
    const { checksum: _, ...manifest } = JSON.parse(bytes.toString());
    if (!bytes.equals(Buffer.from(encodeManifest(manifest)))) throw new Error("it does not match its own checksum");
    parse(manifestSchema, parseVersioned(bytes.toString(), path, kind));
    return manifest;
  });
}

/** A problem for each file that is not as the manifest says. Only `names` are checked, if given. */
export async function findChangedFiles(
  folder: string,
  kind: FolderKind,
  { files }: Manifest,
  names?: readonly string[],
): Promise<string[]> {
  const problems: string[] = [];
  for (const name of names ?? Object.keys(files)) {
    const path = join(folder, name);
    if (!isFile(path)) problems.push(`${path} is missing`);
    else if ((await recordOfFile(path)).sha256 !== files[name]?.sha256)
      problems.push(`${path} has changed: its SHA-256 is not the manifest's`);
  }
  // Whoever reads a table would get a stray file's rows too. They skip hidden files.
  for (const table of names ? [] : (kind.tables ?? []).filter((name) => existsSync(join(folder, name))))
    for (const name of readdirSync(join(folder, table)))
      if (!name.startsWith(".") && !Object.hasOwn(files, `${table}/${name}`))
        problems.push(`${join(folder, table, name)} is not in the manifest`);
  return problems;
}

/** Gives the manifest of a finished folder, and refuses one that differs from it, in any file or in those named. */
export async function openFinished<Own = object>(folder: string, kind: FolderKind, names?: readonly string[]) {
  const manifest = readManifest<Own>(folder, kind);
  const [problem] = await findChangedFiles(folder, kind, manifest, names);
  if (problem) throw new SalticidError("BAD_FILE", problem);
  return manifest;
}
