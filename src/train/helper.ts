// The entry point of training's helper threads.

import { workerData } from "piscina";
import { Heap } from "../engine/heap.js";
import { instantiate } from "../engine/kernel.js";
import { helperTask } from "../engine/node/duty.js";
import { performer, type SharedGym } from "./jobs.js";

export default helperTask<SharedGym>(workerData, (shared, thread) =>
  performer(instantiate(shared.module, new Heap(shared.memory), shared.workspaces[thread - 1]), shared),
);
