// From a data set's name to a checked, imported graph.

import { mkdirSync, statfsSync, statSync } from "node:fs";
import { homedir } from "node:os";
import { dirname, join } from "node:path";
import { choice, parse, section, text } from "../../config/parsing.js";
import { beneath, SalticidError } from "../../errors.js";
import { RUN_OPTIONS } from "../../jobs/options.js";
import { sum } from "../../stats/moments.js";
import { writeFailure } from "../../store/files.js";
import { lockFolder } from "../../store/lock.js";
import { type ImportResult, importConnectome, requireNewFile } from "../import/import.js";
import { bytesMissing, cachedPath, download } from "./download.js";
import { addressSchema, type Dataset, filesOf, readRegistry } from "./registry.js";

export interface FetchOptions {
  /** The new snapshot; NAME.connectome by default. */
  out?: string | undefined;
  /** A file of your own data sets, in place of ours. */
  registry?: string | undefined;
  /** An address that has the same files, under their names. */
  mirror?: string | undefined;
  cache?: string | undefined;
  signal?: AbortSignal | undefined;
  onProgress?: ((progress: { file: string; bytes: number; totalBytes: number }) => void) | undefined;
}

export interface FetchResult extends ImportResult, Pick<Dataset, "licence" | "cite"> {
  name: string;
  files: { path: string; was_cached: boolean }[];
}

const path = text().min(1).optional();
const { signal, onProgress } = RUN_OPTIONS;
const optionsSchema = section({
  out: path,
  registry: path,
  cache: path,
  mirror: addressSchema.optional(),
  signal,
  onProgress,
});

/** In a snapshot. */
const BYTES_PER_EDGE = 9;

const usualCache = () =>
  process.env.SALTICID_CACHE || join(process.env.XDG_CACHE_HOME || join(homedir(), ".cache"), "salticid");

const bytesOf = (dataset: Dataset) => sum(filesOf(dataset).map(({ bytes }) => bytes));

export async function listConnectomes(registry?: string) {
  return [...(await readRegistry(registry))].map(([name, dataset]) => {
    const { title, licence, cite } = dataset;
    return { name, title, bytes: bytesOf(dataset), licence, cite };
  });
}

/** Folders on one disk share its room. */
function requireRoom(needs: readonly [folder: string, bytes: number][]): void {
  for (const own of Map.groupBy(needs, ([folder]) => statSync(folder).dev).values()) {
    const [folder = "."] = own[0] ?? [];
    const [{ bavail, bsize }, needed] = [statfsSync(folder), sum(own.map(([, bytes]) => bytes))];
    const [wanted, free] = [needed, bavail * bsize].map((bytes) => (bytes / 1e6).toFixed(1));
    if (needed > bavail * bsize)
      throw new SalticidError(
        "WRITE_FAILED",
        `${folder}: expected ${wanted} MB free on its disk, got ${free}; make room, or choose another`,
      );
  }
}

export async function fetchConnectome(wanted: string, options: FetchOptions = {}): Promise<FetchResult> {
  const { registry, mirror, cache = usualCache(), ...given } = parse(optionsSchema, options);
  const datasets = await readRegistry(registry);
  const name = beneath(["name"], () => parse(choice([...datasets.keys()]), wanted));
  const dataset = datasets.get(name) as Dataset;
  const { out = `${name}.connectome` } = given;
  requireNewFile(out);
  await Promise.try(() => mkdirSync(cache, { recursive: true })).catch((cause) =>
    Promise.reject(writeFailure(cache, cause)),
  );

  const files: FetchResult["files"] = [];
  const release = lockFolder(cache);
  try {
    const missing = sum(filesOf(dataset).map((own) => bytesMissing(cache, own)));
    requireRoom([
      [cache, missing],
      [dirname(out), BYTES_PER_EDGE * (dataset.expect?.edges ?? 0)],
    ]);
    let earlier = 0;
    for (const own of filesOf(dataset)) {
      const under = (mirror ?? dataset.under ?? "").replace(/\/?$/, "/");
      const url = (!mirror && own.url) || under + encodeURIComponent(own.file);
      const onBytes = (bytes: number) =>
        options.onProgress?.({ file: own.file, bytes: earlier + bytes, totalBytes: bytesOf(dataset) });
      files.push({
        path: cachedPath(cache, own),
        was_cached: await download({ ...own, url, cache, signal: options.signal, onBytes }),
      });
      earlier += own.bytes;
    }
  } finally {
    release();
  }

  const { licence, cite, signs, overrides, expect } = dataset;
  const [edges = "", ...neurons] = files.map((own) => own.path);
  const settings = {
    signs,
    overrides,
    expect,
    unknownSign: dataset.unknown_sign,
    minCount: dataset.min_count,
    dropUnknown: dataset.drop_unknown,
  };
  return {
    name,
    ...(await importConnectome({ edges, neurons, out, dataset: name, licence, ...settings })),
    licence,
    cite,
    files,
  };
}
