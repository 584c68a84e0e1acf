// The entry point of the helper threads that share a kernel's memory.

import { workerData } from "piscina";
import { Heap } from "../heap.js";
import { instantiate } from "../kernel.js";
import type { SharedKernel } from "./kernel-workers.js";
import { workerLoop } from "./worker-loop.js";

const { performer } = await import(workerData.context.source);

export default workerLoop<SharedKernel>(workerData, ({ module, memory, workspaces, work }, thread) =>
  performer(instantiate(module, new Heap(memory), workspaces[thread - 1]), work),
);
