// What a bundle of the suite comes to: each entrant's score on each level, on each task, and over all.

import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { poolOf } from "../config/map-pool.js";
import { TASKS, type TaskName } from "../config/tasks.js";
import { type Estimate, estimateMean, sampleOf, widest } from "../stats/estimate.js";
import { joinMoments, momentsOf } from "../stats/moments.js";
import { SHARE } from "../stats/scale.js";
import { sumByUnit, unitMomentsOfSums } from "../stats/units.js";
import { type Bundle, partName } from "../sweep/bundle/bundle.js";
import { decodeColumns } from "../sweep/bundle/table.js";
import { type Condition, runnerOf } from "../sweep/plan/plan.js";

export interface Standing {
  name: string;
  /** Of training; 1 for a script. */
  runs: number;
  /** Over all the tasks and levels. */
  mean: Estimate;
  tasks: { task: TaskName; needs: string; mean: Estimate; levels: (Estimate & { level: number })[] }[];
}

const RUN = /^(.*), run \d+$/;
export const runOf = (name: string, run: number) => `${name}, run ${run}`;

/** A mean over some conditions, episode by episode. Every pool has one size, so an episode has one place in all. */
class MeanScore {
  #values = momentsOf(new Float64Array());
  readonly #sums;

  constructor(
    private readonly conditions: readonly number[],
    maps: number,
  ) {
    this.#sums = sumByUnit(new Float64Array(), [], maps);
  }

  add(scores: ArrayLike<number>, places: Int32Array): void {
    const means = Float64Array.from(
      places,
      (_, row) =>
        this.conditions.reduce((sum, condition) => sum + (scores[condition * places.length + row] as number), 0) /
        this.conditions.length,
    );
    this.#values = joinMoments(this.#values, momentsOf(means));
    sumByUnit(means, places, this.#sums);
  }

  get estimate(): Estimate {
    return estimateMean({ values: this.#values, unit: "map", units: unitMomentsOfSums(this.#sums) }, { range: SHARE });
  }
}

/** One policy's intervals are over maps. Those of several runs are over runs, unless that is narrower. */
export async function standingsOf(bundle: Bundle): Promise<Standing[]> {
  const { plan } = bundle.spec;
  const [tasks, levels, entrants] = plan.axes.map(({ labels }) => labels) as [TaskName[], number[], string[]];
  const last = plan.conditions.at(-1) as Condition;
  const { first = 0, size = 1 } = poolOf(last.world) ?? {};
  const tallies: MeanScore[] = [];
  const tally = (runs: string[], task?: TaskName, level?: number) => {
    const over = (names: string[]) => {
      const chosen = plan.conditions.flatMap(({ labels: [own, ownLevel, name] }, index) =>
        own === (task ?? own) && ownLevel === (level ?? ownLevel) && names.includes(String(name)) ? index : [],
      );
      tallies.push(new MeanScore(chosen, size));
      return tallies.at(-1) as MeanScore;
    };
    const [whole, each] = [over(runs), runs.length > 1 ? runs.map((run) => over([run])) : []];
    return () => {
      const means = each.map(({ estimate }) => estimate.mean as number);
      const overRuns = means.length > 0 ? [estimateMean(sampleOf(means, "training run"), { range: SHARE })] : [];
      return widest([...overRuns, whole.estimate]);
    };
  };
  const nameOf = (entrant: string) => RUN.exec(entrant)?.[1] ?? entrant;
  const pending = [...new Set(entrants.map(nameOf))].map((name) => {
    const runs = entrants.filter((entrant) => nameOf(entrant) === name);
    const ofTasks = tasks.map((task) => ({
      task,
      mean: tally(runs, task),
      each: levels.map((level) => tally(runs, task, level)),
    }));
    return { name, runs: runs.length, mean: tally(runs), ofTasks };
  });

  const runner = runnerOf({ ...plan, conditions: [last] });
  for (const { folder, span } of bundle.parts) {
    const count = span.end - span.first;
    const bytes = await readFile(join(folder, partName(span)));
    const rows = await decodeColumns(bytes, count * plan.conditions.length, ["seed", "episode", "score"]);
    const episodes = { ...rows, seed: rows.seed.subarray(0, count), map: new Float64Array(count) };
    runner.drawMaps(episodes);
    const places = Int32Array.from(episodes.map, (seed) => seed - first);
    for (const own of tallies) own.add(rows.score, places);
  }
  return pending.map(({ name, runs, mean, ofTasks }) => ({
    name,
    runs,
    mean: mean(),
    tasks: ofTasks.map(({ task, mean: ofTask, each }) => ({
      task,
      needs: TASKS[task].needs,
      mean: ofTask(),
      levels: each.map((ofLevel, at) => ({ level: levels[at] as number, ...ofLevel() })),
    })),
  }));
}
