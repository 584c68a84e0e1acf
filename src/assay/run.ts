// Runs an assay, in memory or into a folder, and checks such a folder.

import { join } from "node:path";
import * as z from "zod";
import type { Change } from "../config/overrides.js";
import { parse, section } from "../config/parsing.js";
import { labelsDigestOf } from "../connectome/experiment/description.js";
import { GRAPH_FILE } from "../connectome/experiment/layout.js";
import { ConfigError } from "../errors.js";
import { folderSchema, RUN_OPTIONS } from "../jobs/options.js";
import { encodeGraph } from "../spiking/graph.js";
import { sum } from "../stats/moments.js";
import { differenceBetween } from "../store/difference.js";
import { damagedFile, readAs } from "../store/files.js";
import { OutputFolder } from "../store/folder.js";
import type { FolderKind } from "../store/manifest.js";
import { readVersioned, toJson } from "../store/stored-json.js";
import { nearlyEqual, type VerifyOptions, verifyFolder } from "../store/verification.js";
import { type Assay, loadAssay, resolveAssay } from "./assay.js";
import { type AssayResult, type PlayOptions, playAssay } from "./play.js";
import type { AssayConfig } from "./schema.js";

export const ASSAY: FolderKind = { format: "salticid assay", version: 1, name: "assay", marker: "assay.json" };
export const RESULTS_FILE = "results.json";

export interface AssayOptions extends PlayOptions {
  out?: string | undefined;
}

const optionsSchema = section({
  signal: RUN_OPTIONS.signal,
  onProgress: RUN_OPTIONS.onProgress,
  out: folderSchema.optional(),
});

/** Its `config` is itself an assay, on the folder's own copy of the graph. */
const describe = ({ graph, settings, fromSnapshot }: Assay) => ({
  format: ASSAY.format,
  version: ASSAY.version,
  graph_digest: graph.digest,
  labels_digest: labelsDigestOf(graph),
  config: { ...settings, ...(fromSnapshot && { snapshot: GRAPH_FILE }) },
});

const readDescription = (folder: string) => readVersioned(join(folder, ASSAY.marker), ASSAY, (json) => json);

export function readResults(folder: string): AssayResult {
  const schema = z.looseObject({
    title: z.string(),
    claims: z.array(z.looseObject({ name: z.string(), checks: z.array(z.unknown()) })),
  });
  return readAs(join(folder, RESULTS_FILE), (bytes) =>
    parse(schema, JSON.parse(String(bytes))),
  ) as unknown as AssayResult;
}

/** `source` may be the name of one that ships, or the path of a YAML or JSON file. */
export async function runAssay(
  source: AssayConfig | string,
  options: AssayOptions = {},
  flags: readonly Change[] = [],
): Promise<AssayResult> {
  const { out } = parse(optionsSchema, options);
  const assay = await loadAssay(source, flags);
  if (out === undefined) return playAssay(assay, options);
  const description = describe(assay);
  const files = [...(assay.fromSnapshot ? [GRAPH_FILE] : []), RESULTS_FILE];
  function inspect(refuse: (reason: string) => Error) {
    const difference = differenceBetween(readDescription(out as string), description);
    if (difference) throw refuse(`holds a different assay: ${difference}`);
  }
  return OutputFolder.use(out, { kind: ASSAY, inspect, writes: files }, async (folder) => {
    if (await folder.isFinished()) return readResults(out);
    await folder.write(ASSAY.marker, toJson(description));
    if (assay.fromSnapshot) await folder.write(GRAPH_FILE, encodeGraph(assay.graph));
    const result = await playAssay(assay, options);
    await folder.write(RESULTS_FILE, toJson(result));
    await folder.finish({ digest: result.digest }, files);
    return result;
  });
}

/** An assay is short, so all of it is played again. */
export const verifyAssay = (folder: string, { signal }: VerifyOptions) =>
  verifyFolder(folder, ASSAY, async () => {
    const assay = await resolveAssay(readDescription(folder).config, folder).catch((error) => {
      throw error instanceof ConfigError ? damagedFile(join(folder, ASSAY.marker), error) : error;
    });
    const [stored, again] = [readResults(folder), await playAssay(assay, { signal })];
    const { graph_digest, config_hash } = again.provenance;
    const difference = differenceBetween(
      stored,
      { ...again, provenance: { ...stored.provenance, graph_digest, config_hash } },
      nearlyEqual,
    );
    const episodes = sum(again.claims.map(({ trials, conditions }) => trials * conditions.length));
    const problems = difference ? [`${join(folder, RESULTS_FILE)} does not replay: ${difference}`] : [];
    return { problems, episodes, rerun_episodes: difference ? 0 : episodes, digest: stored.digest };
  });
