// Loads a policy module, with the files beside it that it imports. They are evaluated from their text, so that every
// thread and every worker runs exactly the code that the bundle keeps.

import { Console } from "node:console";
import { createRequire } from "node:module";
import { basename, dirname, join, posix, resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { compileFunction, createContext, Script } from "node:vm";
import { transform } from "sucrase";
import * as z from "zod";
import { LIMITS } from "../../config/limits.js";
import { readTextFile } from "../../config/node/text-file.js";
import { choice, expecting, parse } from "../../config/parsing.js";
import { messageOf, quote, SalticidError } from "../../errors.js";
import { EXTENSIONS } from "../../registry/extensions.js";
import { isFile } from "../../store/files.js";
import { allowToRun, decodeCode, encodeCode } from "../code.js";
import { type LoadedModule, moduleController, type PolicyFactory } from "../module.js";

const exportsSchema = z.object({
  default: z.custom<PolicyFactory>(
    (value) => typeof value === "function",
    expecting("a function as the default export"),
  ),
  params: z.record(z.string(), z.json(), expecting("defaults that are plain data")).default({}),
  extensions: z.array(choice(EXTENSIONS), expecting("a list of extensions")).default([]),
});

/** What marks the module's own frames in a stack. */
const SCHEME = "policy:";

const GLOBALS = {
  // Standard output may be one JSON document.
  console: new Console(process.stderr),
  Math: Object.freeze({
    ...Object.fromEntries(Object.getOwnPropertyNames(Math).map((name) => [name, Math[name as keyof Math]])),
    random() {
      throw new Error(
        "Math.random would give other episodes each time; expected the random() that the policy is given",
      );
    },
  }),
};

const caller = { script: new Script("work()"), context: createContext({ work: undefined }) };

function withDeadline<T>(work: () => T): T {
  caller.context.work = work;
  try {
    return caller.script.runInContext(caller.context, { timeout: 1000 * LIMITS.policySeconds, displayErrors: false });
  } catch (error) {
    if ((error as NodeJS.ErrnoException | undefined)?.code !== "ERR_SCRIPT_EXECUTION_TIMEOUT") throw error;
    throw new Error(`expected an answer within ${LIMITS.policySeconds} s, got none; it may loop for ever`);
  }
}

function placeOf(error: unknown): string | undefined {
  return error instanceof Error ? new RegExp(`${SCHEME}(.+?:\\d+)`).exec(error.stack ?? "")?.[1] : undefined;
}

/** As CommonJS, with every line where it was. `import.meta` becomes a parameter. */
export function toCommonJs(name: string, text: string): string {
  if (name.endsWith(".json")) return `module.exports = ${text}`;
  const transforms = /\.[cm]?ts$/.test(name) ? (["typescript", "imports"] as const) : (["imports"] as const);
  try {
    return transform(text, { transforms: [...transforms], disableESTransforms: true }).code.replaceAll(
      "import.meta",
      "import_meta",
    );
  } catch (cause) {
    const line = (cause as { loc?: { line: number } }).loc?.line ?? 1;
    throw new SalticidError(
      "POLICY_FAILED",
      `${name}:${line}: not valid here, or in the function that starts here: ${messageOf(cause).replace(/ \(\d+:\d+\)$/, "")}`,
      {
        cause,
      },
    );
  }
}

/** `read` gives the text of a file by its path from the first one's folder, if there is such a file. */
function evaluate(entry: string, folder: string, read: (name: string) => string | undefined) {
  const modules = new Map<string, { exports: unknown }>();
  const requirePackage = createRequire(join(folder, entry));
  function load(name: string, text: string): unknown {
    const known = modules.get(name);
    if (known) return known.exports;
    const module = { exports: {} };
    modules.set(name, module);
    const require = (wanted: string) => {
      if (!wanted.startsWith("."))
        return wanted === "salticid" ? createRequire(import.meta.url)(wanted) : requirePackage(wanted);
      const path = posix.join(posix.dirname(name), wanted);
      // TypeScript's files are imported by the names that they would be compiled to, or without an ending.
      for (const candidate of [path, path.replace(/js$/, "ts"), `${path}.js`, `${path}.ts`]) {
        const found = read(candidate);
        if (found !== undefined) return load(candidate, found);
      }
      throw new Error(`expected a file to import, got ${quote(wanted)}`);
    };
    const given = {
      module,
      exports: module.exports,
      require,
      import_meta: { url: pathToFileURL(join(folder, name)).href },
      ...GLOBALS,
    };
    // In a block, so that the module may declare any of those names itself.
    const body = `"use strict";{${toCommonJs(name, text.replace(/^#!/, "//"))}\n}`;
    compileFunction(body, Object.keys(given), { filename: SCHEME + name })(...Object.values(given));
    return module.exports;
  }
  try {
    const found = withDeadline(() => load(entry, read(entry) ?? ""));
    return parse(exportsSchema, typeof found === "function" ? { ...found, default: found } : found);
  } catch (cause) {
    if (cause instanceof SalticidError && cause.code !== "BAD_CONFIG") throw cause;
    throw new SalticidError("POLICY_FAILED", `${placeOf(cause) ?? entry}: ${messageOf(cause).split("\n")[0]}`, {
      cause,
    });
  }
}

function allow(bytes: Uint8Array, name: string, folder: string, exported: ReturnType<typeof evaluate>): void {
  const module: LoadedModule = {
    name,
    factory: exported.default,
    extensions: exported.extensions,
    placeOf,
    withDeadline,
  };
  allowToRun(bytes, { folder, install: (arena, params) => moduleController(arena, module, params) });
}

/** Gives the policy's bytes, which may then be run. */
export function readModule(path: string): Uint8Array {
  const [folder, entry, files] = [resolve(dirname(path)), basename(path), new Map<string, string>()];
  const exported = evaluate(entry, folder, (name) => {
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
  allow(bytes, entry, folder, exported);
  return bytes;
}

/** For a thread or a worker that has been told to run a module's bytes. */
export function allowModule(bytes: Uint8Array, folder: string): void {
  const { files } = decodeCode(bytes);
  const [entry = ""] = files.keys();
  allow(
    bytes,
    entry,
    folder,
    evaluate(entry, folder, (name) => files.get(name)),
  );
}
