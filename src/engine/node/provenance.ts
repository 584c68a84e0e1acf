// What made a result: the software, the kernel and the machine.

import { createHash } from "node:crypto";
import { cpus, release, totalmem } from "node:os";
import { availableCores } from "../../system/cores.js";
import { VERSION } from "../../version.js";
import { BUILDS } from "../kernel.js";
import { kernelBytes } from "./load.js";

/** One SHA-256 over every build of the kernel. */
export const kernelHash = () =>
  BUILDS.reduce((hash, build) => hash.update(kernelBytes(build)), createHash("sha256")).digest("hex");

export const describeMachine = () => ({
  cpu: cpus()[0]?.model.trim() ?? "unknown",
  cores: availableCores(),
  memory_bytes: totalmem(),
  system: `${process.platform} ${release()} ${process.arch}`,
});

export const provenance = () => ({
  salticid: VERSION,
  node: process.versions.node,
  kernel_sha256: kernelHash(),
  machine: describeMachine(),
});

export type Provenance = ReturnType<typeof provenance>;
