// Three ways in which the control signals can go wrong, found by watching an episode.

import type { Pressure } from "../registry/extensions.js";
import { PRESSURES } from "../registry/extensions.js";
import { momentsOf } from "../stats/moments.js";

export interface SignalSample {
  tick: number;
  signals: Record<string, number>;
  /** The pressure that leads the felt text. */
  leading: Pressure | undefined;
}

export interface Diagnosis {
  finding: keyof typeof REMEDIES;
  pressure: Pressure | null;
  /** The first and last of a run of windows that show it. */
  ticks: [first: number, last: number];
  remedy: string;
}

const REMEDIES = {
  thrashing: "lower the budget, and look for noisy percepts or a second writer",
  flat_reward: "first check whether the spider eats, rests or meets anything",
  dominance: "look for an unrelieved cause, then check that its baseline drifts",
};

const SHORT = 12;
const LONG = 60;

function reversalsOf(window: readonly SignalSample[], pressure: Pressure): number {
  const changes = window
    .slice(1)
    .map(({ signals }, at) => (signals[pressure] as number) - (window[at]?.signals[pressure] as number));
  const isLarge = (change: number) => Math.abs(change) > 0.05;
  return changes.filter(
    (change, at) => change * (changes[at - 1] ?? 0) < 0 && isLarge(change) && isLarge(changes[at - 1] ?? 0),
  ).length;
}

export class Diagnostician {
  readonly diagnoses: Diagnosis[] = [];
  readonly #recent: SignalSample[] = [];
  readonly #latest = new Map<string, Diagnosis>();

  /** Takes the reset's reading, and then each step's. */
  watch(reading: SignalSample): void {
    const recent = this.#recent;
    if (recent.push(reading) > LONG + 1) recent.shift();
    const short = recent.slice(-SHORT - 1);
    for (const pressure of PRESSURES) if (reversalsOf(short, pressure) >= 6) this.#note("thrashing", pressure, short);
    if (recent.length <= LONG) return;
    const long = recent.slice(1);
    const { squares } = momentsOf(Float64Array.from(long, ({ signals }) => signals.reward_level as number));
    if (squares / LONG <= 0.0008) this.#note("flat_reward", null, long);
    for (const pressure of PRESSURES)
      if (long.filter(({ leading }) => leading === pressure).length >= 57) this.#note("dominance", pressure, long);
  }

  #note(finding: Diagnosis["finding"], pressure: Pressure | null, window: readonly SignalSample[]): void {
    const [first = 0, last = 0] = [window[0]?.tick, window.at(-1)?.tick];
    const earlier = this.#latest.get(`${finding} ${pressure}`);
    if (earlier && earlier.ticks[1] >= first) earlier.ticks[1] = last;
    else {
      const diagnosis: Diagnosis = { finding, pressure, ticks: [first, last], remedy: REMEDIES[finding] };
      this.diagnoses.push(diagnosis);
      this.#latest.set(`${finding} ${pressure}`, diagnosis);
    }
  }
}
