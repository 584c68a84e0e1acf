import { readFileSync, statSync } from "node:fs";
import { legacyHookDecode } from "@exodus/bytes/encoding-lite.js";
import { messageOf, SalticidError } from "../../errors.js";
import { LIMITS } from "../limits.js";

/** UTF-8, unless a byte order mark says otherwise. */
export function readTextFile(path: string): string {
  try {
    const stats = statSync(path);
    if (stats.isDirectory()) throw new Error("expected a file, got a folder");
    if (stats.size > LIMITS.textFileBytes)
      throw new Error(`expected at most ${LIMITS.textFileBytes} bytes, got ${stats.size}`);
    return legacyHookDecode(readFileSync(path), "utf-8");
  } catch (cause) {
    const missing = (cause as NodeJS.ErrnoException).code === "ENOENT";
    throw new SalticidError("BAD_FILE", `${path}: ${missing ? "no such file" : messageOf(cause)}`, { cause });
  }
}
