// Finds an episode among a bundle's stored actions, fetching only the part that has it.

import { fetchFile } from "../../engine/browser/load.js";
import { SalticidError } from "../../errors.js";
import type { Recording } from "../../rollout/recording.js";
import { unseal } from "../../store/container.js";
import { decodeActions } from "../../sweep/bundle/actions.js";
import { type Catalogue, PART_FORMAT, type StoredPart } from "../catalogue.js";

/** `condition` is a position among the plan's. */
export async function storedRecording(
  { parts }: Catalogue,
  condition: number,
  seed: number,
  episode: number,
): Promise<Recording> {
  const part = parts.findLast((first) => (first.seed - seed || first.episode - episode) <= 0);
  const stored = part && (unseal(PART_FORMAT, await fetchFile(part.file)) as StoredPart);
  const recording =
    stored?.seed.some((own, row) => own === seed && stored.episode[row] === episode) &&
    decodeActions(stored.actions, { seed: Uint32Array.from(stored.seed), episode: Uint32Array.from(stored.episode) })[
      condition
    ];
  if (recording) return recording;
  throw new SalticidError(
    "BAD_ARGUMENT",
    `The bundle has no actions for seed ${seed}, episode ${episode}, and its code is never run. Choose one of its episodes, or another policy.`,
  );
}
