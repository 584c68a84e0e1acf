// The felt quality of the pressures, in words: never a number, and never a signal's name. After Orrin.

import { PRESSURES, type Pressure } from "../registry/extensions.js";

const SENTENCES: Record<Pressure, [mild: string, strong: string]> = {
  threat: ["Something is near.", "Every hair says run."],
  pain: ["One side aches.", "My body burns."],
  appetite: ["I could eat.", "I am hollow."],
  weariness: ["My legs drag.", "I can barely stand."],
  curiosity: ["What lies beyond?", "I must go and look."],
  satisfaction: ["This is good.", "I want for nothing."],
  frustration: ["This leads nowhere.", "Every path fails me."],
};

const PLEASANT: Pressure[] = ["curiosity", "satisfaction"];
const NOTICED = 0.12;
const STRONG = 0.45;
/** How much of a raised baseline goes unfelt, so that chronic states fade. */
const ADAPTATION = 0.65;

export interface Feeling {
  pressure: Pressure;
  felt: number;
}

/** At most three, the most pressing first. */
export function feelingsOf(
  { pressures, baselines }: Record<"pressures" | "baselines", readonly number[]>,
  setpoints: Record<Pressure, number>,
): Feeling[] {
  const rank = ({ pressure, felt }: Feeling) => felt * (PLEASANT.includes(pressure) ? 1 : 1.1);
  return PRESSURES.map((pressure, index) => {
    const chronic = Math.max(0, (baselines[index] as number) - setpoints[pressure]);
    return { pressure, felt: (pressures[index] as number) - setpoints[pressure] - ADAPTATION * chronic };
  })
    .filter(({ felt }) => felt >= NOTICED)
    .sort((a, b) => rank(b) - rank(a))
    .slice(0, 3);
}

export const inWords = (feelings: readonly Feeling[]) =>
  feelings.map(({ pressure, felt }) => SENTENCES[pressure][felt >= STRONG ? 1 : 0]).join(" ") || "All is still.";
