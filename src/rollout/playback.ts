// One episode as frames, for replays and the viewer. Nothing here needs Node.

import type { Diagnostics } from "../brain/diagnostics.js";
import { signalsIn } from "../config/extensions.js";
import { describeIntervention } from "../config/interventions.js";
import { draw } from "../engine/drawing.js";
import { EventCollector } from "../engine/extensions.js";
import { World } from "../engine/generated/layout.js";
import { type SenseFields, surveySenses } from "../engine/inspection.js";
import { readState, type SlotState } from "../engine/state.js";
import { registry } from "../registry/index.js";
import type { Activity } from "../spiking/body.js";
import { type Diagnosis, Diagnostician } from "./diagnoses.js";
import { type EpisodeEvent, eventsBetween } from "./events.js";
import { feelingsOf, inWords } from "./felt.js";
import type { Firings } from "./intervener.js";
import type { Lane, Subject } from "./policy.js";
import type { Recording } from "./recording.js";
import type { Rollout } from "./rollout.js";
import { EpisodeRunner } from "./runner.js";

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
  brain: Diagnostics | null;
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
  readonly #runner: EpisodeRunner;
  readonly #activity: (() => Activity | undefined) | undefined;
  #under: { rollout: Rollout; lane: Lane; events: EventCollector } | undefined;
  #diagnostician = new Diagnostician();
  #before: SlotState | undefined;

  constructor(
    private readonly subject: Subject,
    firings?: Firings,
  ) {
    const world = structuredClone(subject.world);
    if (world.extensions.aversion) world.extensions.aversion.events = EVENT_ROOM;
    const observe = signalsIn([world]);
    this.#runner = new EpisodeRunner([{ ...subject, world }], { observe, rewardComponents: true, firings });
    this.#activity = this.#runner.controllerOf(0).watchActivity?.();
  }

  /** First plays the earlier episodes of its life. */
  start(seed: number, episode: number, recording?: Recording): Frame {
    const rollout = this.#runner.start(
      0,
      { seed: Uint32Array.of(seed), episode: Uint32Array.of(episode) },
      { recording, mostLanes: 1 },
    );
    while (rollout.guarded(() => rollout.lanes[0]?.row === -1 && rollout.step()));
    this.#under = {
      rollout,
      lane: rollout.lanes[0] as Lane,
      events: this.#under?.events ?? new EventCollector(rollout.arena),
    };
    this.#diagnostician = new Diagnostician();
    this.#before = undefined;
    return this.#frame();
  }

  /** Plays the policy's choice, or else `action`. */
  step(action?: number): Frame {
    this.skip(action);
    return this.#frame();
  }

  /** Plays an action without making a frame of it, after which only `fields` is of use. */
  skip(action?: number): void {
    const { rollout } = this.#under ?? {};
    rollout?.guarded(() => rollout.step(action));
  }

  fields(): SenseFields {
    return surveySenses((this.#under as { lane: Lane }).lane.slot);
  }

  #frame(): Frame {
    const { rollout, lane, events } = this.#under as { rollout: Rollout; lane: Lane; events: EventCollector };
    const [{ arrays, options }, { slot }] = [rollout.arena, lane];
    const [before, after] = [this.#before, readState(slot)];
    this.#before = after;
    const { streams: _, pending_percepts: __, ...state } = after;
    const signals = Object.fromEntries(named(options.observe ?? [], arrays.observations));
    const setpoints = slot.world.config.extensions.control?.setpoints;
    const feelings = state.control && setpoints && feelingsOf(state.control, setpoints);
    if (feelings) this.#diagnostician.watch({ tick: state.tick, signals, leading: feelings[0]?.pressure });
    const interventions = (before ? rollout.firedIn(0) : []).flatMap((at) => this.subject.interventions?.[at] ?? []);
    events.collect();
    const aversions = events.take().events.filter(({ episode }) => episode === state.episode);
    return {
      tick: state.tick,
      action: before ? (registry.actions[arrays.actions[0] as number] ?? null) : null,
      reward: arrays.rewards[0] as number,
      return: state.return,
      reward_components: Object.fromEntries(
        named(registry.rewardComponents, arrays.rewardComponents).filter(([, value]) => value !== 0),
      ),
      events: [
        ...interventions.map((own) => ({ type: "intervention" as const, detail: describeIntervention(own) })),
        ...(before ? eventsBetween(before, after) : []),
        ...aversions.map((aversion) => ({ type: aversion.type, detail: aversion.identity, aversion })),
      ],
      signals,
      percept_age: Math.min(state.steps, slot.heap.read(slot.world.address, World.delay)),
      state,
      brain: (before && this.#runner.controllerOf(0).diagnosticsOf?.(0)) ?? null,
      activity: (before && this.#activity?.()) ?? null,
      felt: feelings ? inWords(feelings) : null,
      diagnoses: feelings && lane.ended ? this.#diagnostician.diagnoses : null,
      drawing: draw(slot.world.config, after),
    };
  }
}
