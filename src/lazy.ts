// The library's larger functions. Each loads on first use, so that a program that only steps
// environments pays nothing for Parquet, YAML or plots.

/** Plays every episode of a plan under each of its conditions. */
export const sweep: typeof import("./sweep/sweep.js").sweep = async (...parameters) =>
  (await import("./sweep/sweep.js")).sweep(...parameters);

/** Checks a plan, and estimates its time and disk on this machine. */
export const estimate: typeof import("./sweep/estimate.js").estimate = async (...parameters) =>
  (await import("./sweep/estimate.js")).estimate(...parameters);

/** Joins shards into the bundle that one run would have written. */
export const merge: typeof import("./sweep/merge.js").merge = async (...parameters) =>
  (await import("./sweep/merge.js")).merge(...parameters);

/** Checks any folder of results against its hashes and itself, and plays a sample of its episodes again. */
export const verify: typeof import("./results.js").verify = async (...parameters) =>
  (await import("./results.js")).verify(...parameters);

/** Writes a folder's HTML report, and gives its path. */
export const report: typeof import("./results.js").report = async (...parameters) =>
  (await import("./results.js")).report(...parameters);

/** Plays one episode of a bundle, a plan's file or a plan, frame by frame. */
export const replay: typeof import("./sweep/replay.js").replay = async function* (...parameters) {
  yield* (await import("./sweep/replay.js")).replay(...parameters);
};

/** Trains a brain into a folder, or carries on from the checkpoint there. */
export const train: typeof import("./train/train.js").train = async (...parameters) =>
  (await import("./train/train.js")).train(...parameters);

/** Compares a brain with the scripted policies on holdout episodes. */
export const evaluate: typeof import("./train/evaluate.js").evaluate = async (...parameters) =>
  (await import("./train/evaluate.js")).evaluate(...parameters);

/** Scores a policy on scenarios, beside stay and random. */
export const scenarios: typeof import("./scenario/scenarios.js").scenarios = async (...parameters) =>
  (await import("./scenario/scenarios.js")).scenarios(...parameters);

/** Trains variants of a brain over several seeds, and compares them. */
export const ablate: typeof import("./ablate/ablate.js").ablate = async (...parameters) =>
  (await import("./ablate/ablate.js")).ablate(...parameters);

/** Makes a snapshot of a connectome from its published tables. */
export const importConnectome: typeof import("./connectome/import/import.js").importConnectome = async (
  ...parameters
) => (await import("./connectome/import/import.js")).importConnectome(...parameters);

/** Drives a spiking network, lesions it, and compares each lesion with the intact run. */
export const runExperiment: typeof import("./connectome/experiment/run.js").runExperiment = async (...parameters) =>
  (await import("./connectome/experiment/run.js")).runExperiment(...parameters);

/** Runs a learning circuit in the spider beside its four controls. */
export const testClaim: typeof import("./connectome/claim/claim.js").testClaim = async (...parameters) =>
  (await import("./connectome/claim/claim.js")).testClaim(...parameters);

/** Takes jobs from a queue until its signal aborts. */
export const work: typeof import("./worker.js").work = async (...parameters) =>
  (await import("./worker.js")).work(...parameters);
