// The state and the settings of the extensions. A slot has this in its reserve while any is on.

import { Records, Values } from "../support/arrays";
import { Percept } from "../world/percept";

/** The extensions' own signals. As columns, they follow the base ones. */
export enum InnerSignal {
  predator_salience,
  predator_salience_inherent,
  predator_aversion,

  threat,
  pain,
  appetite,
  weariness,
  curiosity,
  satisfaction,
  frustration,
  reward_level,
  activation_level,
  demand_flee,
  demand_forage,
  demand_rest,
  demand_explore,
  throttle,
  attention,
  predicted_cost,
  drive_flee,
  drive_forage,
  drive_rest,
  drive_explore,

  smell_ambiguity,
  damage_rate,
  contact_intensity,
  day_night_transition,
  circadian_phase,
  threat_induced_arousal,
  activity_level,
  metabolic_state,
  rest_urgency,
  arousal_level,
  pain_memory_dx,
  pain_memory_dy,
  pain_memory_age,
}

const INNER_SIGNAL_COUNT = InnerSignal.pain_memory_age + 1;

/** Bits of a set. */
export enum Extension {
  aversion = 1,
  control = 2,
  a5 = 4,
  retina = 8,
  any = 15,
}

/** Whether the spider walked into the predator, or the predator into the spider. */
export enum BiteMode {
  collision,
  strike,
}

export enum Drive {
  flee,
  forage,
  rest,
  explore,
}

export enum InnerEventType {
  aversion_write,
  aversion_lift,
}

@unmanaged
export class InnerSettings {
  /** Episodes in a life; 0 is unlimited. */
  lifetime: u32;

  alpha: f64;
  tau: f64;
  floor: f64;
  cap: f64;
  gate: f64;
  logsEvents: bool;
  /** For each predator, the first one of its name, whose entries it shares. */
  identities: Values<u8>;
  /** For each predator, a bit for each other identity whose fear spreads to it. */
  kin: Values<u16>;
  /** The table that a life starts from, and how many of its entries are in use. */
  entries: i32;
  initial: Values<f64>;

  budget: f32;
  /** Eight of each: the seven pressures', and 0. */
  setpoints: Values<f32>;
  decays: Values<f32>;
}

/** The most salient predator of one percept. */
@unmanaged
export class Salience {
  salience: f32;
  inherent: f32;
  aversion: f32;
  identity: u8;
  seen: bool;
  /** How many identities are at or above the floor. */
  feared: u8;
}

@unmanaged
export class InnerEvent {
  /** Set when it is collected. */
  slot: u32;
  episode: u32;
  tick: i32;
  type: u8;
  identity: u8;
  mode: u8;
  seen: bool;
  feared: u8;
  intensity: f32;
  /** The entry after a write; the aversion of a lift. */
  value: f32;
  inherent: f32;
  salience: f32;
}

/** Vectors hold the pressures, four and three, or the four drives. */
@unmanaged
export class Control {
  pressures: v128;
  laterPressures: v128;
  baselines: v128;
  laterBaselines: v128;
  costs: v128;
  counts: v128;
  values: v128;
  /** Outside changes to each pressure's sum, for the coming step. */
  inbox: v128;
  laterInbox: v128;
  /** Rises with each meal, and fades. */
  recentMeals: f32;
  rewardLevel: f32;
  activationLevel: f32;
  boutStartLevel: f32;
  boutSteps: i32;
  drive: i32;
}

/** What the candidate signals carry from step to step. */
@unmanaged
export class Candidates {
  damageRate: f32;
  transition: f32;
  threatArousal: f32;
  activity: f32;
  /** From the spider to its last bite, in cells. */
  painX: f32;
  painY: f32;
  /** Past the memory's life when it is empty. */
  painAge: i32;
}

/** The parts of the percept before this one that are compared with. */
@unmanaged
export class Previous {
  health: f32;
  hunger: f32;
  fatigue: f32;
  foodSmell: f32;
  predatorSmellX: f32;
  predatorSmellY: f32;
  night: f32;
  menace: f32;
}

const CONTROL_AT: usize = INNER_SIGNAL_COUNT * 4;
const CANDIDATES_AT: usize = CONTROL_AT + ((offsetof<Control>() + 7) & ~7);
const PREVIOUS_AT: usize = CANDIDATES_AT + ((offsetof<Candidates>() + 7) & ~7);
const EVENT_COUNT_AT: usize = PREVIOUS_AT + offsetof<Previous>();
const AVERSIONS_AT: usize = EVENT_COUNT_AT + 8;
/** A write and a lift, and another lift if the step also resets the slot. */
export const MOST_EVENTS_PER_STEP = 3;

/** Its signals come first. They are only ever written, so a lesion that blanks them changes no state. */
@unmanaged
export class Inner {
  @inline get signals(): Percept {
    return changetype<Percept>(this);
  }

  @inline get control(): Control {
    return changetype<Control>(changetype<usize>(this) + CONTROL_AT);
  }

  @inline get candidates(): Candidates {
    return changetype<Candidates>(changetype<usize>(this) + CANDIDATES_AT);
  }

  @inline get previous(): Previous {
    return changetype<Previous>(changetype<usize>(this) + PREVIOUS_AT);
  }

  @inline get eventCount(): i32 {
    return load<i32>(changetype<usize>(this), EVENT_COUNT_AT);
  }

  @inline set eventCount(count: i32) {
    store<i32>(changetype<usize>(this), count, EVENT_COUNT_AT);
  }

  /**
   * For each predator, an entry for each mode; only the first of each name's are used. Then for each predator, what
   * spreads to it from the fears of kinds that its world lacks.
   */
  @inline get aversions(): Values<f64> {
    return changetype<Values<f64>>(changetype<usize>(this) + AVERSIONS_AT);
  }

  /** The ring of those waiting out the delay. */
  @inline saliences(predators: i32): Records<Salience> {
    return changetype<Records<Salience>>(this.aversions.from(3 * predators));
  }

  @inline events(predators: i32, delay: i32): Records<InnerEvent> {
    return changetype<Records<InnerEvent>>(this.saliences(predators).from(max(1, delay)));
  }
}

export function innerBytes(predators: i32, delay: i32, logsEvents: bool): usize {
  const events = changetype<Inner>(0).events(predators, delay);
  return changetype<usize>(events.from(logsEvents ? MOST_EVENTS_PER_STEP : 0));
}
