// The hexapod in an assay: what a condition can say of it, and what is read from it.

import type * as z from "zod";
import { LIMITS } from "../config/limits.js";
import { flag, parse, section } from "../config/parsing.js";
import type { Populations } from "../connectome/populations.js";
import { ConfigError } from "../errors.js";
import { type Parameters, stepsIn } from "../spiking/parameters.js";
import type { Simulation } from "../spiking/simulation.js";
import type { Spikes } from "../spiking/spikes.js";
import { BODY_KEYS, type Body, type HexapodState, JOINTS } from "./body.js";
import { contractor, type Nerves, nervesOf } from "./nerves.js";

const STEP_MS = 1;
/** In N m. */
const STRENGTHS = [0.01, 0.01, 0.01];
/** As bits of the legs. */
const TRIPODS = { tripod_a: 0b011001, tripod_b: 0b100110 };
/** Of a run that the report draws. */
const MOST_FRAMES = 200;

export const HEXAPOD_READINGS = [
  "x",
  "y",
  "yaw",
  "energy",
  "motion",
  "margin",
  "fallen",
  "mirror_error",
  ...Object.keys(TRIPODS),
  ...JOINTS.map((joint) => `angle.${joint}`),
];

const settingsSchema = section({ ...BODY_KEYS, feedback: flag().default(false), swap_sides: flag().default(false) });

export interface Embodiment extends z.output<typeof settingsSchema> {
  nerves: Nerves;
  /** Of the network, in one of the body's. */
  steps: number;
  kick_mv: number;
}

export function resolveEmbodiment(
  given: object,
  populations: Populations,
  { dt_ms, kick_mv }: Parameters,
  allSteps: number,
): Embodiment {
  const settings = parse(settingsSchema, given);
  const steps = stepsIn("step_ms", STEP_MS, dt_ms);
  if (allSteps % steps !== 0)
    throw new ConfigError([], `expected whole steps of the body, which are ${steps} of the network's, got ${allSteps}`);
  if (allSteps / steps > LIMITS.hexapodSteps)
    throw new ConfigError([], `expected at most ${LIMITS.hexapodSteps} steps of the body, got ${allSteps / steps}`);
  const nerves = nervesOf(populations, {
    banks: settings.feedback,
    descending: false,
    swapsSides: settings.swap_sides,
  });
  if (settings.feedback && nerves.banks.every(({ length }) => length === 0))
    throw new ConfigError(["feedback"], "expected some bank of sensors, such as left_fore_bank");
  return { ...settings, nerves, steps, kick_mv };
}

/** What the report draws of a run. Each foot is its x and y from the thorax, and its z. */
export interface Track {
  time: number[];
  x: number[];
  y: number[];
  feet: number[][][];
}

export function trackOf(states: readonly HexapodState[]): Track {
  const every = Math.ceil(states.length / MOST_FRAMES);
  const frames = states.filter((_, at) => at % every === 0 || at === states.length - 1);
  const rounded = (value: number) => Number(value.toPrecision(5));
  const column = (name: "time" | "x" | "y") => frames.map((state) => rounded(state[name]));
  return {
    time: column("time"),
    x: column("x"),
    y: column("y"),
    feet: frames.map(({ feet }) => feet.map(({ x, y, z }) => [x, y, z].map(rounded))),
  };
}

/** The furthest that any coordinate or angle is from the mirror image of the other run's. */
function mirrorError(states: readonly HexapodState[], others: readonly HexapodState[]): number {
  return states.reduce((most, { x, y, yaw, angles }, step) => {
    const other = others[step] as HexapodState;
    const opposite = (joint: number) =>
      (other.angles[3 * (Math.floor(joint / 3) ^ 1) + (joint % 3)] as number) * (joint % 3 === 0 ? -1 : 1);
    const gaps = [x - other.x, y + other.y, yaw + other.yaw, ...angles.map((angle, joint) => angle - opposite(joint))];
    return Math.max(most, ...gaps.map(Math.abs));
  }, 0);
}

/** `normal` is the same trial under the normal condition. */
export function readHexapod(states: readonly HexapodState[], normal: readonly HexapodState[]): Record<string, number> {
  const { x, y, yaw, energy, angles } = states.at(-1) as HexapodState;
  const contactsOf = ({ feet }: HexapodState) => feet.reduce((bits, { z }, leg) => bits | (Number(z < 0) << leg), 0);
  const stepsWith = (holds: (state: HexapodState) => boolean) => states.filter(holds).length;
  return {
    x,
    y,
    yaw,
    energy,
    motion: states.reduce(
      (most, state) => Math.max(most, ...state.angles.map((angle, joint) => (joint % 3 > 0 ? Math.abs(angle) : 0))),
      0,
    ),
    margin: states.reduce((least, { margin }) => Math.min(least, margin), Number.POSITIVE_INFINITY),
    fallen: stepsWith(({ fallen }) => fallen),
    mirror_error: mirrorError(states, normal),
    ...Object.fromEntries(
      Object.entries(TRIPODS).map(([name, bits]) => [name, stepsWith((state) => contactsOf(state) === bits)]),
    ),
    ...Object.fromEntries(JOINTS.map((joint, at) => [`angle.${joint}`, angles[at]])),
  };
}

/** Plays the network and the body in turns, and gives the body's state before the first and after each. */
export function playEmbodied(
  body: Body,
  simulation: Simulation,
  own: Embodiment,
  end: number,
  onSpikes: (spikes: Spikes) => void,
): HexapodState[] {
  const { simulator } = simulation;
  body.reset({ ...own, step_ms: STEP_MS }, STRENGTHS);
  const [contract, states] = [contractor(body, simulator, own.nerves), [body.state()]];
  while (simulator.step < end) {
    body.kernel.senseLegs(body.address, Number(own.swap_sides));
    for (const [leg, bank] of own.nerves.banks.entries())
      simulator.kick(bank, (own.kick_mv * body.legs.get(leg, "drive")) / bank.length);
    for (const spikes of simulation.play(simulator.step + own.steps)) onSpikes(spikes);
    contract();
    body.kernel.step(body.address);
    states.push(body.state());
  }
  return states;
}
