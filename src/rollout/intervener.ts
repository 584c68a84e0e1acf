// Carries out a subject's interventions, between an observation and the step that follows it.

import type { Diagnostics } from "../brain/diagnostics.js";
import type { Intervention } from "../config/interventions.js";
import type { Arena, SlotHandle } from "../engine/arena.js";
import { World } from "../engine/generated/layout.js";
import { installLesion } from "../engine/lesion.js";
import { nudge } from "../engine/nudges.js";
import { stateChangeOf } from "../engine/start.js";
import type { InstalledWorld } from "../engine/worlds.js";
import { beneath, ConfigError, didYouMean, quote } from "../errors.js";
import type { Pressure } from "../registry/extensions.js";
import { registry } from "../registry/index.js";
import { compile, type Expression, TRUTH, type Value } from "./expression.js";
import type { Controller, Lane, Silencer } from "./policy.js";
import { findVariable, type Moment, VARIABLE_NAMES, type Variable } from "./variables.js";

/** One lane's episode, as far as the conditions need it. */
class Progress implements Moment {
  slot: SlotHandle;
  readonly row: Float32Array;
  delay = 0;
  /** From the reset on, for each variable that is read some way back. */
  series: Value[][] = [];
  /** A bit for each intervention that fired before the last action, and for each whose parts are silent. */
  fired = 0;
  silent = 0;

  constructor(
    readonly lane: Lane,
    private readonly controller: Controller,
  ) {
    [this.slot, this.row] = [lane.slot, lane.percept];
  }

  /** Before its first decision, a lane holds those of another episode. */
  diagnostics(): Diagnostics | undefined {
    return this.lane.steps > 0 ? this.controller.diagnosticsOf?.(this.lane.index) : undefined;
  }
}

/** Whether an intervention fires, by its position, where that was found out elsewhere. */
export type Firings = (episode: number, step: number, intervention: number) => boolean;

interface Compiled {
  when: Expression<Progress>["evaluate"] | undefined;
  /** All that comes before the policy's choice, but for silence. */
  changes: ((lane: Lane) => void)[];
  silencer: Silencer | undefined;
  force: number | undefined;
}

export class Intervener {
  /** If not, they only silence for good, and episodes can stay in the kernel. */
  readonly needsHost: boolean;
  readonly #compiled: Compiled[];
  readonly #remembered: Variable[] = [];
  #progress: Progress[] = [];
  /** How many lanes are silenced for good. */
  #silentLanes = 0;

  /** Refuses any that the policy or the world cannot take. */
  constructor(
    interventions: readonly Intervention[],
    private readonly arena: Arena,
    private readonly world: InstalledWorld,
    private readonly controller: Controller,
    private readonly firings?: Firings,
  ) {
    this.#compiled = interventions.map((own, index) =>
      beneath(["interventions", index], () => this.#compile(own, index)),
    );
    this.needsHost = this.#compiled.some(
      ({ when, changes, force }) => when || changes.length > 0 || force !== undefined,
    );
  }

  /** Before some episodes are begun. */
  start(lanes: number): void {
    this.#silentLanes = this.needsHost ? 0 : lanes;
    for (const { silencer } of this.#compiled)
      for (let lane = 0; lane < this.#silentLanes; lane++) silencer?.(lane, true);
  }

  /** Gives the policy back its voice, for whichever subject plays next. */
  stop(): void {
    for (const [index, { silencer }] of this.#compiled.entries()) {
      for (let lane = 0; lane < this.#silentLanes; lane++) silencer?.(lane, false);
      this.#progress.forEach(({ silent }, lane) => void ((silent >>> index) & 1 && silencer?.(lane, false)));
    }
    [this.#progress, this.#silentLanes] = [[], 0];
  }

  /** Every condition is read before anything is changed. */
  beforeChoice(lane: Lane): void {
    const compiled = this.#compiled;
    const progress = lane.steps === 0 ? this.#begin(lane) : (this.#progress[lane.index] as Progress);
    for (let at = 0; at < this.#remembered.length; at++)
      progress.series[at]?.push((this.#remembered[at] as Variable).read(progress));
    let fired = 0;
    for (let at = 0; at < compiled.length; at++) {
      const { when } = compiled[at] as Compiled;
      if (!when || when(progress, lane.steps) === true) fired |= 1 << at;
    }
    const switched = this.needsHost ? fired ^ progress.silent : 0;
    progress.fired = fired;
    progress.silent ^= switched;
    for (let at = 0; (fired | switched) >>> at !== 0 && at < compiled.length; at++) {
      const { changes, silencer } = compiled[at] as Compiled;
      const fires = ((fired >>> at) & 1) === 1;
      if ((switched >>> at) & 1) silencer?.(lane.index, fires);
      for (let change = 0; fires && change < changes.length; change++) changes[change]?.(lane);
    }
  }

  /** The action that a lane is forced to take, if any. Of several, the last listed wins. */
  forcedIn(lane: number): number | undefined {
    const { fired } = this.#progress[lane] as Progress;
    for (let at = this.#compiled.length - 1; fired !== 0 && at >= 0; at--) {
      const { force } = this.#compiled[at] as Compiled;
      if (force !== undefined && (fired >>> at) & 1) return force;
    }
    return undefined;
  }

  /** The positions of those that fired before a lane's last action. */
  firedIn(lane: number): number[] {
    return [...this.#compiled.keys()].filter((at) => ((this.#progress[lane]?.fired ?? 0) >>> at) & 1);
  }

  #begin(lane: Lane): Progress {
    const progress = this.#progress[lane.index] ?? new Progress(lane, this.controller);
    progress.slot = lane.slot;
    progress.delay = lane.slot.heap.read(lane.slot.world.address, World.delay);
    progress.series = this.#remembered.map(() => []);
    this.#progress[lane.index] = progress;
    return progress;
  }

  #compile({ when, lesion, silence, set, force, nudge: nudges }: Intervention, index: number): Compiled {
    const { heap, kernel } = this.arena;
    const { world, controller } = this;
    const changes: Compiled["changes"] = [];
    if (set) {
      const change = beneath(["set"], () => stateChangeOf(set, world));
      changes.push(({ slot }) => change(slot));
    }
    if (lesion) {
      const [record, { blankSignals }] = [installLesion(heap, lesion), kernel];
      changes.push(({ slot, percept }) => blankSignals(record, percept.byteOffset, slot.address));
    }
    if (nudges && !world.config.extensions.control)
      throw new ConfigError(
        ["nudge"],
        "expected a policy that reads the pressures, such as driven, or extensions.control",
      );
    for (const [pressure, amount = 0] of Object.entries(nudges ?? {}))
      changes.push(({ slot }) => nudge(slot, pressure as Pressure, amount));
    if (silence && !controller.silencerOf)
      throw new ConfigError(["silence"], "expected a brain or a connectome as the policy, as no other has parts");
    return {
      when: when === undefined ? undefined : beneath(["when"], () => this.#conditionOf(when, index)),
      changes,
      silencer: silence && beneath(["silence"], () => controller.silencerOf?.(silence)),
      force: force && registry.actions.indexOf(force),
    };
  }

  #conditionOf(text: string, index: number): Compiled["when"] {
    const { firings } = this;
    if (firings) return ({ lane }, step) => firings(lane.episode, step, index);
    return compile(text, (name) => this.#lookUp(name), TRUTH).evaluate;
  }

  #lookUp(name: string): Expression<Progress> {
    const variable = findVariable(name);
    if (!variable)
      throw new ConfigError([], `expected a variable, got ${quote(name)}; ${didYouMean(name, VARIABLE_NAMES)}`);
    if (name.startsWith("brain.") && !this.controller.diagnosticsOf)
      throw new ConfigError([], `expected a brain as the policy, for ${name}`);
    const { type, read, at, series } = variable;
    if (at(2, 1) === 2) return { type, evaluate: read };
    const known = this.#remembered.findIndex((own) => own.series === series);
    const index = known >= 0 ? known : this.#remembered.push(variable) - 1;
    return { type, evaluate: (progress, step) => progress.series[index]?.[at(step, progress.delay)] ?? Number.NaN };
  }
}
