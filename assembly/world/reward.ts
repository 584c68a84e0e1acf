import { addressOf, Values } from "../support/arrays";
import { REWARD_COMPONENTS } from "../support/features";

export enum Component {
  action_cost,
  terrain_cost,
  night_exposure,
  hunger_pressure,
  fatigue_pressure,
  sleep_debt_pressure,
  predator_contact,
  feeding,
  resting,
  food_progress,
  shelter_progress,
  predator_escape,
  day_exploration,
  shelter_entry,
  night_shelter_bonus,
  homeostasis_penalty,
  death_penalty,
}

export const COMPONENT_COUNT = Component.death_penalty + 1;

/** Where this thread's tick itemises its reward; address 0 when nobody asked. */
let ledger = changetype<Values<f32>>(0);

/** @inline */
export function openLedger(components: Values<f32>): void {
  if (!REWARD_COMPONENTS) return;
  ledger = components;
  if (addressOf(ledger) == 0) return;
  for (let component = 0; component < COMPONENT_COUNT; component++) ledger.set(component, 0);
}

/** @inline */
export function scaleLedger(factor: f64): void {
  if (!REWARD_COMPONENTS || addressOf(ledger) == 0) return;
  for (let component = 0; component < COMPONENT_COUNT; component++)
    ledger.set(component, f32(factor * ledger.get(component)) + 0);
}

/** Notes `amount` under its component, and gives it back to be added to the reward. @inline */
export function earn(component: Component, amount: f64): f64 {
  if (REWARD_COMPONENTS && addressOf(ledger) != 0) ledger.set(component, ledger.get(component) + f32(amount));
  return amount;
}

/** As `earn`, for an amount to be taken from the reward. @inline */
export function pay(component: Component, amount: f64): f64 {
  earn(component, -amount);
  return amount;
}
