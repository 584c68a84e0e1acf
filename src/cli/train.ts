import { LIMITS } from "../config/limits.js";
import { formatCount } from "../stats/format.js";
import { formatValue } from "../sweep/format.js";
import type { CurvePoint } from "../train/checkpoint.js";
import { loadRun, runTraining, type TrainingProgress } from "../train/train.js";
import { changeOf, changesOf, threadsFlag, wholeFlag } from "./flags.js";
import { formatRate, formatSeconds, printJson } from "./output.js";
import { type RunFlags, watched } from "./watch.js";

interface Flags extends RunFlags {
  out: string;
  seed?: string;
}

const BARS = "▁▂▃▄▅▆▇█";
const WIDEST_CURVE = 24;

function sparkline(all: readonly number[]): string {
  const values = all.filter((_, index) => (all.length - 1 - index) % Math.ceil(all.length / WIDEST_CURVE) === 0);
  const [low, high] = [Math.min(...values), Math.max(...values)];
  return values.map((value) => BARS[Math.round(((BARS.length - 1) * (value - low)) / (high - low || 1))]).join("");
}

const describePoint = (point: CurvePoint) =>
  `${point.score === undefined ? "" : `score ${formatValue("score", point.score)}, `}survival ${formatValue("survival", point.survival)}, return ${formatValue("return", point.return)}`;

const gauge = ({ steps, totalSteps, curve }: TrainingProgress) => ({
  done: steps,
  total: totalSteps,
  note: `${sparkline(curve.map((point) => point.return))} ${describePoint(curve.at(-1) as CurvePoint)}`,
});

export async function run(file: string | undefined, flags: Flags): Promise<void> {
  const { out } = flags;
  const threads = threadsFlag(flags.threads);
  const seed = changeOf("seed", wholeFlag("seed", flags.seed, 0, LIMITS.seed));
  const training = await loadRun(file ?? {}, [...(await changesOf(flags)), ...seed]);
  const result = await watched("interrupted; run the same command to carry on", gauge, (watch) =>
    runTraining(training, { out, threads, ...watch }),
  );
  if (flags.json) return printJson(result);
  console.log(`Validation return  ${sparkline(result.curve.map((point) => point.return))}`);
  console.log(
    `Best after ${formatCount(result.best.steps)} of ${formatCount(result.steps)} steps: ${describePoint(result.best)}`,
  );
  if (result.resumed_steps < result.steps)
    console.log(`${formatSeconds(result.seconds)}, ${formatRate(result.steps_per_second)}`);
  if (result.resumed_steps > 0) console.log(`${formatCount(result.resumed_steps)} steps were already in ${out}`);
  console.log(`The brain, of ${formatCount(result.weights)} weights, is ${result.brain}`);
}
