// One episode as frames, for replays and the viewer. Nothing here needs Node.

import { loadKernel } from "#kernels";
import type { Thought } from "../brain/thought.js";
import { extensionsIn } from "../config/extensions.js";
import type { Activity } from "../connectome/body.js";
import { Arena } from "../engine/arena.js";
import { draw } from "../engine/drawing.js";
import { EventCollector } from "../engine/extensions.js";
import { World } from "../engine/generated/layout.js";
import { type SenseFields, surveySenses } from "../engine/inspection.js";
import { readState, type SlotState } from "../engine/state.js";
import { type Diagnosis, Diagnostician } from "../inner/diagnoses.js";
import { feelingsOf, inWords } from "../inner/felt.js";
import { registry, signalsWith } from "../registry/index.js";
import { AgentInstaller, type Models, type Subject } from "./agent.js";
import { type EpisodeEvent, eventsBetween } from "./events.js";
import { Soloist } from "./soloist.js";

/** The world after one step, or after the reset. */
export interface Frame {
  tick: number;
  /** The action chosen, before any slip; null at the reset. */
  action: string | null;
  reward: number;
  return: number;
  /** Those that are not zero. */
  reward_components: Record<string, number>;
  events: EpisodeEvent[];
  /** The observation, before any lesion, and the signals of any extensions. */
  signals: Record<string, number>;
  /** How many steps ago those were sensed. */
  percept_age: number;
  state: Omit<SlotState, "streams" | "pending_percepts">;
  /** How a brain came to its choice, from the frame before. */
  brain: Thought | null;
  /** What a spiking policy did in coming to it. */
  activity: Activity | null;
  /** With the control extension, the pressures in words. */
  felt: string | null;
  /** With it too, and in the last frame only. */
  diagnoses: Diagnosis[] | null;
  drawing: string;
}

/** More than one step can make. */
const EVENT_ROOM = 8;

const named = (names: readonly string[], values: Float32Array) =>
  names.map((name, index) => [name, values[index] as number] as const);

export class Playback {
  readonly #arena: Arena;
  readonly #soloist: Soloist;
  readonly #events: EventCollector;
  #diagnostician = new Diagnostician();
  #before: SlotState | undefined;

  constructor(subject: Subject, models: Models) {
    const world = structuredClone(subject.world);
    if (world.extensions.aversion) world.extensions.aversion.events = EVENT_ROOM;
    const observe = signalsWith(extensionsIn([world]));
    this.#arena = new Arena(loadKernel("full"), {
      envs: 1,
      worlds: [world],
      autoreset: "disabled",
      observe,
      rewardComponents: true,
    });
    this.#soloist = new Soloist(this.#arena, 0, subject, new AgentInstaller(this.#arena, models));
    this.#events = new EventCollector(this.#arena);
  }

  start(seed: number, episode: number): Frame {
    this.#soloist.start(seed, episode);
    this.#soloist.agent.body?.watch();
    this.#diagnostician = new Diagnostician();
    this.#before = undefined;
    return this.#frame();
  }

  /** Plays the policy's choice, or else `action`. */
  step(action?: number): Frame {
    this.#soloist.step(action);
    return this.#frame();
  }

  /** Plays an action without making a frame of it, after which only `fields` is of use. */
  skip(action: number): void {
    this.#soloist.step(action);
  }

  fields(): SenseFields {
    return surveySenses(this.#arena.slot(0));
  }

  #frame(): Frame {
    const { arrays, options } = this.#arena;
    const slot = this.#arena.slot(0);
    const [before, after] = [this.#before, readState(slot)];
    this.#before = after;
    const { streams: _, pending_percepts: __, ...state } = after;
    const signals = Object.fromEntries(named(options.observe ?? [], arrays.observations));
    const setpoints = slot.world.config.extensions.control?.setpoints;
    const feelings = state.control && setpoints && feelingsOf(state.control, setpoints);
    if (feelings) this.#diagnostician.watch({ tick: state.tick, signals, leading: feelings[0]?.pressure });
    this.#events.collect();
    const aversions = this.#events.take().events.filter(({ episode }) => episode === state.episode);
    return {
      tick: state.tick,
      action: before ? (registry.actions[arrays.actions[0] as number] ?? null) : null,
      reward: arrays.rewards[0] as number,
      return: state.return,
      reward_components: Object.fromEntries(
        named(registry.rewardComponents, arrays.rewardComponents).filter(([, value]) => value !== 0),
      ),
      events: [
        ...(before ? eventsBetween(before, after) : []),
        ...aversions.map((aversion) => ({ type: aversion.type, detail: aversion.identity, aversion })),
      ],
      signals,
      percept_age: Math.min(state.steps, slot.heap.read(slot.world.address, World.delay)),
      state,
      brain: (before && this.#soloist.agent.thoughtOf(0)) ?? null,
      activity: (before && this.#soloist.agent.body?.activity) ?? null,
      felt: feelings ? inWords(feelings) : null,
      diagnoses: feelings && this.#soloist.finished ? this.#diagnostician.diagnoses : null,
      drawing: draw(slot.world.config, after),
    };
  }
}
