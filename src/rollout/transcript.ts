// The record of one episode, of just the variables that its formulas will ask for.

import type { Diagnostics } from "../brain/diagnostics.js";
import type { SlotHandle } from "../engine/arena.js";
import { World } from "../engine/generated/layout.js";
import type { Episode, Formulas } from "./formulas.js";
import type { Observer } from "./policy.js";

export class Transcript implements Episode {
  steps = -1;
  readonly delay: number;
  readonly series: Episode["series"];
  readonly known: Episode["known"] = new Map();

  /** The slot has just been reset. */
  constructor(
    private readonly formulas: Formulas,
    private readonly slot: SlotHandle,
    private readonly row: Float32Array,
    private readonly readDiagnostics: () => Diagnostics | undefined,
  ) {
    this.delay = slot.heap.read(slot.world.address, World.delay);
    this.series = new Map([...formulas.variables.keys()].map((name) => [name, []]));
    this.note();
  }

  /** Call it after each step. */
  note(): void {
    let diagnostics: Diagnostics | undefined;
    const moment = { slot: this.slot, row: this.row, diagnostics: () => (diagnostics ??= this.readDiagnostics()) };
    for (const [name, { read }] of this.formulas.variables) this.series.get(name)?.push(read(moment));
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
