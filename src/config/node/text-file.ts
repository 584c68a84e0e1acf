import { readFileSync, statSync } from "node:fs";
import { gunzipSync } from "node:zlib";
import { legacyHookDecode } from "@exodus/bytes/encoding-lite.js";
import { messageOf, SalticidError } from "../../errors.js";
import { LIMITS } from "../limits.js";

/** UTF-8, unless a byte order mark says otherwise. A name that ends in .gz is unzipped. */
export function readTextFile(path: string, limit: number = LIMITS.textFileBytes): string {
  try {
    const stats = statSync(path);
    if (stats.isDirectory()) throw new Error("expected a file, got a folder");
    if (stats.size > limit) throw new Error(`expected at most ${limit} bytes, got ${stats.size}`);
    const bytes = readFileSync(path);
    return legacyHookDecode(/\.gz$/i.test(path) ? gunzipSync(bytes, { maxOutputLength: limit }) : bytes, "utf-8");
  } catch (cause) {
    const missing = (cause as NodeJS.ErrnoException).code === "ENOENT";
    throw new SalticidError("BAD_FILE", `${path}: ${missing ? "no such file" : messageOf(cause)}`, { cause });
  }
}
