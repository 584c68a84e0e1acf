// A task's certificate: the five things that it must be shown to do, and whether some results show them.

import { LEVELS, TASKS, type TaskName } from "../config/tasks.js";
import { resolveWorld } from "../config/world.js";
import { estimateDifference } from "../stats/contrast.js";
import { type Difference, type Estimate, estimateMean, sampleOf } from "../stats/estimate.js";
import { SHARE } from "../stats/scale.js";
import type { FolderKind } from "../store/manifest.js";
import type { Summary } from "../sweep/summary.js";
import { BlindSearch, type Script } from "./blind.js";
import { runOf } from "./standings.js";
import { conditionName } from "./suite.js";

export const CERTIFICATE_FILE = "certificate.json";
export const RESULTS_FILE = "results.json";
export const CERTIFICATE_FORMAT = { format: "salticid certificate", version: 1 } as const;
export const CERTIFICATE: FolderKind = { ...CERTIFICATE_FORMAT, name: "certificate", marker: CERTIFICATE_FILE };

export const RUNS = 3;
export const EPISODES = 1000;
/** The brains that are trained for it: at level 1 with the faculty and without, and one at level 3. */
export const ARMS = { intact: RUNS, deprived: RUNS, hardest: 1 };

export const barsOf = (task: TaskName) => ({
  oracle: task === "life" ? 0.8 : 0.9,
  blind: 0.2,
  reference: task === "life" ? 0.5 : 0.7,
  loss: 0.3,
  headroom: 0.3,
});

/** `life` and this many other tasks must have headroom. */
const OTHERS_WITH_HEADROOM = 2;

interface LevelResult {
  level: number;
  oracle: Estimate;
  /** `stay` and `random`, and the best that the search found of each kind. */
  blind: Record<string, Estimate & { actions?: Script }>;
}

export interface Certificate extends Pick<FolderKind, "format" | "version"> {
  task: TaskName;
  needs: string;
  /** Of the holdout bundle. */
  digest: string;
  levels: LevelResult[];
  /** At level 1: the first run, and all the runs with the faculty and without. */
  reference: Estimate;
  intact: Estimate;
  deprived: Estimate;
  loss: Difference;
  /** At level 3: the best of all the brains that have the faculty. */
  best_trained: Estimate;
  holds: Record<"solvable" | "no_free_score" | "learnable" | "needs_what_it_says", boolean>;
  has_headroom: boolean;
}

export const highest = <T extends Estimate>(estimates: readonly T[]) =>
  estimates.reduce((best, other) => ((other.mean ?? 0) > (best.mean ?? 0) ? other : best));

/** `summary` is of the holdout bundle. */
export function conclude(task: TaskName, summary: Summary): Certificate {
  const scoreOf = (level: number, entrant: string) =>
    summary.conditions.find(({ name }) => name === conditionName(task, level, entrant))?.metrics.score as Estimate;
  const ofRuns = (level: number, arm: keyof typeof ARMS) =>
    Array.from({ length: ARMS[arm] }, (_, run) => scoreOf(level, runOf(arm, run)));
  const levels = LEVELS.map((level): LevelResult => {
    const search = new BlindSearch(resolveWorld({ task, level }));
    const found = Object.entries(search.find()).map(([kind, actions]) => [
      kind,
      { ...search.score(actions, EPISODES), actions },
    ]);
    const blind = { stay: scoreOf(level, "stay"), random: scoreOf(level, "random"), ...Object.fromEntries(found) };
    return { level, oracle: scoreOf(level, "oracle"), blind };
  });
  const overRuns = (arm: keyof typeof ARMS) =>
    sampleOf(
      ofRuns(1, arm).map(({ mean }) => mean as number),
      "training run",
    );
  const loss = estimateDifference(overRuns("intact"), overRuns("deprived"), { range: SHARE });
  const reference = scoreOf(1, runOf("intact", 0));
  const best_trained = highest([...ofRuns(3, "intact"), ...ofRuns(3, "hardest")]);
  const [bars, meanOf] = [barsOf(task), ({ mean }: Estimate) => mean as number];
  return {
    ...CERTIFICATE_FORMAT,
    task,
    needs: TASKS[task].needs,
    digest: summary.digest,
    levels,
    reference,
    intact: estimateMean(overRuns("intact"), { range: SHARE }),
    deprived: estimateMean(overRuns("deprived"), { range: SHARE }),
    loss,
    best_trained,
    holds: {
      solvable: levels.every(({ oracle }) => meanOf(oracle) >= bars.oracle),
      no_free_score: levels.every(({ blind }) => meanOf(highest(Object.values(blind))) <= bars.blind),
      learnable: meanOf(reference) >= bars.reference,
      needs_what_it_says: meanOf(loss) >= bars.loss && (loss.low ?? 0) > 0,
    },
    has_headroom: meanOf(scoreOf(3, "oracle")) - meanOf(best_trained) >= bars.headroom,
  };
}

/** Headroom is asked of the suite, so it is null unless every task is there. */
export function judge(certificates: readonly Certificate[]): { certified: boolean; headroom: boolean | null } {
  const roomy = certificates.filter(({ has_headroom }) => has_headroom).map(({ task }) => task);
  const isWhole = certificates.length === Object.keys(TASKS).length;
  const headroom = isWhole ? roomy.includes("life") && roomy.length > OTHERS_WITH_HEADROOM : null;
  const holds = certificates.every(
    ({ task, holds, has_headroom }) => Object.values(holds).every(Boolean) && (task !== "life" || has_headroom),
  );
  return { certified: holds && headroom !== false, headroom };
}
