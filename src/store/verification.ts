// What `verify` asks of any kind of folder, and what it finds.

import { SalticidError } from "../errors.js";
import { type FolderKind, findChangedFiles, type Manifest, readManifest } from "./manifest.js";

export interface VerifyOptions {
  /** At least how many episodes to play again, spread over every part and condition; 2,000 by default. */
  sample?: number | "all" | undefined;
  threads?: number | undefined;
  signal?: AbortSignal | undefined;
  onProgress?: ((progress: { episodes: number; totalEpisodes: number }) => void) | undefined;
}

export interface Verification {
  ok: boolean;
  /** Each names a file. */
  problems: string[];
  /** What could not be checked, and why. */
  notes: string[];
  files: number;
  /** An experiment's are its trials. */
  episodes: number;
  rerun_episodes: number;
  digest: string | null;
}

export type Findings = Partial<Omit<Verification, "ok">>;

/** Damage that `check` throws becomes a problem. */
export async function collectFindings(check: () => Promise<Findings>): Promise<Verification> {
  const found = await check().catch((error): Findings => {
    if (!(error instanceof SalticidError) || error.code !== "BAD_FILE") throw error;
    return { problems: [error.message] };
  });
  const nothing = { problems: [], notes: [], files: 0, episodes: 0, rerun_episodes: 0, digest: null };
  return { ok: !found.problems?.length, ...nothing, ...found };
}

/** Checks every hash, and only then has `checkContents` see whether the files follow from each other. */
export const verifyFolder = <Own = object>(
  folder: string,
  kind: FolderKind,
  checkContents: (manifest: Manifest & Own) => Promise<Findings>,
): Promise<Verification> =>
  collectFindings(async () => {
    const manifest = readManifest<Own>(folder, kind);
    const problems = await findChangedFiles(folder, kind, manifest);
    return {
      files: Object.keys(manifest.files).length + 1,
      ...(problems.length > 0 ? { problems } : await checkContents(manifest)),
    };
  });

/** Statistics pass through functions whose last digits can differ between versions of Node, and of jStat. */
export const nearlyEqual = (a: unknown, b: unknown) =>
  typeof a === "number" && typeof b === "number" && Math.abs(a - b) <= 1e-7 * Math.max(1, Math.abs(a));
