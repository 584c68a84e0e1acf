import { existsSync } from "node:fs";
import { isAbsolute, join } from "node:path";
import type { Split } from "../map-pool.js";
import { parseMapText } from "../map-text.js";
import { MAPS } from "../maps.js";
import { isRecord, respell, spelling } from "../parsing.js";
import { resolveWorld, type World } from "../world.js";
import { readTextFile } from "./text-file.js";

/** The map in a file, if `map` is the path of one; otherwise `map` itself. */
function readMapIfFile(map: unknown, folder = "."): unknown {
  if (typeof map !== "string" || Object.hasOwn(MAPS, spelling(map))) return map;
  const path = isAbsolute(map) ? map : join(folder, map);
  return /[./\\]/.test(map) || (map !== "" && existsSync(path)) ? parseMapText(readTextFile(path), path) : map;
}

/** As `resolveWorld`, but `map` may name a file, relative to `folder`. */
export function resolveWorldWithFiles(config: unknown = {}, folder = ".", usualSplit?: Split): World {
  if (!isRecord(config)) return resolveWorld(config);
  const world = respell(config, ["map"]);
  return resolveWorld({ ...world, map: readMapIfFile(world.map, folder) }, usualSplit);
}
