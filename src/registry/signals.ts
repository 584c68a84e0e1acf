// The 75 signals, in the order of an observation row.

/** Where a signal comes from. Memory holds only what was perceived; `self` is the spider's knowledge of its own acts. */
export type Source = "body" | "vision" | "smell" | "memory" | "self";

/** What a lesion can take away. */
export const SENSE_NAMES = [
  "vision",
  "smell",
  "memory",
  "daylight",
  "pain",
  "interoception",
  "proprioception",
] as const;

export type Sense = (typeof SENSE_NAMES)[number];

/** Source, senses and description. Sight writes the traces and the memories of places, so they go with it. */
const DEFINITIONS = {
  food_visible: ["vision", ["vision"], "1 if food is seen with enough certainty"],
  food_certainty: ["vision", ["vision"], "How sure the view of food is"],
  food_occluded: ["vision", ["vision"], "1 if food is in the cones, but none has a clear line"],
  food_dx: ["vision", ["vision"], "Horizontal offset of the food in view"],
  food_dy: ["vision", ["vision"], "Vertical offset of the food in view"],
  shelter_visible: ["vision", ["vision"], "1 if a shelter cell is seen with enough certainty"],
  shelter_certainty: ["vision", ["vision"], "How sure the view of a shelter cell is"],
  shelter_occluded: ["vision", ["vision"], "1 if a shelter cell is in the cones, but none has a clear line"],
  shelter_dx: ["vision", ["vision"], "Horizontal offset of the shelter in view"],
  shelter_dy: ["vision", ["vision"], "Vertical offset of the shelter in view"],
  predator_visible: ["vision", ["vision"], "1 if a predator is seen with enough certainty"],
  predator_certainty: ["vision", ["vision"], "How sure the view of a predator is"],
  predator_occluded: ["vision", ["vision"], "1 if a predator is in the cones, but none has a clear line"],
  predator_dx: ["vision", ["vision"], "Horizontal offset of the predator in view"],
  predator_dy: ["vision", ["vision"], "Vertical offset of the predator in view"],
  heading_dx: ["self", ["proprioception"], "Horizontal part of the heading"],
  heading_dy: ["self", ["proprioception"], "Vertical part of the heading"],
  foveal_scan_age: [
    "self",
    ["proprioception"],
    "Ticks since this heading was scanned, by an ORIENT or a successful MOVE",
  ],
  food_trace_strength: ["memory", ["vision", "memory"], "Certainty of the last sight of food, fading each tick"],
  food_trace_heading_dx: ["self", ["vision", "memory"], "Horizontal heading when the food trace was laid"],
  food_trace_heading_dy: ["self", ["vision", "memory"], "Vertical heading when the food trace was laid"],
  shelter_trace_strength: [
    "memory",
    ["vision", "memory"],
    "Certainty of the last sight of a shelter cell, fading each tick",
  ],
  shelter_trace_heading_dx: ["self", ["vision", "memory"], "Horizontal heading when the shelter trace was laid"],
  shelter_trace_heading_dy: ["self", ["vision", "memory"], "Vertical heading when the shelter trace was laid"],
  predator_trace_strength: [
    "memory",
    ["vision", "memory"],
    "Certainty of the last sight of a predator, fading each tick",
  ],
  predator_trace_heading_dx: ["self", ["vision", "memory"], "Horizontal heading when the predator trace was laid"],
  predator_trace_heading_dy: ["self", ["vision", "memory"], "Vertical heading when the predator trace was laid"],
  predator_motion_salience: ["vision", ["vision"], "Above 0 if the predator in view is chasing or investigating"],
  visual_predator_threat: ["vision", ["vision"], "The greatest threat from a predator that hunts by sight"],
  olfactory_predator_threat: ["smell", ["smell"], "The greatest threat from a predator that hunts by smell"],
  day: ["vision", ["daylight"], "1 by day"],
  night: ["vision", ["daylight"], "1 by night"],
  recent_pain: ["body", ["pain"], "Pain from bites, fading each tick"],
  recent_contact: ["body", ["pain"], "1 on the tick of a bite, then fading"],
  health: ["body", ["interoception"], "Death comes at 0"],
  hunger: ["body", ["interoception"], "Does harm above 0.75"],
  fatigue: ["body", ["interoception"], "Does harm above 0.82"],
  food_smell_strength: ["smell", ["smell"], "Summed smell of all food in range"],
  food_smell_dx: ["smell", ["smell"], "Horizontal offset of the food smelt, weighted by strength"],
  food_smell_dy: ["smell", ["smell"], "Vertical offset of the food smelt, weighted by strength"],
  predator_smell_strength: ["smell", ["smell"], "Summed smell of all predators in range"],
  predator_smell_dx: ["smell", ["smell"], "Horizontal offset of the predators smelt, weighted by strength"],
  predator_smell_dy: ["smell", ["smell"], "Vertical offset of the predators smelt, weighted by strength"],
  light: ["vision", ["daylight"], "1 by day, 0.15 by night"],
  on_food: ["body", [], "1 on food; food is eaten on arrival, so a reset never leads here"],
  food_trace_dx: ["memory", ["vision", "memory"], "Horizontal offset of the food trace"],
  food_trace_dy: ["memory", ["vision", "memory"], "Vertical offset of the food trace"],
  food_memory_dx: ["memory", ["vision", "memory"], "Horizontal offset of the remembered food"],
  food_memory_dy: ["memory", ["vision", "memory"], "Vertical offset of the remembered food"],
  food_memory_age: ["memory", ["vision", "memory"], "Age of the food memory over its lifetime; 1 when empty"],
  on_shelter: ["body", [], "1 on any shelter cell"],
  sleep_phase_level: ["body", ["interoception"], "Awake 0, settling 1/3, resting 2/3, deep sleep 1"],
  rest_streak_norm: ["body", ["interoception"], "Unbroken ticks of rest, up to 3, over 3"],
  sleep_debt: ["body", ["interoception"], "Grows while awake, and does harm when overdue"],
  shelter_role_level: ["body", [], "Outside 0, entrance 1/3, inside 2/3, deep 1"],
  shelter_trace_dx: ["memory", ["vision", "memory"], "Horizontal offset of the shelter trace"],
  shelter_trace_dy: ["memory", ["vision", "memory"], "Vertical offset of the shelter trace"],
  shelter_memory_dx: ["memory", ["vision", "memory"], "Horizontal offset of the remembered shelter"],
  shelter_memory_dy: ["memory", ["vision", "memory"], "Vertical offset of the remembered shelter"],
  shelter_memory_age: ["memory", ["vision", "memory"], "Age of the shelter memory over its lifetime; 1 when empty"],
  dominant_predator_none: ["vision", ["vision", "smell"], "1 if both threats are 0"],
  dominant_predator_visual: [
    "vision",
    ["vision", "smell"],
    "1 if there is a threat, and the olfactory one is no larger",
  ],
  dominant_predator_olfactory: ["smell", ["vision", "smell"], "1 if the olfactory threat is the larger"],
  predator_trace_dx: ["memory", ["vision", "memory"], "Horizontal offset of the predator trace"],
  predator_trace_dy: ["memory", ["vision", "memory"], "Vertical offset of the predator trace"],
  predator_memory_dx: ["memory", ["vision", "memory"], "Horizontal offset of the remembered predator"],
  predator_memory_dy: ["memory", ["vision", "memory"], "Vertical offset of the remembered predator"],
  predator_memory_age: ["memory", ["vision", "memory"], "Age of the predator memory over its lifetime; 1 when empty"],
  escape_memory_dx: ["memory", ["memory"], "Horizontal offset of the remembered escape"],
  escape_memory_dy: ["memory", ["memory"], "Vertical offset of the remembered escape"],
  escape_memory_age: ["memory", ["memory"], "Age of the escape memory over its lifetime; 1 when empty"],
  last_move_dx: ["self", ["proprioception"], "Horizontal part of the last move; 0 if the spider stayed put"],
  last_move_dy: ["self", ["proprioception"], "Vertical part of the last move; 0 if the spider stayed put"],
  terrain_difficulty: ["body", [], "Open ground 0, clutter 0.4, narrow 0.7"],
  momentum: ["body", ["proprioception"], "Builds while moving straight, and steadies the next move"],
} as const satisfies Record<string, readonly [Source, readonly Sense[], string]>;

export type SignalName = keyof typeof DEFINITIONS;

export const SIGNALS = Object.keys(DEFINITIONS) as readonly SignalName[];

export interface Signal {
  name: SignalName;
  min: number;
  max: number;
  source: Source;
  /** A lesion of any of these blanks it. */
  senses: readonly Sense[];
  description: string;
  /** What it reveals that the spider could not have perceived. */
  privileged: string | null;
}

function privilegeOf(name: SignalName): string | null {
  if (name.endsWith("_predator_threat") || name.startsWith("dominant_"))
    return "uses a predator's true distance and type";
  if (name === "predator_motion_salience") return "uses a predator's true mode";
  if (name.startsWith("escape_memory_")) return "whether an escape counts depends on a predator's true distance";
  return null;
}

export function describeSignal(name: SignalName): Signal {
  const [source, senses, description] = DEFINITIONS[name];
  return {
    name,
    min: /_d[xy]$/.test(name) ? -1 : 0,
    max: 1,
    source,
    senses,
    description,
    privileged: privilegeOf(name),
  };
}
