// The host's side of the extensions: their settings in the kernel, and the log of their events.

import { extensionsIn } from "../config/extensions.js";
import { keysOf } from "../config/parsing.js";
import type { World } from "../config/world.js";
import { type ExtensionName, PRESSURES } from "../registry/extensions.js";
import type { Arena } from "./arena.js";
import { BiteMode, EventLog, Extension, InnerEvent, InnerEventType, InnerSettings } from "./generated/layout.js";
import type { Heap } from "./heap.js";

export const bitsOf = (extensions: readonly ExtensionName[]) =>
  extensions.reduce((bits, name) => bits | Extension[name], 0);

const wordsIn = (name: string) => new Set(name.toLowerCase().match(/[^\s_:-]+/g));

/** A bit for each predator whose name shares a word with this one. */
const kinOf = (name: string, names: readonly string[]) =>
  names.reduce((bits, other, at) => bits | (Number(!wordsIn(name).isDisjointFrom(wordsIn(other))) << at), 0);

/** Gives the address of the kernel's record of a world's extensions, if it has any. */
export function installExtensions(heap: Heap, world: World): number {
  if (extensionsIn([world]).length === 0) return 0;
  const { lifetime, aversion, control } = world.extensions;
  const inner = heap.create(InnerSettings, { lifetime });
  if (aversion) {
    const { initial, events, generalise, ...numbers } = aversion;
    const names = world.predators.map(({ name }) => name);
    const table = new Float64Array((generalise ? 3 : 2) * names.length);
    for (const { identity, mode, value } of initial)
      if (names.includes(identity)) table[2 * names.indexOf(identity) + BiteMode[mode]] = value;
    for (const [at, name] of generalise ? names.entries() : []) {
      const absent = initial.filter(({ identity }) => !names.includes(identity) && kinOf(name, [identity]));
      table[2 * names.length + at] = Math.max(0, ...absent.map(({ value }) => value));
    }
    const identities = heap.store(Uint8Array.from(names, (name) => names.indexOf(name)));
    const kin = heap.store(Uint16Array.from(names, (name) => (generalise ? kinOf(name, names) : 0)));
    heap.fill(inner, InnerSettings, {
      ...numbers,
      logsEvents: events > 0,
      identities,
      kin,
      entries: table.length,
      initial: heap.store(table),
    });
  }
  if (control) {
    const padded = (values: typeof control.decays) =>
      heap.store(Float32Array.of(...PRESSURES.map((name) => values[name]), 0));
    heap.fill(inner, InnerSettings, {
      budget: control.budget,
      setpoints: padded(control.setpoints),
      decays: padded(control.decays),
    });
  }
  return inner;
}

interface EventBase {
  slot: number;
  episode: number;
  /** Of the observation that the step returned. */
  tick: number;
  identity: string;
}

export type AversionEvent =
  | (EventBase & { type: "aversion_write"; mode: keyof typeof BiteMode; intensity: number; value: number })
  | (EventBase & {
      type: "aversion_lift";
      aversion: number;
      inherent: number;
      /** Less `inherent`, this is the learned share. */
      salience: number;
      /** How many identities are at or above the floor. */
      identities: number;
      cue: "sight" | "smell";
    });

export class EventCollector {
  readonly #log: number;

  constructor(private readonly arena: Arena) {
    const { heap, options } = arena;
    const capacity = options.worlds.reduce(
      (most, { extensions }) => Math.max(most, extensions.aversion?.events ?? 0),
      0,
    );
    this.#log = capacity && heap.create(EventLog, { capacity, events: heap.allocate(capacity * InnerEvent.$bytes) });
  }

  /** After each step and reset. */
  collect(): void {
    if (this.#log) this.arena.kernel.collectEvents(this.#log, this.arena.batch, this.arena.options.envs);
  }

  take(): { events: AversionEvent[]; dropped: number } {
    if (!this.#log) return { events: [], dropped: 0 };
    const { heap } = this.arena;
    const [first = 0, length = 0, dropped = 0] = [EventLog.events, EventLog.count, EventLog.dropped].map((field) =>
      heap.read(this.#log, field),
    );
    heap.fill(this.#log, EventLog, { count: 0, dropped: 0 });
    return { events: Array.from({ length }, (_, index) => this.#read(first + index * InnerEvent.$bytes)), dropped };
  }

  #read(record: number): AversionEvent {
    const { heap } = this.arena;
    const read = (name: Exclude<keyof typeof InnerEvent, "$bytes">) => heap.read(record, InnerEvent[name]);
    const identity = this.arena.slot(read("slot")).world.config.predators[read("identity")]?.name ?? "";
    const base = { slot: read("slot"), episode: read("episode"), tick: read("tick"), identity };
    if (read("type") === InnerEventType.aversion_write) {
      const mode = keysOf(BiteMode)[read("mode")] as keyof typeof BiteMode;
      return { type: "aversion_write", ...base, mode, intensity: read("intensity"), value: read("value") };
    }
    const saliences = { aversion: read("value"), inherent: read("inherent"), salience: read("salience") };
    return {
      type: "aversion_lift",
      ...base,
      ...saliences,
      identities: read("feared"),
      cue: read("seen") ? "sight" : "smell",
    };
  }
}
