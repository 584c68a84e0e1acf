// The entry point of a VectorEnv's helper threads.

import { workerData } from "piscina";
import { Heap } from "../heap.js";
import { instantiate } from "../kernel.js";
import { performer, type SharedBatch } from "./slices.js";
import { workerLoop } from "./worker-loop.js";

export default workerLoop<SharedBatch>(workerData, (shared, thread) =>
  performer(instantiate(shared.module, new Heap(shared.memory), shared.workspaces[thread - 1]), shared),
);
