// The sweep's public functions. Each loads on first use, so that a program that only steps
// environments pays nothing for Parquet, YAML or plots.

/** Plays every episode of a plan under each of its conditions. */
export const sweep: typeof import("./sweep.js").sweep = async (...parameters) =>
  (await import("./sweep.js")).sweep(...parameters);

/** Checks a plan, and estimates its time and disk on this machine. */
export const estimate: typeof import("./estimate.js").estimate = async (...parameters) =>
  (await import("./estimate.js")).estimate(...parameters);

/** Joins shards into the bundle that one run would have written. */
export const merge: typeof import("./merge.js").merge = async (...parameters) =>
  (await import("./merge.js")).merge(...parameters);

/** Checks a bundle's hashes and summary, and plays a sample of its episodes again. */
export const verify: typeof import("./verify.js").verify = async (...parameters) =>
  (await import("./verify.js")).verify(...parameters);

/** Writes a bundle's HTML report, and gives its path. */
export const report: typeof import("./report/report.js").report = async (...parameters) =>
  (await import("./report/report.js")).report(...parameters);

/** Plays one episode of a bundle, a plan's file or a plan, frame by frame. */
export const replay: typeof import("./replay.js").replay = async function* (...parameters) {
  yield* (await import("./replay.js")).replay(...parameters);
};
