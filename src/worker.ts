// Every kind of job that a queue carries, registered in this one place for its workers.

import { takeJobs, type WorkerOptions } from "./jobs/queue/worker.js";

/** Each module's default export is given the `RemoteWork`, and makes the function that does its tasks. */
const JOB_KINDS = {
  chunk: new URL("./sweep/remote.js", import.meta.url),
  probe: new URL("./connectome/screen/remote.js", import.meta.url),
  training: new URL("./train/remote.js", import.meta.url),
};

/** Runs until `signal` aborts, or until it must refuse a job. Gives the number of jobs done. */
export const work = (options: WorkerOptions) => takeJobs(JOB_KINDS, options);
