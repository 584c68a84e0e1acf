// JSON files that say their format and version.

import * as z from "zod";
import { parse } from "../config/parsing.js";
import { SalticidError } from "../errors.js";
import { readAs } from "./files.js";

export interface Versioned {
  /** Such as "salticid bundle". */
  format: string;
  /** The one that is written. Every earlier one is read. */
  version: number;
}

export const toJson = (value: unknown) => `${JSON.stringify(value, null, 1)}\n`;

/** `name` is what messages call the file. */
export function parseVersioned(text: string, name: string, { format, version }: Versioned) {
  const json = JSON.parse(text) as Versioned & Record<string, unknown>;
  const found = parse(z.object({ format: z.literal(format), version: z.int().min(1) }), json).version;
  if (found <= version) return json;
  throw new SalticidError(
    "INCOMPATIBLE",
    `${name} has format version ${found}, and this salticid reads up to version ${version}; upgrade salticid`,
  );
}

export const readVersioned = <T>(
  path: string,
  kind: Versioned,
  decode: (json: ReturnType<typeof parseVersioned>) => T,
) => readAs(path, (bytes) => decode(parseVersioned(bytes.toString(), path, kind)));
