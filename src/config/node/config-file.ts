// YAML and JSON files, and where in one a mistake lies.

import { dirname } from "node:path";
import { type Document, isMap, isNode, isScalar, isSeq, LineCounter } from "yaml";
import { type KeyPath, messageOf, SalticidError } from "../../errors.js";
import { LIMITS } from "../limits.js";
import { spelling } from "../parsing.js";
import { readTextFile } from "./text-file.js";
import { mistakeIn, parseYaml, valueOfYaml } from "./yaml.js";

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

/** Their names may be numbers, which JSON's parser would put in another order. */
const ORDERED_KEYS = /"(conditions|variants|scenarios)"\s*:/i;

/** JSON is YAML too, so one parser reads both. Only a large JSON file does without it, and so without lines. */
export function readConfigFile(path: string): ConfigFile {
  const isJson = /\.json(\.gz)?$/i.test(path);
  const text = readTextFile(path, isJson ? LIMITS.jsonFileBytes : LIMITS.textFileBytes).replace(/\r\n?/g, "\n");
  if (isJson && text.length > LARGE_JSON && (text.length > LIMITS.textFileBytes || !ORDERED_KEYS.test(text))) {
    try {
      return { value: JSON.parse(text), folder: dirname(path), placeOf: () => path };
    } catch (cause) {
      throw new SalticidError("BAD_FILE", `${path}: not valid JSON: ${messageOf(cause)}`, { cause });
    }
  }
  const lineCounter = new LineCounter();
  const document = parseYaml(text, lineCounter);
  const at = (offset: number) => `${path}:${lineCounter.linePos(offset).line}`;
  const mistake = mistakeIn(document);
  if (mistake) {
    // After a key with no value, the parser's offset is still on that key's line.
    const offset = mistake.offset + Math.max(0, text.slice(mistake.offset).search(/\S/));
    throw new SalticidError("BAD_FILE", `${at(offset)}: not valid YAML or JSON: ${mistake.problem}`);
  }
  try {
    return {
      value: valueOfYaml(document),
      folder: dirname(path),
      placeOf: (keys) => at(offsetOf(document, keys)),
    };
  } catch (cause) {
    throw new SalticidError("BAD_FILE", `${path}: not valid YAML or JSON: ${messageOf(cause)}`, { cause });
  }
}
