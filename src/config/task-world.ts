// Lays a world's own keys over those of the benchmark task that it names.

import { beneath, ConfigError } from "../errors.js";
import type { Split } from "./map-pool.js";
import { changesIn, splitKey, withChanges } from "./overrides.js";
import { isRecord, parse, respell, spelling, whole } from "./parsing.js";
import { choicesIn } from "./randomise.js";
import { LEVELS, TASKS, type TaskName } from "./tasks.js";

export const levelSchema = whole(1, LEVELS.length);

/** The benchmark task that a world's config names, if any. */
export function taskIn(config: unknown): TaskName | undefined {
  const { task } = isRecord(config) ? respell(config, ["task"]) : { task: undefined };
  return typeof task === "string" && Object.hasOwn(TASKS, spelling(task)) ? (spelling(task) as TaskName) : undefined;
}

/** A config that names no benchmark task is left as it is. `usualSplit` is for the task's own layouts. */
export function withTask(config: unknown, usualSplit: Split): unknown {
  const name = taskIn(config);
  if (!isRecord(config)) return config;
  const { task: _, level, ...own } = respell(config, ["task", "level", "split", "randomise"]);
  if (!name) {
    if (level === undefined) return config;
    throw new ConfigError(["level"], `expected a task beside it, one of ${Object.keys(TASKS).join(", ")}`);
  }
  const { world, knob, levels } = TASKS[name];
  const value = levels[beneath(["level"], () => parse(levelSchema.default(1), level)) - 1];
  const changes = changesIn(own).filter((change) => change.value !== undefined);
  const drawn = isRecord(own.randomise) ? choicesIn(own.randomise) : [];
  const rival = [...changes, ...drawn].find(({ keys }) => keys.join(".") === knob);
  if (rival && level !== undefined)
    throw new ConfigError(["level"], `would change nothing, as ${knob} is given; expected one or the other`);
  const hasOwnMaps = changes.some(({ keys }) => keys[0] === "map" && (keys[1] ?? "pool") === "pool");
  const layers = [
    [{ keys: splitKey(knob), value }, ...(hasOwnMaps ? [] : [{ keys: ["split"], value: usualSplit }])],
    drawn.map(({ keys }) => ({ keys, value: undefined })),
    changes,
  ];
  return layers.reduce<unknown>((changed, layer) => withChanges(changed, layer), world);
}
