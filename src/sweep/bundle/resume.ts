// Sweeps into a folder, keeping whatever an earlier run finished there.

import { existsSync } from "node:fs";
import { join } from "node:path";
import { countSeeds } from "../../config/seeds.js";
import { provenance } from "../../engine/node/provenance.js";
import { makePass, type PassOptions, type PassResult, type RunOptions } from "../pass.js";
import type { Span } from "../spans.js";
import type { Summary } from "../summary.js";
import { BUNDLE, Bundle, type BundleManifest, CSV_FILE, partName, spansOf, TRANSITIONS_FOLDER } from "./bundle.js";
import type { SweepSpec } from "./plan-file.js";
import { describeOutdated, outdatedIn } from "./revisions.js";
import { type BundleFolder, beginBundle, type FolderOptions, finishBundle, useBundleFolder } from "./writer.js";

/** That of an earlier format is worked out again from the rows. */
export async function summaryOf(bundle: Bundle, options: RunOptions = {}): Promise<Summary> {
  if (bundle.manifest.version === BUNDLE.version) return bundle.readStoredSummary();
  return (await makePass(bundle.spec, { ...options, sourceOf: (span) => ({ sources: [bundle.partOf(span)] }) }))
    .summary;
}

async function carryOn(folder: BundleFolder, spec: SweepSpec, options: PassOptions): Promise<PassResult> {
  const earlier = folder.manifest as BundleManifest | undefined;
  // A CSV that an earlier run wrote stays in the bundle, unless someone has made it their own.
  const csv = options.csv || (await folder.isIntact(CSV_FILE));
  await beginBundle(folder, spec);
  const recorded = new Set<number>();
  for (const span of spec.transitions ? spansOf(spec) : [])
    if (await folder.isIntact(partName(span, TRANSITIONS_FOLDER))) recorded.add(span.first);
  // Playing one episode of each part again shows that this kernel agrees with the one that wrote it.
  const sourceOf = (span: Span) => {
    const path = join(folder.path, partName(span));
    const kept = existsSync(path) && { sources: [{ folder: folder.path, span }], heal: true, recheck: 1 };
    return { ...kept, isRecorded: recorded.has(span.first) };
  };
  const result = await makePass(spec, { ...options, csv, folder, sourceOf });
  const run = { ...provenance(), finished: new Date().toISOString(), threads: result.threads };
  await finishBundle(folder, spec, { summary: result.summary, runs: [...(earlier?.runs ?? []), run], csv });
  return result;
}

export const sweepInto = (path: string, wanted: SweepSpec, options: PassOptions & FolderOptions): Promise<PassResult> =>
  useBundleFolder(path, wanted, options, async (folder) => {
    const { held, manifest } = folder;
    if (held && held.revision < wanted.revision) {
      for (const outdated of outdatedIn(held))
        options.onNotice?.(`${path} is begun again, as ${describeOutdated(outdated)}`);
      return carryOn(folder, wanted, options);
    }
    // Only the last part can have grown, and it is played again as a damaged one is.
    if (held && countSeeds(held.plan.seeds) < countSeeds(wanted.plan.seeds))
      return carryOn(folder, { ...held, plan: { ...held.plan, seeds: wanted.plan.seeds } }, options);
    // A sweep that is resumed keeps the chunks and the names that it began with. A damaged one is mended likewise.
    if (!manifest || !(await folder.isFinished()) || (options.csv && !(CSV_FILE in manifest.files)))
      return carryOn(folder, held ?? wanted, options);
    const { threads, signal } = options;
    const summary = await summaryOf(new Bundle(path, manifest as BundleManifest), { threads, signal });
    const progress = { episodes: summary.episodes, totalEpisodes: summary.episodes, playedEpisodes: 0, playedSteps: 0 };
    return { summary, progress, threads: 1, rechecked: 0 };
  });
