// Sweeps into a folder, keeping whatever an earlier run finished there.

import { existsSync } from "node:fs";
import { join } from "node:path";
import { provenance } from "../../engine/node/provenance.js";
import type { Span } from "../chunks.js";
import { makePass, type PassOptions, type PassResult } from "../pass.js";
import { Bundle, CSV_FILE, findChangedFiles, MANIFEST_FILE, partName, readManifest } from "./bundle.js";
import type { Charter } from "./plan-file.js";
import { BundleWriter } from "./writer.js";

/** Tells which files differ from an earlier manifest. With none, nothing is known to have changed. */
async function changesIn(folder: string): Promise<(name: string) => boolean> {
  if (!existsSync(join(folder, MANIFEST_FILE))) return () => false;
  try {
    const changed = await findChangedFiles(folder, readManifest(folder));
    return (name) => changed.has(name);
  } catch {
    return () => true;
  }
}

export async function sweepInto(folder: string, charter: Charter, options: PassOptions): Promise<PassResult> {
  const writer = await BundleWriter.claim(folder, charter);
  try {
    const csv = options.csv || existsSync(join(folder, CSV_FILE));
    // A finished bundle that has been damaged is mended like an unfinished one.
    const finished = await Bundle.open(folder).catch(() => undefined);
    if (finished && (!csv || CSV_FILE in finished.manifest.files)) {
      const summary = finished.readSummary();
      const progress = {
        episodes: summary.episodes,
        totalEpisodes: summary.episodes,
        playedEpisodes: 0,
        playedSteps: 0,
      };
      return { summary, progress, threads: 1, rechecked: 0 };
    }

    // Playing one episode of each part again shows that this kernel agrees with the one that wrote it.
    const sourceOf = (span: Span) => {
      const path = join(folder, partName(span));
      return existsSync(path) ? { sources: [{ path, span }], heal: true, recheck: 1 } : {};
    };
    const hasChanged = await changesIn(folder);
    const result = await makePass(writer.charter, { ...options, csv, writer, sourceOf, hasChanged });
    const run = { ...provenance(), finished: new Date().toISOString(), threads: result.threads };
    await writer.finish(result.summary, [...(finished?.manifest.runs ?? []), run]);
    return result;
  } finally {
    writer.release();
  }
}
