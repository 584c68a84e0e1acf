// Checks a bundle against its hashes, its own rows, and the simulator.

import { createHash, randomInt } from "node:crypto";
import { join } from "node:path";
import { differenceBetween } from "../store/difference.js";
import { readAs } from "../store/files.js";
import { MANIFEST_FILE } from "../store/manifest.js";
import { type Findings, nearlyEqual, type VerifyOptions, verifyFolder } from "../store/verification.js";
import {
  BUNDLE,
  Bundle,
  type BundleManifest,
  CSV_FILE,
  partName,
  SUMMARY_FILE,
  spansOf,
  TRANSITIONS_FOLDER,
} from "./bundle/bundle.js";
import { describeOutdated, outdatedIn, unplayableIn } from "./bundle/revisions.js";
import { makePass } from "./pass.js";
import type { Span } from "./spans.js";
import type { Estimate, Summary } from "./summary.js";

const USUAL_SAMPLE = 2000;

/** Format 1 found intervals and survival curves in other ways, and is held only to what both have. */
function withoutIntervals({ title, seeds, episodes, steps, digest, conditions }: Summary) {
  const plain = (estimates: Record<string, Estimate> | null) =>
    estimates &&
    Object.fromEntries(Object.entries(estimates).map(([name, { n, mean, sd }]) => [name, { n, mean, sd }]));
  const shorn = conditions.map(({ survival_curve: _, metrics, effects, ...condition }) => ({
    ...condition,
    metrics: plain(metrics),
    effects: plain(effects),
  }));
  return { title, seeds, episodes, steps, digest, conditions: shorn };
}

async function checkContents(bundle: Bundle, { sample = USUAL_SAMPLE, ...options }: VerifyOptions): Promise<Findings> {
  const { folder, manifest, spec } = bundle;
  const isCurrent = manifest.version === BUNDLE.version;
  const share = sample === "all" ? 1 : sample / manifest.episodes;
  const spans = spansOf(spec);
  const start = randomInt(spans.length);
  const canRecord = unplayableIn(spec).size === 0;
  const picked = new Set(
    spans.filter((_, at) => (at + start) % spans.length < share * spans.length).map(({ first }) => first),
  );
  const sourceOf = (span: Span) => ({
    sources: [bundle.partOf(span)],
    recheck: Math.max(1, Math.ceil(share * (span.end - span.first))),
    audit: {
      hasMaps: isCurrent,
      ...(spec.transitions && {
        transitions: {
          path: join(folder, partName(span, TRANSITIONS_FOLDER)),
          replay: canRecord && picked.has(span.first),
        },
      }),
    },
  });
  const [csv, hashes] = [manifest.files[CSV_FILE], [createHash("sha256"), createHash("sha256")] as const];
  const hashCsv = (text: string) => {
    hashes[0].update(text);
    // Some releases did not quote a name for a space at its start or end.
    hashes[1].update(text.replace(/(?<=^|,)"( [^",\r\n]*|[^",\r\n]* )"(?=,)/gm, "$1"));
  };
  const onCsv = csv && hashCsv;
  const { summary, rechecked } = await makePass(spec, { ...options, sourceOf, onCsv });

  const comparable = isCurrent ? (whole: Summary) => whole : withoutIntervals;
  const difference = differenceBetween(
    readAs(join(folder, SUMMARY_FILE), (bytes) => comparable(JSON.parse(bytes.toString()))),
    comparable(summary),
    nearlyEqual,
  );
  const problems = [
    summary.digest !== manifest.digest && `${join(folder, MANIFEST_FILE)} has another digest than the rows`,
    difference && `${join(folder, SUMMARY_FILE)} does not follow from the rows: ${difference}`,
    csv &&
      hashes.every((hash) => hash.digest("hex") !== csv.sha256) &&
      `${join(folder, CSV_FILE)} does not hold the bundle's rows`,
  ];
  const notes = [
    ...outdatedIn(spec).map(describeOutdated),
    !isCurrent &&
      `the intervals in ${join(folder, SUMMARY_FILE)} are of format 1, and may be too narrow; salticid report gives the right ones`,
  ];
  return {
    problems: problems.filter((problem) => typeof problem === "string"),
    notes: notes.filter((note) => typeof note === "string"),
    episodes: summary.episodes,
    rerun_episodes: rechecked,
    digest: summary.digest,
  };
}

export const verifyBundle = (folder: string, options: VerifyOptions) =>
  verifyFolder<BundleManifest>(folder, BUNDLE, (manifest) => checkContents(new Bundle(folder, manifest), options));
