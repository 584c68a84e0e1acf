// The extensions' signals and interfaces. They stand outside the base registry and its fingerprint.

import { quote, SalticidError } from "../errors.js";
import { hashOf } from "./hash.js";
import { ACTIONS } from "./interfaces.js";
import { RETINA_SIZES, retinaInterface, retinaSignals, USUAL_RETINA_SIZE } from "./retina.js";
import type { Sense } from "./signals.js";

const DEFINITIONS = {
  aversion: {
    predator_salience: "How much the most salient predator stands out",
    predator_salience_inherent: "How much it would to a spider that was never bitten",
    predator_aversion: "The learned aversion to its kind, if it is recognised",
  },
  control: {
    threat: "Rises with a predator seen or smelt; shelter eases it",
    pain: "Rises with recent pain",
    appetite: "Follows hunger",
    weariness: "Follows fatigue or sleep debt, whichever is greater",
    curiosity: "Rises while idle by day; threat dampens it",
    satisfaction: "Rises with meals, less so with quick successive ones, and with rest",
    frustration: "Rises while hungry and getting no nearer to food",
    reward_level: "The pressures' mean valence; unrelated to the world's reward",
    activation_level: "Their mean arousal, lifted by threat, pain and frustration",
    demand_flee: "Threat and pain together",
    demand_forage: "Appetite",
    demand_rest: "Weariness",
    demand_explore: "Curiosity, and half of frustration",
    throttle: "The effort that the body offers",
    attention: "1, or 2/3 or 1/3 while a demand has seized it",
    predicted_cost: "The effort that the chosen drive has been costing",
    drive_flee: "1 if fleeing is the chosen drive",
    drive_forage: "1 if foraging is",
    drive_rest: "1 if resting is",
    drive_explore: "1 if exploring is",
  },
  a5: {
    smell_ambiguity: "Food lies toward danger, or the scent of danger wavers",
    damage_rate: "A running mean of the damage from bites",
    contact_intensity: "Pain, weighted by how recent the contact was",
    day_night_transition: "1 at dusk and dawn, then fading",
    circadian_phase: "The share of a day and night gone by",
    threat_induced_arousal: "Rises when a predator grows more evident, then fades",
    activity_level: "A running mean of moving",
    metabolic_state: "Health, less hunger and fatigue",
    rest_urgency: "Fatigue, sleep debt and night together",
    arousal_level: "Wakefulness, lifted by threat and contact",
    pain_memory_dx: "Horizontal offset of the last bite's place, by counting steps",
    pain_memory_dy: "Vertical offset of the last bite's place, by counting steps",
    pain_memory_age: "Ticks since that bite, over 30; 1 if there is none",
  },
} as const;

type InnerState = keyof typeof DEFINITIONS;
export type ExtensionName = InnerState | "retina";
export type InnerSignalName = { [Name in InnerState]: keyof (typeof DEFINITIONS)[Name] }[InnerState];

export const INNER_STATES = Object.keys(DEFINITIONS) as InnerState[];
export const EXTENSIONS: ExtensionName[] = [...INNER_STATES, "retina"];

/** Those that pass a sense on. The rest are states of mind, which many senses feed, and belong to none. */
const SENSES_OF: Partial<Record<InnerSignalName, readonly Sense[]>> = {
  predator_salience: ["vision", "smell"],
  predator_salience_inherent: ["vision", "smell"],
  predator_aversion: ["vision", "smell"],
  pain: ["pain"],
  appetite: ["interoception"],
  weariness: ["interoception"],
  smell_ambiguity: ["smell"],
  damage_rate: ["pain"],
  contact_intensity: ["pain"],
  day_night_transition: ["daylight"],
  circadian_phase: ["daylight"],
  threat_induced_arousal: ["vision", "smell"],
  activity_level: ["proprioception"],
  metabolic_state: ["interoception"],
  rest_urgency: ["interoception"],
  pain_memory_dx: ["memory", "pain"],
  pain_memory_dy: ["memory", "pain"],
  pain_memory_age: ["memory", "pain"],
};

/** In the order of their columns, which follow the base signals'. */
export const INNER_SIGNALS = INNER_STATES.flatMap((extension) =>
  Object.entries(DEFINITIONS[extension]).map(([name, description]: [string, string]) => ({
    name: name as InnerSignalName,
    min: /_d[xy]$|^(reward|activation)_level$/.test(name) ? -1 : 0,
    max: 1,
    extension,
    senses: SENSES_OF[name as InnerSignalName] ?? [],
    description,
  })),
);

export const PRESSURES = [
  "threat",
  "pain",
  "appetite",
  "weariness",
  "curiosity",
  "satisfaction",
  "frustration",
] as const;

export type Pressure = (typeof PRESSURES)[number];

/** BIONG's. */
export const CANDIDATES = {
  olfactory_center: `food_smell_strength food_smell_dx food_smell_dy predator_smell_strength predator_smell_dx
    predator_smell_dy olfactory_predator_threat dominant_predator_olfactory smell_ambiguity`,
  nociceptive_center: `recent_pain recent_contact health damage_rate pain_memory_dx pain_memory_dy pain_memory_age
    contact_intensity`,
  arousal_center: `fatigue sleep_debt night day_night_transition arousal_level threat_induced_arousal activity_level
    metabolic_state circadian_phase rest_urgency`,
  metabolic_regulation_center: `hunger health on_food food_visible food_certainty food_smell_strength food_smell_dx
    food_smell_dy food_trace_dx food_trace_dy food_trace_strength food_memory_dx food_memory_dy food_memory_age`,
  thermoregulation_center: `fatigue on_shelter day night sleep_phase_level rest_streak_norm sleep_debt shelter_role_level
    shelter_trace_dx shelter_trace_dy shelter_trace_strength shelter_memory_dx shelter_memory_dy shelter_memory_age`,
};

export type CandidateName = keyof typeof CANDIDATES;

function define(name: string, extension: ExtensionName, signals: string[]) {
  const meaning = { name, version: 1, outputs: extension === "a5" ? ACTIONS : [], signals };
  return { ...meaning, extension, fingerprint: hashOf(meaning) };
}

export const EXTENSION_INTERFACES = [
  define("aversion", "aversion", Object.keys(DEFINITIONS.aversion)),
  define("control", "control", Object.keys(DEFINITIONS.control)),
  ...Object.entries(CANDIDATES).map(([name, signals]) => define(name, "a5", signals.split(/\s+/))),
  ...RETINA_SIZES.map((size) => define(retinaInterface(size), "retina", retinaSignals(size))),
];

/** An extension's array holds these, end to end. */
export const interfacesOf = (extension: ExtensionName, retinaSize = USUAL_RETINA_SIZE) =>
  extension === "retina"
    ? [retinaInterface(retinaSize)]
    : EXTENSION_INTERFACES.filter((entry) => entry.extension === extension).map(({ name }) => name);

/** What a file that relies on some extensions records of them: each of their interfaces' version and fingerprint. */
export const stampsOf = (extensions: readonly ExtensionName[]): Record<string, string> =>
  Object.fromEntries(
    EXTENSION_INTERFACES.filter(({ extension }) => extensions.includes(extension)).map(
      ({ name, version, fingerprint }) => [name, `${version} ${fingerprint}`],
    ),
  );

export function requireSameStamps(
  saved: Record<string, string>,
  extensions: readonly ExtensionName[],
  what: string,
): void {
  for (const [name, stamp] of Object.entries(stampsOf(extensions))) {
    if (saved[name] === stamp) continue;
    const versions = `${quote(saved[name])}, and this salticid has ${quote(stamp)}`;
    throw new SalticidError("INCOMPATIBLE", `${what} has the version and fingerprint of ${name} as ${versions}`);
  }
}
