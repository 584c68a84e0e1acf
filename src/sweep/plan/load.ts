// Loads a plan from a file or an object, and reports a mistake where the user made it.

import { resolve } from "node:path";
import { resolveWorldWithFiles } from "../../config/node/map-file.js";
import { isRecord, respell } from "../../config/parsing.js";
import { loadKernel } from "../../engine/node/load.js";
import { ConfigError, SalticidError } from "../../errors.js";
import { Player } from "../player.js";
import type { Change } from "./axes.js";
import { type Plan, resolvePlan } from "./plan.js";
import type { PlanConfig } from "./schema.js";

/** A plan, or the path of a YAML or JSON file that holds one. */
export type PlanSource = PlanConfig | string;

/** What the command line lays over a plan. Each change's origin is the flag that asked for it. */
export interface PlanFlags {
  seeds?: string | undefined;
  episodes?: unknown;
  changes?: Change[];
}

export interface LoadedPlan {
  plan: Plan;
  /** Building it is the last of the checks, so it may as well be used. */
  player: Player;
}

export async function loadPlan(
  source: PlanSource = {},
  { changes = [], ...flags }: PlanFlags = {},
): Promise<LoadedPlan> {
  const file =
    typeof source === "string" ? (await import("../../config/node/config-file.js")).readConfigFile(source) : undefined;
  const config = (file ? file.value : source) ?? {};
  const flagged = Object.fromEntries(Object.entries(flags).filter(([, value]) => value !== undefined));
  // A map named by a flag is relative to the working folder, not to the file.
  const overrides = changes.map((change) =>
    file && change.keys.join() === "map" && typeof change.value === "string" && /[./\\]/.test(change.value)
      ? { ...change, value: resolve(change.value) }
      : change,
  );
  try {
    const merged = isRecord(config) ? { ...respell(config, Object.keys(flagged)), ...flagged } : config;
    const { plan, blame } = resolvePlan(merged, (world) => resolveWorldWithFiles(world, file?.folder), overrides);
    return { plan, player: new Player(plan.conditions, loadKernel, blame) };
  } catch (error) {
    if (!(error instanceof ConfigError)) throw error;
    const key = String(error.path[0]);
    if (Object.hasOwn(flagged, key)) throw new ConfigError([`--${key}`], error.problem);
    throw file && !key.startsWith("--")
      ? new SalticidError("BAD_CONFIG", `${file.placeOf(error.path)}: ${error.message}`)
      : error;
  }
}
