// YAML and JSON files, and where in one a mistake lies.

import { dirname } from "node:path";
import { type Document, isMap, isNode, isScalar, isSeq, LineCounter, parseDocument, visit } from "yaml";
import { type KeyPath, messageOf, SalticidError } from "../../errors.js";
import { LIMITS } from "../limits.js";
import { spelling } from "../parsing.js";
import { readTextFile } from "./text-file.js";

export interface ConfigFile {
  value: unknown;
  /** What paths inside the file are relative to. */
  folder: string;
  /** "file:line" of a key, or of the nearest thing above it that the file has. */
  placeOf(path: KeyPath): string;
}

function offsetOf(document: Document, path: KeyPath): number {
  let node: unknown = document.contents;
  let offset = 0;
  for (const key of path) {
    if (isMap(node)) {
      const pair = node.items.find(
        (item) => isScalar(item.key) && spelling(String(item.key.value)) === spelling(String(key)),
      );
      // World keys may be written without their heading.
      if (!pair && key === "world") continue;
      offset = (isNode(pair?.key) ? pair.key.range?.[0] : undefined) ?? offset;
      node = pair?.value;
    } else if (isSeq(node)) {
      node = node.items[Number(key)];
      offset = (isNode(node) ? node.range?.[0] : undefined) ?? offset;
    }
  }
  return offset;
}

/** In characters. The YAML parser is a hundred times slower than JSON's. */
const LARGE_JSON = 2 ** 17;

/** JSON is YAML too, so one parser reads both. Only a large JSON file does without it, and so without lines. */
export function readConfigFile(path: string): ConfigFile {
  const isJson = /\.json(\.gz)?$/i.test(path);
  const text = readTextFile(path, isJson ? LIMITS.jsonFileBytes : LIMITS.textFileBytes).replace(/\r\n?/g, "\n");
  if (isJson && text.length > LARGE_JSON) {
    try {
      return { value: JSON.parse(text), folder: dirname(path), placeOf: () => path };
    } catch (cause) {
      throw new SalticidError("BAD_FILE", `${path}: not valid JSON: ${messageOf(cause)}`, { cause });
    }
  }
  const lineCounter = new LineCounter();
  const document = parseDocument(text, { lineCounter, prettyErrors: false, merge: true, logLevel: "silent" });
  const at = (offset: number) => `${path}:${lineCounter.linePos(offset).line}`;
  const [error] = [...document.errors, ...document.warnings];
  if (error) throw new SalticidError("BAD_FILE", `${at(error.pos[0])}: not valid YAML or JSON: ${error.message}`);
  try {
    // A neuron's id has more digits than a number holds.
    visit(document, {
      Scalar(_, node) {
        if (typeof node.value === "number" && node.value > Number.MAX_SAFE_INTEGER && /^\d+$/.test(node.source ?? ""))
          node.value = node.source;
      },
    });
    return {
      value: document.toJS({ maxAliasCount: 10_000 }),
      folder: dirname(path),
      placeOf: (keys) => at(offsetOf(document, keys)),
    };
  } catch (cause) {
    throw new SalticidError("BAD_FILE", `${path}: not valid YAML or JSON: ${messageOf(cause)}`, { cause });
  }
}
