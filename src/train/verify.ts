// Checks that a training run's files follow from its checkpoint, and that its brains score what its curve says.

import { existsSync } from "node:fs";
import { join } from "node:path";
import { SalticidError } from "../errors.js";
import { differenceBetween } from "../store/difference.js";
import { readAs } from "../store/files.js";
import { JOURNAL_FILE } from "../store/journal.js";
import { MANIFEST_FILE } from "../store/manifest.js";
import { collectFindings, type Findings, nearlyEqual, verifyFolder } from "../store/verification.js";
import { CHECKPOINT_FILE, type CurvePoint, filesOf, readCheckpoint, TRAINING } from "./checkpoint.js";
import { roundsOf } from "./recipe.js";
import { bestPointOf } from "./run.js";
import { Validator } from "./validation.js";

async function checkContents(folder: string): Promise<Findings> {
  const checkpoint = readCheckpoint(folder);
  const { recipe, rounds, curve, latest, best } = checkpoint;
  if (rounds < roundsOf(recipe))
    throw new SalticidError("BAD_FILE", `${folder}: the training run is unfinished; run its command again`);
  const files = Object.entries(filesOf(checkpoint));
  const problems = files
    .filter(([name, contents]) => !readAs(join(folder, name), (bytes) => bytes.equals(Buffer.from(contents))))
    .map(([name]) => `${join(folder, name)} is not what ${CHECKPOINT_FILE} holds`);
  const scored = new Map([
    [curve.at(-1) as CurvePoint, latest],
    [bestPointOf(curve), best],
  ]);
  const validator = new Validator(recipe);
  for (const [point, brain] of scored) {
    const difference = differenceBetween(point, { ...point, ...validator.validate(brain) }, nearlyEqual);
    if (difference)
      problems.push(`${join(folder, CHECKPOINT_FILE)} does not replay: after ${point.steps} steps, ${difference}`);
  }
  const each = recipe.validation_episodes * recipe.worlds.length;
  return { problems, files: files.length + 1, episodes: curve.length * each, rerun_episodes: scored.size * each };
}

/** Format 1 had no manifest. Its checkpoint has a checksum of its own, and vouches for the rest. */
export const verifyTraining = (folder: string) =>
  [MANIFEST_FILE, JOURNAL_FILE].some((name) => existsSync(join(folder, name)))
    ? verifyFolder(folder, TRAINING, async () => ({ ...(await checkContents(folder)), files: 5 }))
    : collectFindings(() => checkContents(folder));
