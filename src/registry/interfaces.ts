// The interfaces: named lists of signals, each read by one part of a brain.

import { describeSignal, type SignalName } from "./signals.js";

export const ACTIONS = [
  "MOVE_UP",
  "MOVE_DOWN",
  "MOVE_LEFT",
  "MOVE_RIGHT",
  "STAY",
  "ORIENT_UP",
  "ORIENT_DOWN",
  "ORIENT_LEFT",
  "ORIENT_RIGHT",
] as const;

export interface Interface {
  name: string;
  observation_key: string;
  role: "proposal" | "context";
  version: number;
  outputs: readonly string[];
  signals: readonly { name: SignalName; min: number; max: number }[];
  /** Set on the diagnostic variants, each a subset of its parent. */
  parent: string | null;
}

interface Definition {
  name: string;
  key: string;
  version: number;
  signals: string;
  /** The signals that the variants v1, v2 and v3 each add. */
  levels?: string[];
}

const DEFINITIONS: Definition[] = [
  {
    name: "visual_cortex",
    key: "visual",
    version: 7,
    signals: `food_visible food_certainty food_occluded food_dx food_dy shelter_visible shelter_certainty
    shelter_occluded shelter_dx shelter_dy predator_visible predator_certainty predator_occluded predator_dx
    predator_dy heading_dx heading_dy foveal_scan_age food_trace_strength food_trace_heading_dx
    food_trace_heading_dy shelter_trace_strength shelter_trace_heading_dx shelter_trace_heading_dy
    predator_trace_strength predator_trace_heading_dx predator_trace_heading_dy predator_motion_salience
    visual_predator_threat olfactory_predator_threat day night`,
    levels: [
      `food_visible food_dx food_dy heading_dx heading_dy`,
      `shelter_visible shelter_dx shelter_dy predator_visible predator_dx predator_dy`,
      `foveal_scan_age food_trace_strength food_trace_heading_dx food_trace_heading_dy shelter_trace_strength
    shelter_trace_heading_dx shelter_trace_heading_dy predator_trace_strength predator_trace_heading_dx
    predator_trace_heading_dy predator_motion_salience visual_predator_threat olfactory_predator_threat day
    night`,
    ],
  },
  {
    name: "sensory_cortex",
    key: "sensory",
    version: 2,
    signals: `recent_pain recent_contact health hunger fatigue food_smell_strength food_smell_dx food_smell_dy
    predator_smell_strength predator_smell_dx predator_smell_dy light`,
    levels: [
      `recent_pain recent_contact predator_smell_strength predator_smell_dx predator_smell_dy`,
      `food_smell_strength food_smell_dx food_smell_dy`,
      `health hunger fatigue`,
    ],
  },
  {
    name: "hunger_center",
    key: "hunger",
    version: 4,
    signals: `hunger on_food food_visible food_certainty food_occluded food_dx food_dy food_smell_strength
    food_smell_dx food_smell_dy food_trace_dx food_trace_dy food_trace_strength food_trace_heading_dx
    food_trace_heading_dy food_memory_dx food_memory_dy food_memory_age`,
    levels: [
      `hunger on_food food_visible food_dx food_dy`,
      `food_smell_strength food_smell_dx food_smell_dy`,
      `food_trace_dx food_trace_dy food_trace_strength food_trace_heading_dx food_trace_heading_dy`,
    ],
  },
  {
    name: "sleep_center",
    key: "sleep",
    version: 5,
    signals: `fatigue hunger on_shelter night health recent_pain sleep_phase_level rest_streak_norm sleep_debt
    shelter_role_level shelter_trace_dx shelter_trace_dy shelter_trace_strength shelter_trace_heading_dx
    shelter_trace_heading_dy shelter_memory_dx shelter_memory_dy shelter_memory_age`,
    levels: [
      `fatigue on_shelter night`,
      `shelter_role_level`,
      `shelter_trace_dx shelter_trace_dy shelter_trace_strength shelter_trace_heading_dx
    shelter_trace_heading_dy`,
    ],
  },
  {
    name: "alert_center",
    key: "alert",
    version: 8,
    signals: `predator_visible predator_certainty predator_occluded predator_dx predator_dy predator_smell_strength
    predator_motion_salience visual_predator_threat olfactory_predator_threat dominant_predator_none
    dominant_predator_visual dominant_predator_olfactory recent_pain recent_contact on_shelter night
    predator_trace_dx predator_trace_dy predator_trace_strength predator_trace_heading_dx
    predator_trace_heading_dy predator_memory_dx predator_memory_dy predator_memory_age escape_memory_dx
    escape_memory_dy escape_memory_age`,
    levels: [
      `predator_visible predator_dx predator_dy`,
      `predator_certainty predator_occluded`,
      `predator_smell_strength recent_pain recent_contact on_shelter`,
    ],
  },
  {
    name: "perception_center",
    key: "perception",
    version: 1,
    signals: `food_visible food_certainty food_dx food_dy shelter_visible shelter_certainty shelter_dx shelter_dy
    predator_visible predator_certainty predator_dx predator_dy heading_dx heading_dy foveal_scan_age
    food_smell_strength food_smell_dx food_smell_dy predator_smell_strength predator_smell_dx
    predator_smell_dy light day night food_trace_strength food_trace_heading_dx food_trace_heading_dy
    shelter_trace_strength shelter_trace_heading_dx shelter_trace_heading_dy predator_trace_strength
    predator_trace_heading_dx predator_trace_heading_dy food_memory_dx food_memory_dy food_memory_age
    shelter_memory_dx shelter_memory_dy shelter_memory_age predator_memory_dx predator_memory_dy
    predator_memory_age`,
  },
  {
    name: "homeostasis_center",
    key: "homeostasis",
    version: 1,
    signals: `hunger fatigue health on_food on_shelter day night sleep_phase_level rest_streak_norm sleep_debt
    shelter_role_level food_visible food_certainty food_smell_strength food_smell_dx food_smell_dy
    food_trace_dx food_trace_dy food_trace_strength food_memory_dx food_memory_dy food_memory_age
    shelter_trace_dx shelter_trace_dy shelter_trace_strength shelter_memory_dx shelter_memory_dy
    shelter_memory_age`,
  },
  {
    name: "threat_center",
    key: "threat",
    version: 1,
    signals: `predator_visible predator_certainty predator_dx predator_dy predator_smell_strength predator_smell_dx
    predator_smell_dy predator_motion_salience visual_predator_threat olfactory_predator_threat
    dominant_predator_none dominant_predator_visual dominant_predator_olfactory recent_pain recent_contact
    health on_shelter night predator_trace_dx predator_trace_dy predator_trace_strength predator_memory_dx
    predator_memory_dy predator_memory_age escape_memory_dx escape_memory_dy escape_memory_age`,
  },
  {
    name: "action_center_context",
    key: "action_context",
    version: 3,
    signals: `hunger fatigue health recent_pain recent_contact on_food on_shelter predator_visible predator_certainty
    day night last_move_dx last_move_dy sleep_debt shelter_role_level`,
  },
  {
    name: "motor_cortex_context",
    key: "motor_context",
    version: 5,
    signals: `on_food on_shelter predator_visible predator_certainty day night last_move_dx last_move_dy
    shelter_role_level heading_dx heading_dy terrain_difficulty fatigue momentum`,
  },
];

const names = (list: string) => list.split(/\s+/) as SignalName[];

function define({ name, key, version, signals }: Definition): Interface {
  const role = name.endsWith("_context") ? "context" : "proposal";
  return {
    name,
    observation_key: key,
    role,
    version,
    outputs: role === "proposal" ? ACTIONS : [],
    signals: names(signals).map((signal) => {
      const { min, max } = describeSignal(signal);
      // The contract declares the visual cortex's flags wider than they ever get.
      const widened = key === "visual" && /_visible$|^day$|^night$/.test(signal);
      return { name: signal, min: widened ? -1 : min, max };
    }),
    parent: null,
  };
}

function defineVariants(definition: Definition): Interface[] {
  const parent = define(definition);
  return (definition.levels ?? []).map((_, level, levels) => {
    const kept = levels.slice(0, level + 1).flatMap(names);
    const signals = parent.signals.filter(({ name }) => kept.includes(name));
    return { ...parent, name: `${definition.key}_v${level + 1}`, signals, parent: parent.name };
  });
}

export const INTERFACES: readonly Interface[] = [...DEFINITIONS.map(define), ...DEFINITIONS.flatMap(defineVariants)];
