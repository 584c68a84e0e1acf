// Episodes under way: the host's side of assembly/runner.ts.

import type { Arena } from "../engine/arena.js";
import { Run, Slot } from "../engine/generated/layout.js";
import type { Kernel } from "../engine/kernel.js";
import type { Intervener } from "./intervener.js";
import type { Controller, Lane, Observer } from "./policy.js";

/** V8 only swaps in optimised code between calls. */
const STEPS_PER_CALL = 2048;

const SLICE_MS = 50;
const MOST_ROUNDS_UNTIMED = 32;

interface Setup {
  arena: Arena;
  /** The address of the kernel's record, filled in. */
  run: number;
  worldIndex: number;
  lanes: number;
  controller: Controller;
  isLesioned: boolean;
  intervener: Intervener | undefined;
  observers: readonly Observer[];
  /** Where the episodes that were asked for lie among the run's, unless they are all of them. */
  places: number[] | undefined;
}

export class Rollout {
  readonly arena: Arena;
  /** Those in play. */
  #lanes: Lane[] | undefined;
  #anyEnded = false;
  // Looking up one of the kernel's exports takes as long as calling it.
  readonly #decide: Kernel["decideRun"];
  readonly #advance: Kernel["advanceRun"];
  readonly #rowOfPlace: Map<number, number> | undefined;

  constructor(private readonly setup: Setup) {
    this.arena = setup.arena;
    this.#decide = this.arena.kernel.decideRun;
    this.#advance = this.arena.kernel.advanceRun;
    this.#rowOfPlace = setup.places && new Map(setup.places.map((place, row) => [place, row]));
    this.arena.kernel.startRun(setup.run);
  }

  /** Starts the next episodes where the last have ended, and gives the lanes in play. A slot keeps its end until then. */
  get lanes(): readonly Lane[] {
    const { arena, run, worldIndex } = this.setup;
    if (this.#lanes && !this.#anyEnded) return this.#lanes;
    if (this.#lanes) arena.kernel.refillRun(run);
    const known =
      this.#lanes ??
      Array.from({ length: this.setup.lanes }, (_, index): Lane => {
        const blank = { row: 0, seed: 0, episode: 0, steps: 0, action: 0, startsLife: true, ended: true };
        return { index, percept: arena.rowOf(index), slot: arena.slot(index, worldIndex), ...blank };
      });
    this.#anyEnded = false;
    this.#lanes = known.filter((lane) => !lane.ended || this.#begin(lane));
    return this.#lanes;
  }

  /** Steps every lane once, by the policy's choice or else by `action`. Gives false if none was left to step. */
  step(action?: number): boolean {
    const { run, controller, isLesioned, intervener } = this.setup;
    const { lanes } = this;
    if (lanes.length === 0) return false;
    const { actions, terminated, truncated } = this.arena.arrays;
    let isForced = false;
    for (let at = 0; intervener && at < lanes.length; at++) {
      const lane = lanes[at] as Lane;
      intervener.beforeChoice(lane);
      isForced ||= intervener.forcedIn(lane.index) !== undefined;
    }
    const isKernels = !controller.act && action === undefined && !isForced;
    // For a policy on the host, all that the kernel does first is to blank the lesioned signals.
    if (controller.act ? isLesioned : !isKernels) this.#decide(run);
    controller.act?.(lanes);
    if (action !== undefined) actions.fill(action);
    if (isForced)
      for (const { index } of lanes) actions[index] = intervener?.forcedIn(index) ?? (actions[index] as number);
    this.#advance(run, isKernels ? 1 : 0);
    for (let at = 0; at < lanes.length; at++) {
      const lane = lanes[at] as Lane;
      lane.steps++;
      lane.action = actions[lane.index] as number;
      if (terminated[lane.index] || truncated[lane.index]) lane.ended = this.#anyEnded = true;
      this.#observe(lane);
    }
    return true;
  }

  /** The positions of the interventions that fired before a lane's last action. */
  firedIn(lane: number): number[] {
    return this.setup.intervener?.firedIn(lane) ?? [];
  }

  /** Whatever may call the controller goes through this. */
  guarded<T>(work: () => T): T {
    const { controller } = this.setup;
    return controller.guard ? controller.guard(work) : work();
  }

  /** Plays to the end, and gives `places`. */
  finish(): number[] | undefined {
    const { arena, run, lanes, controller, observers, places, intervener } = this.setup;
    if (observers.length > 0 || controller.act || intervener?.needsHost) while (this.guarded(() => this.#stepAWhile()));
    else while (arena.kernel.continueRun(run, Math.ceil(STEPS_PER_CALL / lanes)) > 0);
    return places;
  }

  /** Short beside a guard's deadline, and long beside its cost. Gives false at the end. */
  #stepAWhile(): boolean {
    const started = performance.now();
    // The clock costs as much as a fast step, so it is read less and less often.
    for (let rounds = 1; performance.now() - started < SLICE_MS; rounds = Math.min(2 * rounds, MOST_ROUNDS_UNTIMED))
      for (let round = 0; round < rounds; round++) if (!this.step()) return false;
    return true;
  }

  #observe(lane: Lane): void {
    const { observers, controller } = this.setup;
    for (let at = 0; lane.row >= 0 && at < observers.length; at++) (observers[at] as Observer)(lane, controller);
  }

  #begin(lane: Lane): boolean {
    const { arena, run, worldIndex, controller } = this.setup;
    const { heap } = arena;
    const place = heap.view.getInt32(heap.read(run, Run.rowOfLane) + 4 * lane.index, true);
    if (place < 0) return false;
    lane.slot = arena.slot(lane.index, worldIndex);
    lane.row = this.#rowOfPlace ? (this.#rowOfPlace.get(place) ?? -1) : place;
    lane.seed = heap.read(lane.slot.address, Slot.seed);
    lane.episode = heap.read(lane.slot.address, Slot.episode);
    lane.startsLife = heap.view.getUint32(heap.read(run, Run.lived) + 4 * place, true) === 0;
    lane.steps = 0;
    lane.ended = false;
    controller.begin?.(lane);
    this.#observe(lane);
    return true;
  }
}
