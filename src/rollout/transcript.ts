// The record of one episode, of just the variables that its formulas will ask for.

import type { Diagnostics } from "../brain/diagnostics.js";
import type { SlotHandle } from "../engine/arena.js";
import { World } from "../engine/generated/layout.js";
import type { Episode, Formulas } from "./formulas.js";
import type { Observer } from "./policy.js";
import type { Moment, Variable } from "./variables.js";

export class Transcript implements Episode, Moment {
  steps = -1;
  readonly delay: number;
  readonly series: Episode["series"];
  readonly known: Episode["known"] = new Map();

  readonly #readers: Variable["read"][];
  #diagnostics: Diagnostics | undefined;

  /** The slot has just been reset. */
  constructor(
    formulas: Formulas,
    readonly slot: SlotHandle,
    readonly row: Float32Array,
    private readonly readDiagnostics: () => Diagnostics | undefined,
  ) {
    this.delay = slot.heap.read(slot.world.address, World.delay);
    this.#readers = Array.from(formulas.variables.values(), ({ read }) => read);
    this.series = this.#readers.map(() => []);
    this.note();
  }

  diagnostics(): Diagnostics | undefined {
    this.#diagnostics ??= this.readDiagnostics();
    return this.#diagnostics;
  }

  /** Call it after each step. */
  note(): void {
    this.#diagnostics = undefined;
    for (let at = 0; at < this.#readers.length; at++)
      this.series[at]?.push((this.#readers[at] as Variable["read"])(this));
    this.steps++;
  }
}

/** An observer that hands over the transcript of each episode when it ends. */
export function transcribe(formulas: Formulas, onEnd: (row: number, transcript: Transcript) => void): Observer {
  const transcripts: Transcript[] = [];
  return ({ index, row, slot, percept, steps, ended }, controller) => {
    if (steps === 0)
      transcripts[index] = new Transcript(formulas, slot, percept, () => controller.diagnosticsOf?.(index));
    else transcripts[index]?.note();
    if (ended) onEnd(row, transcripts[index] as Transcript);
  };
}
