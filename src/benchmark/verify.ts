// Checks a certificate: each training run, the holdout bundle, and that the results follow from those.

import { join } from "node:path";
import { differenceBetween } from "../store/difference.js";
import { nearlyEqual, type VerifyOptions, verifyFolder } from "../store/verification.js";
import { Bundle, HOLDOUT_FOLDER } from "../sweep/bundle/bundle.js";
import { differenceInPlans } from "../sweep/bundle/plan-file.js";
import { summaryOf } from "../sweep/bundle/resume.js";
import { verifyBundle } from "../sweep/verify.js";
import { readCheckpoint } from "../train/checkpoint.js";
import { verifyTraining } from "../train/verify.js";
import { CERTIFICATE, conclude, RESULTS_FILE } from "./certificate.js";
import { holdoutPlan, readCertificate, runsOf } from "./certify.js";

export const verifyCertificate = (folder: string, options: VerifyOptions) =>
  verifyFolder(folder, CERTIFICATE, async () => {
    const stored = await readCertificate(folder);
    const { ok, files: _, problems, ...holdout } = await verifyBundle(join(folder, HOLDOUT_FOLDER), options);
    if (!ok) return { problems };
    for (const { subfolder, recipe } of runsOf(stored.task)) {
      const path = join(folder, subfolder);
      const found = await verifyTraining(path);
      const difference = found.ok && differenceBetween(readCheckpoint(path).recipe, recipe);
      problems.push(...found.problems, ...(difference ? [`${path} is not of the task's recipe: ${difference}`] : []));
    }
    const bundle = await Bundle.open(join(folder, HOLDOUT_FOLDER));
    const oddPlan = differenceInPlans({ ...bundle.spec, plan: holdoutPlan(folder, stored.task) }, bundle.spec);
    if (oddPlan) return { problems: [...problems, `${bundle.folder} is not a sweep of those brains: ${oddPlan}`] };
    const difference = differenceBetween(stored, conclude(stored.task, await summaryOf(bundle)), nearlyEqual);
    if (difference) problems.push(`${join(folder, RESULTS_FILE)} does not follow from the brains: ${difference}`);
    return { ...holdout, problems };
  });
