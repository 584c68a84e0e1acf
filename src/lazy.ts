// The library's larger functions. Each loads on first use, so that a program that only steps
// environments pays nothing for Parquet, YAML or plots.

function lazy<Name extends string, Module extends Record<Name, (...parameters: never) => Promise<unknown>>>(
  load: () => Promise<Module>,
  name: Name,
) {
  return (async (...parameters: never) => Reflect.apply((await load())[name], undefined, parameters)) as Module[Name];
}

/** Plays every episode of a plan under each of its conditions. */
export const sweep = lazy(() => import("./sweep/sweep.js"), "sweep");

/** Finds what each of a policy's senses or modules adds, from every combination of lesions. */
export const attribute = lazy(() => import("./sweep/attribution/attribute.js"), "attribute");

/** Checks a plan, and estimates its time and disk on this machine. */
export const estimate = lazy(() => import("./sweep/estimate.js"), "estimate");

/** Joins shards into the bundle that one run would have written. */
export const merge = lazy(() => import("./results.js"), "merge");

/** Checks any folder of results against its hashes and itself, and plays a sample of its episodes again. */
export const verify = lazy(() => import("./results.js"), "verify");

/** Writes a folder's HTML report, and gives its path. */
export const report = lazy(() => import("./results.js"), "report");

/** Plays one episode of a bundle, a plan's file or a plan, frame by frame. */
export const replay: typeof import("./sweep/replay.js").replay = async function* (...parameters) {
  yield* (await import("./sweep/replay.js")).replay(...parameters);
};

/** Finds a bundle's episodes by their columns. */
export const findEpisodes: typeof import("./sweep/find.js").findEpisodes = async (...parameters) =>
  (await import("./sweep/find.js")).findEpisodes(...parameters);

/** Trains a brain into a folder, or carries on from the checkpoint there. */
export const train = lazy(() => import("./train/train.js"), "train");

/** Compares a brain with the scripted policies on holdout episodes. */
export const evaluate = lazy(() => import("./train/evaluate.js"), "evaluate");

/** Scores a policy on scenarios, beside stay and random. */
export const scenarios = lazy(() => import("./scenario/scenarios.js"), "scenarios");

/** Trains variants of a brain over several seeds, and compares them. */
export const ablate = lazy(() => import("./ablate/ablate.js"), "ablate");

/** Lists the benchmark's tasks. */
export const tasks = async () => (await import("./benchmark/suite.js")).listTasks();

/** Scores a policy on the benchmark, beside its baselines. */
export const score = lazy(() => import("./benchmark/score.js"), "score");

/** Earns the benchmark's certificate again. */
export const certify = lazy(() => import("./benchmark/certify.js"), "certify");

/** Makes a snapshot of a connectome from its published tables. */
export const importConnectome = lazy(() => import("./connectome/import/import.js"), "importConnectome");

/** Downloads a published connectome, checks its files and imports them. */
export const fetchConnectome = lazy(() => import("./connectome/fetch/fetch.js"), "fetchConnectome");

/** Plays a stimulus under declared conditions, and gives each claim a verdict. */
export const runAssay = lazy(() => import("./assay/run.js"), "runAssay");

/** Drives a spiking network, lesions it, and compares each lesion with the intact run. */
export const runExperiment = lazy(() => import("./connectome/experiment/run.js"), "runExperiment");

/** Runs a learning circuit in the spider or the hexapod, beside its four controls. */
export const testClaim = lazy(() => import("./claims.js"), "testClaim");

/** Takes jobs from a queue until its signal aborts. */
export const work = lazy(() => import("./worker.js"), "work");
