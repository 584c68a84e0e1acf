// What happened in a step, told from the state before and after it.

import type { AversionEvent } from "../engine/extensions.js";
import type { SlotState } from "../engine/state.js";

export interface EpisodeEvent {
  type:
    | "meal"
    | "bite"
    | "sighting"
    | "escape"
    | "shelter_entry"
    | "sleep_phase"
    | "predator_mode"
    | "nightfall"
    | "dawn"
    | "death"
    | "survived"
    | "goal"
    | "intervention"
    | AversionEvent["type"];
  /** The new sleep phase, a predator's position in the list and its new mode, the cause of death, what an
   * intervention did before the step, or an identity. */
  detail?: string;
  aversion?: AversionEvent;
}

const COUNTED = {
  meals: "meal",
  bites: "bite",
  sightings: "sighting",
  escapes: "escape",
  shelter_entries: "shelter_entry",
} as const;

export function eventsBetween(before: SlotState, after: SlotState): EpisodeEvent[] {
  const events: EpisodeEvent[] = [];
  for (const [counter, type] of Object.entries(COUNTED) as [keyof typeof COUNTED, EpisodeEvent["type"]][]) {
    if (after[counter] > before[counter]) events.push({ type });
  }
  if (after.sleep_phase !== before.sleep_phase) events.push({ type: "sleep_phase", detail: after.sleep_phase });
  after.predators.forEach(({ mode }, index) => {
    if (mode !== before.predators[index]?.mode) events.push({ type: "predator_mode", detail: `${index} ${mode}` });
  });
  if (after.night !== before.night) events.push({ type: after.night ? "nightfall" : "dawn" });
  if (after.outcome === "survived") events.push({ type: after.goal_met ? "goal" : "survived" });
  else if (after.outcome !== "running") events.push({ type: "death", detail: after.outcome });
  return events;
}
