// manifest.json: written last, so it marks a bundle as finished, and vouches for every other file.

import * as z from "zod";
import { parse } from "../../config/parsing.js";
import type { Provenance } from "../../engine/node/provenance.js";
import { type FileRecord, recordOf } from "../../store/files.js";

export interface Manifest {
  format: "salticid bundle";
  version: number;
  /** Of the registry. */
  fingerprint: string;
  seeds: string;
  episodes_per_seed: number;
  /** "K/N", or null for a whole sweep. */
  shard: string | null;
  episodes: number;
  steps: number;
  digest: string;
  /** The run that finished the bundle; after a merge, that of each shard. */
  runs: (Provenance & { finished: string; threads: number })[];
  files: Record<string, FileRecord>;
}

const essentials = z.looseObject({
  digest: z.string(),
  runs: z.array(z.looseObject({ salticid: z.string(), node: z.string(), kernel_sha256: z.string() })),
  files: z.record(
    z.string().regex(/^(episodes\/|transitions\/|spikes\/)?\w[\w.-]*$/),
    z.object({ bytes: z.number(), sha256: z.string() }),
  ),
});

/** The manifest vouches for itself too: its last key is the hash of the text that it would have without it. */
export function encodeManifest(
  manifest: Pick<Manifest, "version" | "digest" | "runs" | "files"> & { format: string },
): string {
  const checksum = recordOf(JSON.stringify(manifest, null, 1)).sha256;
  return `${JSON.stringify({ ...manifest, checksum }, null, 1)}\n`;
}

export function decodeManifest(bytes: Buffer): Manifest {
  const { checksum: _, ...manifest } = JSON.parse(bytes.toString());
  if (!bytes.equals(Buffer.from(encodeManifest(manifest)))) throw new Error("it does not match its own checksum");
  parse(essentials, manifest);
  return manifest;
}
