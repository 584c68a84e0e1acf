// The settings of the extensions. Aversion's defaults are Maxim's; most of the pressures' are Orrin's.

import * as z from "zod";
import { ConfigError } from "../errors.js";
import { EXTENSIONS, type ExtensionName, INNER_SIGNALS, PRESSURES } from "../registry/extensions.js";
import { FIRST_RETINA_COLUMN, registry, signalsWith } from "../registry/index.js";
import { RETINA_SIZES, retinaInterface, USUAL_RETINA_SIZE } from "../registry/retina.js";
import { LIMITS } from "./limits.js";
import { choice, expecting, flag, list, real, section, text, whole } from "./parsing.js";

const share = real(0, 1);

function byPressure(defaults: readonly number[]) {
  const keys = Object.fromEntries(PRESSURES.map((name, index) => [name, share.default(defaults[index] as number)]));
  return section(keys as Record<(typeof PRESSURES)[number], z.ZodDefault<z.ZodNumber>>).prefault({});
}

export const AVERSION_KEYS = {
  alpha: share.default(0.35).describe("What the worst bite adds"),
  tau: real(1, 1e12).default(200).describe("Each tick keeps 1 − 1/tau of an entry"),
  floor: share.default(0.05).describe("A smaller entry has no effect"),
  cap: share.default(1).describe("The largest that a bite makes an entry"),
  gate: share.default(0.3).describe("A milder bite teaches nothing"),
  generalise: flag().default(false).describe("Whether a fear spreads to predators whose names share a word"),
  initial: list(section({ identity: text(), mode: choice(["collision", "strike"]), value: share }), 0, 1024, "entries")
    .default([])
    .describe("The entries that a life starts with"),
  events: whole(0, LIMITS.events).default(0).describe("How many events a batch keeps until they are taken"),
};

/** `true` stands for the defaults, and `false` for leaving the key out. */
export const switchable = <T extends z.ZodType>(settings: T) =>
  z.preprocess(
    (value) => (value === true ? {} : value === false ? undefined : value),
    settings.optional(),
  ) as unknown as z.ZodType<z.output<T> | undefined, z.input<T> | boolean>;

const retinaSize = z.literal(RETINA_SIZES, expecting(`one of ${RETINA_SIZES.join(", ")}`));

export const extensionsSchema = section({
  lifetime: whole(0, LIMITS.seed).default(1).describe("Episodes in a life; 0 is unlimited"),
  aversion: switchable(section(AVERSION_KEYS)).optional(),
  control: switchable(
    section({
      budget: share.default(0.6).describe("How far the pressures may move in a step, in all"),
      setpoints: byPressure([0, 0, 0.15, 0.15, 0.3, 0.1, 0]),
      decays: byPressure([0.06, 0.1, 0.02, 0.02, 0.05, 0.05, 0.05]),
    }),
  ).optional(),
  a5: switchable(section({})).optional(),
  retina: switchable(section({ size: retinaSize.default(USUAL_RETINA_SIZE) })).optional(),
}).overwrite(
  (given) => Object.fromEntries(Object.entries(given).filter(([, value]) => value !== undefined)) as typeof given,
);

export type Extensions = z.output<typeof extensionsSchema>;
export type ExtensionsConfig = z.input<typeof extensionsSchema>;

type Extensible = { extensions: Extensions };

/** Those that are on in any of the worlds. */
export const extensionsIn = (worlds: readonly Extensible[]) =>
  EXTENSIONS.filter((name) => worlds.some(({ extensions }) => extensions[name]));

/** Those that some interfaces or signals need. */
export function extensionsBehind(names: readonly string[]): ExtensionName[] {
  const needed = registry
    .columnsOf(names)
    .map((column) =>
      column >= FIRST_RETINA_COLUMN ? "retina" : INNER_SIGNALS[column - registry.signals.length]?.extension,
    );
  return EXTENSIONS.filter((name) => needed.includes(name));
}

/** The one size that the retina has, in those of the worlds that have it. */
export function retinaSizeIn(worlds: readonly Extensible[]): number {
  const [size = USUAL_RETINA_SIZE, other] = new Set(worlds.flatMap(({ extensions }) => extensions.retina?.size ?? []));
  if (other) throw new ConfigError(["extensions", "retina", "size"], `expected one for all, got ${size} and ${other}`);
  return size;
}

/** With "retina" spelt out as the interface of its size in those worlds. */
export const withRetinaSize = (names: readonly string[], worlds: readonly Extensible[]) =>
  names.map((name) => (name === "retina" ? retinaInterface(retinaSizeIn(worlds)) : name));

/** Every signal that any of the worlds has. */
export const signalsIn = (worlds: readonly Extensible[]) => signalsWith(extensionsIn(worlds), retinaSizeIn(worlds));

/** An extension changes nothing else in a world, so whatever reads one turns it on, with its defaults. */
export function withExtensions<W extends Extensible>(
  world: W,
  needed: readonly ExtensionName[],
  retinaSize = USUAL_RETINA_SIZE,
): W {
  const missing = needed.filter((name) => !world.extensions[name]);
  if (missing.length === 0) return world;
  return {
    ...world,
    extensions: extensionsSchema.parse({
      ...world.extensions,
      ...Object.fromEntries(missing.map((name) => [name, name === "retina" ? { size: retinaSize } : {}])),
    }),
  };
}

/** How many episodes in a row share what the extensions have learned. */
export const lifetimeIn = (world: Extensible) =>
  extensionsIn([world]).length === 0 ? 1 : world.extensions.lifetime || Number.POSITIVE_INFINITY;
