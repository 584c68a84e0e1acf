// The entry point of training's helper threads.

import { workerData } from "piscina";
import { Heap } from "../engine/heap.js";
import { instantiate } from "../engine/kernel.js";
import { workerLoop } from "../engine/node/worker-loop.js";
import { performer, type SharedTrainer } from "./jobs.js";

export default workerLoop<SharedTrainer>(workerData, (shared, thread) =>
  performer(instantiate(shared.module, new Heap(shared.memory), shared.workspaces[thread - 1]), shared),
);
