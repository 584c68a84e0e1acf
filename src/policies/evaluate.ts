// Evaluates a policy module from the text of its files, in Node or in a browser.

import * as z from "zod";
import { choice, expecting, parse } from "../config/parsing.js";
import { messageOf, quote, SalticidError } from "../errors.js";
import { EXTENSIONS } from "../registry/extensions.js";
import { transform } from "../vendor/sucrase.js";
import { allowToRun, decodeCode } from "./code.js";
import { type LoadedModule, moduleController, type PolicyFactory } from "./module.js";

/** What Node and a browser do differently. */
export interface ModuleHost extends Pick<LoadedModule, "withDeadline"> {
  /** Where packages are found from, if there are any. */
  folder?: string;
  console: unknown;
  requirePackage(name: string): unknown;
  urlOf(name: string): string;
  /** Stacks must give `filename`, and the lines of `body`. */
  compile(body: string, parameters: string[], filename: string): (...values: unknown[]) => unknown;
}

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
  Math: Object.freeze({
    ...Object.fromEntries(Object.getOwnPropertyNames(Math).map((name) => [name, Math[name as keyof Math]])),
    random() {
      throw new Error(
        "Math.random would give other episodes each time; expected the random() that the policy is given",
      );
    },
  }),
};

function placeOf(error: unknown): string | undefined {
  const place =
    error instanceof Error ? new RegExp(`${SCHEME}([^\\s]+?:\\d+)`).exec(error.stack ?? "")?.[1] : undefined;
  return place && decodeURI(place);
}

/** As CommonJS, with every line where it was. `import.meta` becomes a parameter. */
function toCommonJs(name: string, text: string): string {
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

/** The path that the file `importer` means by `relative`. It may lead out of the first file's folder. */
function pathFrom(importer: string, relative: string): string {
  const path = importer.split("/").slice(0, -1);
  for (const part of relative.split("/")) {
    if (part === ".." && path.length > 0 && path.at(-1) !== "..") path.pop();
    else if (part !== "." && part !== "") path.push(part);
  }
  return path.join("/");
}

/** `read` gives the text of a file by its path from the first one's folder, if there is such a file. */
export function evaluate(entry: string, host: ModuleHost, read: (name: string) => string | undefined) {
  const modules = new Map<string, { exports: unknown }>();
  function load(name: string, text: string): unknown {
    const known = modules.get(name);
    if (known) return known.exports;
    const module = { exports: {} };
    modules.set(name, module);
    const require = (wanted: string) => {
      if (!wanted.startsWith(".")) return host.requirePackage(wanted);
      const path = pathFrom(name, wanted);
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
      import_meta: { url: host.urlOf(name) },
      console: host.console,
      ...GLOBALS,
    };
    // In a block, so that the module may declare any of those names itself.
    const body = `"use strict";{${toCommonJs(name, text.replace(/^#!/, "//"))}\n}`;
    host.compile(body, Object.keys(given), SCHEME + encodeURI(name))(...Object.values(given));
    return module.exports;
  }
  try {
    const found = host.withDeadline(() => load(entry, read(entry) ?? ""));
    return parse(exportsSchema, typeof found === "function" ? { ...found, default: found } : found);
  } catch (cause) {
    if (cause instanceof SalticidError && cause.code !== "BAD_CONFIG") throw cause;
    throw new SalticidError("POLICY_FAILED", `${placeOf(cause) ?? entry}: ${messageOf(cause).split("\n")[0]}`, {
      cause,
    });
  }
}

export function allow(
  bytes: Uint8Array,
  name: string,
  { folder, withDeadline }: ModuleHost,
  exported: ReturnType<typeof evaluate>,
): void {
  const module: LoadedModule = {
    name,
    factory: exported.default,
    extensions: exported.extensions,
    placeOf,
    withDeadline,
  };
  allowToRun(bytes, { folder, install: (arena, params) => moduleController(arena, module, params) });
}

/** Evaluates the files that the bytes hold, and lets them be run. */
export function allowStored(bytes: Uint8Array, host: ModuleHost): void {
  const { files } = decodeCode(bytes);
  const [entry = ""] = files.keys();
  allow(
    bytes,
    entry,
    host,
    evaluate(entry, host, (name) => files.get(name)),
  );
}
