// Loads any config from a file or an object, and reports a mistake where the user made it.

import { existsSync } from "node:fs";
import { relative } from "node:path";
import { beneath, ConfigError, SalticidError } from "../../errors.js";
import { blameChange, type Change } from "../overrides.js";
import { isRecord, respell } from "../parsing.js";
import { refuseCount } from "../seeds.js";

/** The keys whose values may be paths. */
const FILE_KEYS = ["map", "policy", "file", "curriculum", "snapshot", "load"];

/** `changes` come from flags. `resolve` applies them, and is told what paths are relative to. */
export async function loadConfig<T>(
  source: unknown,
  changes: readonly Change[],
  resolve: (config: unknown, folder: string, changes: Change[]) => T | Promise<T>,
): Promise<T> {
  const file = typeof source === "string" ? (await import("./config-file.js")).readConfigFile(source) : undefined;
  // A file named by a flag is relative to the working folder, not to the config.
  const rebase = (value: unknown) =>
    file && typeof value === "string" && existsSync(value) ? relative(file.folder, value) || "." : value;
  const rebased = changes.map(({ keys, value, origin }) => {
    if (!FILE_KEYS.includes(keys.at(-1) ?? "")) return { keys, value, origin };
    return { keys, value: Array.isArray(value) ? value.map(rebase) : rebase(value), origin };
  });
  try {
    // A program that passes a number may well be looping over seeds, so only what a person typed is doubted.
    const written = isRecord(file?.value) ? respell(file.value, ["seeds"]).seeds : undefined;
    beneath(["seeds"], () => refuseCount(changes.find(({ keys }) => keys.join() === "seeds")?.value ?? written));
    return await resolve((file ? file.value : source) ?? {}, file?.folder ?? ".", rebased);
  } catch (error) {
    if (!(error instanceof ConfigError) || String(error.path[0]).startsWith("--")) throw error;
    const located = file && new SalticidError("BAD_CONFIG", `${file.placeOf(error.path)}: ${error.message}`);
    throw blameChange(changes, error) ?? located ?? error;
  }
}
