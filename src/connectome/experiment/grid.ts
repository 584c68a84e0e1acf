// An experiment's grid: the same runs, under each combination of some keys' values.

import { blameChange, type Change, overlap, withChanges } from "../../config/overrides.js";
import { ConfigError } from "../../errors.js";
import { PARAMETER_KEYS } from "../../spiking/parameters.js";
import { cellsOf, gridAxes, nameOf } from "../../sweep/plan/axes.js";
import { parseExperiment, type Settings } from "./schema.js";

/** A folder has one of each of these. */
const FIXED_KEYS = [
  "title",
  "snapshot",
  "snapshot_path",
  "learning.load",
  "trials",
  "readout",
  "grid",
  "screen",
  "trace",
  "checkpoint_steps",
];

export interface Cell {
  name: string;
  values: Record<string, string | number>;
  changesGraph: boolean;
  /** A mistake that the cell's values cause is reported at their place in the grid. */
  resolve<T>(work: (settings: Settings) => T): T;
}

/** A neuron's constant needs no heading, and `rate_hz` stands for that of every Poisson drive in `drive`. */
function spellOut(change: Change, given: Settings): Change[] {
  const { keys, origin } = change;
  const fixed = FIXED_KEYS.find((key) => overlap(key.split("."), keys));
  if (fixed) throw new ConfigError(origin.slice(0, -1), `expected a key that may differ between runs, got ${fixed}`);
  if ("tau_ms" in given || keys.length > 1) return [change];
  if (Object.hasOwn(PARAMETER_KEYS, keys[0] ?? "")) return [{ ...change, keys: ["parameters", ...keys] }];
  if (keys[0] !== "rate_hz") return [change];
  const places = given.drive.flatMap(({ rate_hz }, at) => (rate_hz === undefined ? [] : String(at)));
  if (places.length > 0) return places.map((at) => ({ ...change, keys: ["drive", at, "rate_hz"] }));
  throw new ConfigError(
    origin.slice(0, -1),
    "expected a Poisson `drive` beside the grid, or a whole key such as phases.0.drive.0.rate_hz",
  );
}

export function cellsIn(given: Settings): Cell[] {
  const axes = gridAxes(given.grid ?? {}, () => undefined);
  return cellsOf(axes).map((positions) => {
    const levels = axes.map(({ levels }, axis) => levels[positions[axis] as number] as (typeof levels)[number]);
    const changes = levels.flatMap((level) => level.changes.flatMap((change) => spellOut(change, given)));
    const labels = levels.map(({ label }) => label);
    return {
      name: nameOf(axes, labels),
      values: Object.fromEntries(axes.map(({ key }, axis) => [key, labels[axis] as string | number])),
      changesGraph: changes.some(({ keys }) => ["circuit", "neurons", "edges"].includes(keys[0] ?? "")),
      resolve(work) {
        try {
          return work(changes.length > 0 ? parseExperiment(withChanges(given, changes)) : given);
        } catch (error) {
          throw (error instanceof ConfigError && blameChange(changes, error)) || error;
        }
      },
    };
  });
}
