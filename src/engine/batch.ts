// Environments stepped in lockstep on the calling thread. Nothing here needs Node.

import { LIMITS } from "../config/limits.js";
import { parse } from "../config/parsing.js";
import type { World } from "../config/world.js";
import { messageOf, SalticidError } from "../errors.js";
import type { ExtensionName } from "../registry/extensions.js";
import { type AnySignalName, registry } from "../registry/index.js";
import type { Arena, SlotHandle } from "./arena.js";
import { copyMask, copyWholes, type PerSlot, requireSlot } from "./arguments.js";
import { draw } from "./drawing.js";
import { type AversionEvent, EventCollector } from "./extensions.js";
import { Slot } from "./generated/layout.js";
import { categorise, type PerceptionCategories, type SenseFields, surveySenses } from "./inspection.js";
import { type Nudges, nudgeSlots } from "./nudges.js";
import { type AutoresetMode, type ResetOptions, resetSchema } from "./options.js";
import { writeSnapshot } from "./snapshot.js";
import { readState, type SlotState } from "./state.js";
import { readTrueState, type TrueState } from "./true-state.js";

/** The kernel's exports that work through a range of slots. */
export type Job = "stepSlots" | "resetSlots";

const LAST_ACTION = registry.actions.length - 1;

/** The arrays are views of the kernel's memory: each step overwrites them, and they last as long as the batch. */
export class Batch {
  readonly envs: number;
  readonly autoreset: AutoresetMode;
  /** The interfaces and signals that were asked for, if any were. */
  readonly observe: readonly string[] | null;
  /** The senses and signals that the option of that name blanks. */
  readonly lesion: readonly string[];
  /** The columns of `observations`. */
  readonly signals: readonly AnySignalName[];
  /** A row of `signals` for each slot. */
  readonly observations: Float32Array;
  readonly rewards: Float32Array;
  /** 1 where the spider died on this step, or met its goal. */
  readonly terminated: Uint8Array;
  /** 1 where it reached `max_ticks` alive. */
  readonly truncated: Uint8Array;
  /** Under "same_step", the last row of each slot's latest finished episode; otherwise empty. */
  readonly finalObservations: Float32Array;
  /** With that option, a row of `registry.rewardComponents` for each slot; otherwise empty. */
  readonly rewardComponents: Float32Array;
  /** The return of each slot's latest finished episode. */
  readonly episodeReturns: Float64Array;
  /** Its length, in steps. */
  readonly episodeLengths: Int32Array;
  /** Its score from 0 to 1, and its meals and bites. */
  readonly episodeScores: Float64Array;
  readonly episodeMeals: Int32Array;
  readonly episodeBites: Int32Array;
  /** How it ended, as a position in `outcomes`. */
  readonly episodeOutcomes: Uint8Array;
  /** For each extension that is on, a row of its interfaces' signals for each slot; otherwise empty. */
  readonly extensions: Readonly<Record<ExtensionName, Float32Array>>;

  readonly #arena: Arena;
  readonly #events: EventCollector;
  #started: boolean;
  /** Why the batch can no longer be used. */
  #ended: string | undefined;

  constructor(arena: Arena, restored = false) {
    const { options, arrays } = arena;
    this.#arena = arena;
    this.#started = restored;
    this.envs = options.envs;
    this.autoreset = options.autoreset;
    this.observe = options.observe;
    this.lesion = options.lesion ?? [];
    this.signals = options.observe ? registry.signalsOf(options.observe) : registry.signals;
    this.observations = arrays.observations;
    this.rewards = arrays.rewards;
    this.terminated = arrays.terminated;
    this.truncated = arrays.truncated;
    this.finalObservations = arrays.finalObservations;
    this.rewardComponents = arrays.rewardComponents;
    this.episodeReturns = arrays.episodeReturns;
    this.episodeLengths = arrays.episodeLengths;
    this.episodeScores = arrays.episodeScores;
    this.episodeMeals = arrays.episodeMeals;
    this.episodeBites = arrays.episodeBites;
    this.episodeOutcomes = arrays.episodeOutcomes;
    this.extensions = { aversion: arrays.aversion, control: arrays.control, a5: arrays.a5, retina: arrays.retina };
    this.#events = new EventCollector(arena);
  }

  /** The resolved worlds; slot i plays its next episode in world i modulo their number. */
  get worlds(): readonly World[] {
    return this.#arena.options.worlds;
  }

  /** Starts new episodes. With no seed, each slot moves on to its next one (of seed 0, at first). */
  reset(options: ResetOptions = {}): void {
    this.requireOpen("reset");
    const { heap, arrays } = this.#arena;
    const { seed } = parse(resetSchema, options);
    const perSlot = (name: "seeds" | "episodes") =>
      options?.[name] === undefined
        ? undefined
        : copyWholes(name, options[name], LIMITS.seed, new Uint32Array(this.envs));
    const [seeds, episodes] = [perSlot("seeds"), perSlot("episodes")];
    if (seeds && seed !== undefined) throw new SalticidError("BAD_ARGUMENT", "expected seed or seeds, got both");
    const chosen = arrays.actions.fill(1);
    if (options?.mask !== undefined) copyMask(options.mask, chosen);
    if (!this.#started && chosen.includes(0)) {
      throw new SalticidError("BAD_CALL_ORDER", "the first reset must cover every slot, but the mask leaves some out");
    }

    const reseeds = seed !== undefined || seeds !== undefined || !this.#started;
    for (let index = 0; index < this.envs; index++) {
      if (!chosen[index]) continue;
      const slot = this.#arena.addressOf(index);
      const next = heap.read(slot, Slot.episode) + heap.read(slot, Slot.episodeStride);
      heap.write(slot, Slot.episode, episodes?.[index] ?? (seeds ? 0 : reseeds ? index : next));
      if (!reseeds) continue;
      heap.write(slot, Slot.episodesLived, 0);
      heap.write(slot, Slot.seed, seeds?.[index] ?? seed ?? 0);
      heap.write(slot, Slot.episodeStride, seeds ? 1 : this.envs);
    }
    this.#attempt("resetSlots");
    this.#started = true;
  }

  /** Plays one action in every slot: 0 to 8, in the order of `registry.actions`. */
  step(actions: PerSlot): void {
    this.#requireStarted("step");
    copyWholes("actions", actions, LAST_ACTION, this.#arena.arrays.actions);
    if (this.autoreset === "disabled") this.#requireAllRunning();
    this.#attempt("stepSlots");
  }

  /** Adds to the sums of some pressures in the next step: one amount for all slots, or one for each. */
  nudge(amounts: Nudges): void {
    this.#requireStarted("nudge");
    nudgeSlots(this.#arena, amounts);
  }

  /** Everything needed to carry on exactly from here, in any process. */
  snapshot(): Uint8Array {
    this.#requireStarted("snapshot");
    return writeSnapshot(this.#arena);
  }

  /** Those since the last call, and how many more there was no room for. See `aversion.events`. */
  takeEvents(): { events: AversionEvent[]; dropped: number } {
    return this.#events.take();
  }

  /** A slot's true state, which the spider itself never sees. */
  state(slot: number): SlotState {
    return readState(this.#inspect("state", slot));
  }

  /** Every slot's true state at once, for a privileged critic. The next call overwrites it. */
  trueState(): TrueState {
    this.#requireStarted("trueState");
    return readTrueState(this.#arena);
  }

  /** How each target came to be in a slot's last observation. */
  perception(slot: number): PerceptionCategories {
    return categorise(this.#inspect("perception", slot), this.#arena.rowOf(slot));
  }

  /** What a slot's spider could see of each cell now, and how each cell smells. */
  fields(slot: number): SenseFields {
    return surveySenses(this.#inspect("fields", slot));
  }

  /** A slot's world as text. */
  render(slot = 0): string {
    const handle = this.#inspect("render", slot);
    return draw(handle.world.config, readState(handle));
  }

  protected run(job: Job): void {
    this.#arena.kernel[job](this.#arena.batch, 0, this.envs);
  }

  protected end(reason: string): void {
    this.#ended = reason;
  }

  #attempt(job: Job): void {
    try {
      this.run(job);
      this.#events.collect();
    } catch (error) {
      // Some slots have moved on and others have not.
      this.end(`an earlier call failed (${messageOf(error)})`);
      throw error;
    }
  }

  #inspect(call: string, slot: number): SlotHandle {
    this.#requireStarted(call);
    requireSlot(slot, this.envs);
    return this.#arena.slot(slot);
  }

  protected requireOpen(call: string): void {
    if (this.#ended) throw new SalticidError("BAD_CALL_ORDER", `cannot call ${call}(): ${this.#ended}`);
  }

  #requireStarted(call: string): void {
    this.requireOpen(call);
    if (!this.#started) throw new SalticidError("BAD_CALL_ORDER", `cannot call ${call}() before reset()`);
  }

  #requireAllRunning(): void {
    const finished = this.#arena.kernel.firstFinishedSlot(this.#arena.batch, this.envs);
    if (finished < 0) return;
    throw new SalticidError(
      "BAD_CALL_ORDER",
      `slot ${finished} has finished its episode and autoreset is disabled; reset it first, with reset({ mask })`,
    );
  }
}
