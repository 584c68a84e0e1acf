// Text to values, the same for a file as after `--set`.

import { type Document, type LineCounter, parseDocument, visit } from "yaml";
import { recordFrom } from "../parsing.js";

/** Keys stay as they were written, so that `0.10` and `2` are names like any other. */
export function parseYaml(text: string, lineCounter?: LineCounter): Document {
  const options = { prettyErrors: false, merge: true, stringKeys: true, logLevel: "error" } as const;
  return parseDocument(text, lineCounter ? { ...options, lineCounter } : options);
}

/** The first thing wrong with a document, and its offset in the text. */
export function mistakeIn({ errors, warnings }: Document): { offset: number; problem: string } | undefined {
  const [error] = [...errors, ...warnings];
  if (!error) return undefined;
  const isSecond = error.code === "MULTIPLE_DOCS";
  return { offset: error.pos[0], problem: isSecond ? "expected one document, got a second" : error.message };
}

export function valueOfYaml(document: Document): unknown {
  visit(document, {
    Scalar(role, node) {
      const source = node.source ?? "";
      if (role === "key" || node.type !== "PLAIN" || node.tag || !/^[-+]?(\d+|\d{1,3}(_\d{3})+(\.\d+)?)$/.test(source))
        return;
      // A neuron's id has more digits than a number holds.
      const digits = source.replaceAll("_", "");
      node.value = Number(digits) > Number.MAX_SAFE_INTEGER ? digits : Number(digits);
    },
  });
  // Aliases share their value, so each is converted once.
  const converted = new Map<object, unknown>();
  const convert = (value: unknown): unknown => {
    if (!Array.isArray(value) && !(value instanceof Map)) return value;
    if (!converted.has(value)) {
      converted.set(value, undefined);
      const plain = Array.isArray(value)
        ? value.map(convert)
        : recordFrom(new Map([...value].map(([key, part]) => [String(key), convert(part)])));
      converted.set(value, plain);
    }
    if (!converted.get(value)) throw new Error("an alias stands inside what it refers to");
    return converted.get(value);
  };
  return convert(document.toJS({ mapAsMap: true, maxAliasCount: 10_000 }));
}
