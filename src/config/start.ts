// A start state: fields of `VectorEnv.state`, laid over an ordinary reset.

import type * as z from "zod";
import { LIMITS } from "./limits.js";
import { choice, flag, list, real, section, whole } from "./parsing.js";

const pair = (min: number, max: number) => list(whole(min, max), 2, 2, "numbers, x and y");
const cell = pair(0, LIMITS.mapSide - 1);
const direction = pair(-1, 1);
const share = real(0, 1);
const ticks = whole(0, LIMITS.memoryTicks);
const brief = whole(0, 100);

const optional = <Shape extends Record<string, z.ZodType>>(shape: Shape) =>
  Object.fromEntries(Object.entries(shape).map(([key, schema]) => [key, schema.optional()])) as {
    [Key in keyof Shape]: z.ZodOptional<Shape[Key]>;
  };

const predator = section({
  cell,
  mode: choice(["PATROL", "ORIENT", "CHASE", "INVESTIGATE", "WAIT", "RECOVER"]).default("PATROL"),
  mode_ticks: ticks.default(0),
  patrol: cell.nullable().default(null),
  last_seen: cell.nullable().default(null),
  probe: cell.nullable().default(null),
  post: cell.nullable().default(null),
  probed: brief.default(0),
  ambush: brief.default(0),
  recover: brief.default(0),
  streak: ticks.default(0),
  failures: brief.default(0),
  reach: whole(1, LIMITS.smellRange).optional().describe("Its senses' range by default; 512 is unlimited"),
});

const memory = section({ cell, age: ticks.default(0) }).nullable();
const trace = section({ cell, age: ticks.default(0), certainty: share, heading: direction }).nullable();

const FIELDS = optional({
  cell,
  heading: direction,
  last_move: direction,
  scan_age: ticks.nullable(),
  momentum: share,
  health: real(1e-9, 1),
  hunger: share,
  fatigue: share,
  sleep_debt: share,
  recent_pain: share,
  recent_contact: share,
  sleep_phase: choice(["AWAKE", "SETTLING", "RESTING", "DEEP_SLEEP"]),
  rest_streak: ticks,
  alarmed: flag(),
  escape_bonus_pending: flag(),
  meals: ticks,
  bites: ticks,
  sightings: ticks,
  escapes: ticks,
  sleep_ticks: ticks,
  shelter_entries: ticks,
  food: list(cell, 1, LIMITS.foods, "cells"),
  predators: list(predator, 1, LIMITS.predators, "predators"),
  memories: section(optional({ food: memory, shelter: memory, predator: memory, escape: memory })),
  traces: section(optional({ food: trace, shelter: trace, predator: trace })),
});

export const startSchema = section({
  tick: ticks.default(0),
  ...FIELDS,
  respawn_cells: list(cell, 1, LIMITS.foods, "cells").optional(),
});

/** The same, for the middle of an episode. */
export const stateChangeSchema = section({ tick: ticks.optional(), ...FIELDS });

export type StateChange = z.output<typeof stateChangeSchema>;
export type StartState = z.output<typeof startSchema>;
