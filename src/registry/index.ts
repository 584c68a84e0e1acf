import { ConfigError, didYouMean, quote } from "../errors.js";
import { CONTRACT, FINGERPRINT } from "./contract.js";
import { ACTIONS, INTERFACES } from "./interfaces.js";
import { describeSignal, SIGNALS, type SignalName } from "./signals.js";

const REWARD_COMPONENTS = [
  "action_cost",
  "terrain_cost",
  "night_exposure",
  "hunger_pressure",
  "fatigue_pressure",
  "sleep_debt_pressure",
  "predator_contact",
  "feeding",
  "resting",
  "food_progress",
  "shelter_progress",
  "predator_escape",
  "day_exploration",
  "shelter_entry",
  "night_shelter_bonus",
  "homeostasis_penalty",
  "death_penalty",
] as const;

/** The signals that a list of interfaces and signals stands for, end to end. Repeats are kept. */
function signalsOf(names: readonly string[]): SignalName[] {
  return names.flatMap((name, index) => {
    const signals = INTERFACES.find((entry) => entry.name === name)?.signals.map((signal) => signal.name);
    const found = signals ?? SIGNALS.find((signal) => signal === name);
    if (found) return found;
    const known = [...INTERFACES.map((entry) => entry.name), ...SIGNALS];
    throw new ConfigError([index], `expected an interface or a signal, got ${quote(name)}; ${didYouMean(name, known)}`);
  });
}

export const registry = Object.freeze({
  schemaVersion: CONTRACT.schema_version,
  /** BIONG's own name for the contract that these interfaces implement. */
  contract: "cf7df9f21d3a0527bd676a63b010ee22a72edd16e86aa52610a2cb564cd45ce8",
  fingerprint: FINGERPRINT,
  compatibility: "exact_match_required",
  actions: Object.freeze(ACTIONS),
  /** The columns of an observation row. */
  signals: Object.freeze(SIGNALS),
  rewardComponents: Object.freeze(REWARD_COMPONENTS),
  interfaces: Object.freeze(INTERFACES),
  /** Each signal's range, meaning and source, and what it leaks. */
  audit: Object.freeze(SIGNALS.map(describeSignal)),
  signalsOf,
  /** As `signalsOf`, but giving positions in a full row. */
  columnsOf: (names: readonly string[]): number[] => signalsOf(names).map((signal) => SIGNALS.indexOf(signal)),
});
