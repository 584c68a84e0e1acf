// Loads a policy module, with the files beside it that it imports. They are evaluated from their text, so that every
// thread and every worker runs exactly the code that the bundle keeps.

import { Console } from "node:console";
import { createRequire } from "node:module";
import { basename, dirname, join, resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { compileFunction, createContext, Script } from "node:vm";
import { LIMITS } from "../../config/limits.js";
import { readTextFile } from "../../config/node/text-file.js";
import { isFile } from "../../store/files.js";
import { encodeCode } from "../code.js";
import { allow, allowStored, evaluate, type ModuleHost } from "../evaluate.js";
import { NO_ANSWER } from "../module.js";

const caller = { script: new Script("work()"), context: createContext({ work: undefined }) };

function withDeadline<T>(work: () => T): T {
  caller.context.work = work;
  try {
    return caller.script.runInContext(caller.context, { timeout: 1000 * LIMITS.policySeconds, displayErrors: false });
  } catch (error) {
    if ((error as NodeJS.ErrnoException | undefined)?.code !== "ERR_SCRIPT_EXECUTION_TIMEOUT") throw error;
    throw new Error(NO_ANSWER);
  }
}

const hostIn = (folder: string): ModuleHost => ({
  folder,
  // Standard output may be one JSON document.
  console: new Console(process.stderr),
  requirePackage: (name) => createRequire(name === "salticid" ? import.meta.url : join(folder, "policy.js"))(name),
  urlOf: (name) => pathToFileURL(join(folder, name)).href,
  compile: (body, parameters, filename) => compileFunction(body, parameters, { filename }) as () => unknown,
  withDeadline,
});

/** Gives the policy's bytes, which may then be run. */
export function readModule(path: string): Uint8Array {
  const [folder, entry, files] = [resolve(dirname(path)), basename(path), new Map<string, string>()];
  const host = hostIn(folder);
  const exported = evaluate(entry, host, (name) => {
    // Line endings are no part of what it does, and must not change its hash.
    if (!files.has(name) && isFile(join(folder, name)))
      files.set(name, readTextFile(join(folder, name)).replace(/\r\n?/g, "\n"));
    return files.get(name);
  });
  const bytes = encodeCode({
    language: "javascript",
    params: exported.params,
    extensions: exported.extensions,
    lanes: 1,
    files,
  });
  allow(bytes, entry, host, exported);
  return bytes;
}

/** For a thread or a worker that has been told to run a module's bytes. */
export const allowModule = (bytes: Uint8Array, folder: string) => allowStored(bytes, hostIn(folder));
