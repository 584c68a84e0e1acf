import { ConfigError, didYouMean, quote } from "../errors.js";
import { CONTRACT, FINGERPRINT } from "./contract.js";
import { EXTENSION_INTERFACES, type ExtensionName, INNER_SIGNALS, type InnerSignalName } from "./extensions.js";
import { ACTIONS, INTERFACES } from "./interfaces.js";
import {
  RETINA_AUDIT,
  RETINA_CHANNELS,
  RETINA_SIGNALS,
  type RetinaSignalName,
  retinaSignals,
  USUAL_RETINA_SIZE,
} from "./retina.js";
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

export type AnySignalName = SignalName | InnerSignalName | RetinaSignalName;

const ALL_SIGNALS: AnySignalName[] = [...SIGNALS, ...INNER_SIGNALS.map(({ name }) => name), ...RETINA_SIGNALS];
const COLUMNS = new Map(ALL_SIGNALS.map((name, column) => [name, column]));
export const FIRST_RETINA_COLUMN = SIGNALS.length + INNER_SIGNALS.length;

const MEANINGS = new Map<string, AnySignalName[]>([
  ...ALL_SIGNALS.map((name): [string, AnySignalName[]] => [name, [name]]),
  ...INTERFACES.map(({ name, signals }): [string, AnySignalName[]] => [name, signals.map((signal) => signal.name)]),
  ...EXTENSION_INTERFACES.map(({ name, signals }): [string, AnySignalName[]] => [name, signals as AnySignalName[]]),
  ["base", [...SIGNALS]],
  ["retina", retinaSignals(USUAL_RETINA_SIZE)],
  ...RETINA_CHANNELS.map((name): [string, AnySignalName[]] => [name, retinaSignals(USUAL_RETINA_SIZE, [name])]),
]);

/** The signals that a list of interfaces and signals stands for, end to end. Repeats are kept. */
function signalsOf(names: readonly string[]): AnySignalName[] {
  return names.flatMap((name, index) => {
    const found = MEANINGS.get(name);
    if (found) return found;
    const hint = didYouMean(name, [...MEANINGS.keys()]);
    throw new ConfigError([index], `expected an interface or a signal, got ${quote(name)}; ${hint}`);
  });
}

/** The base signals, and then those of some extensions. */
export const signalsWith = (extensions: readonly ExtensionName[], retinaSize: number): AnySignalName[] => [
  ...SIGNALS,
  ...INNER_SIGNALS.filter(({ extension }) => extensions.includes(extension)).map(({ name }) => name),
  ...(extensions.includes("retina") ? retinaSignals(retinaSize) : []),
];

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
  /** These stand outside the fingerprint. As columns, their signals follow the base ones. */
  extensions: Object.freeze({ signals: INNER_SIGNALS, interfaces: EXTENSION_INTERFACES }),
  /** The retina's channels, audited as the base signals are. Each has a signal for each cell. */
  retina: Object.freeze(RETINA_AUDIT),
  signalsOf,
  /** As `signalsOf`, but giving positions in a full row. */
  columnsOf: (names: readonly string[]): number[] => signalsOf(names).map((signal) => COLUMNS.get(signal) as number),
});
