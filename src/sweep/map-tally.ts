// Each metric summed by the map that was drawn, for conditions with a pool. A map turns up in every chunk, so unlike
// a life it cannot be folded into moments until the end.

import { poolOf } from "../config/map-pool.js";
import { metricsOf } from "../rollout/measures.js";
import type { Rows } from "../rollout/rows.js";
import { valuesOf } from "../rollout/rows.js";
import { sumByUnit, type UnitMoments, type UnitSums, unitMomentsOfSums } from "../stats/units.js";
import type { Plan } from "./plan/plan.js";
import { seriesOf } from "./tally.js";

interface Grouping {
  condition: number;
  paired: boolean;
  /** The condition whose maps group the values, with its pool. */
  by: number;
  pool: { first: number; size: number };
  metrics: UnitSums[];
}

const keyOf = (condition: number, paired: boolean) => 2 * condition + Number(paired);

export class MapTally {
  readonly #groupings = new Map<number, Grouping>();

  readonly #metrics: string[];

  constructor(private readonly plan: Plan) {
    this.#metrics = metricsOf(plan.measures);
    const pools = plan.conditions.map(({ world }) => poolOf(world));
    const add = (condition: number, paired: boolean, by: number) => {
      const pool = pools[by];
      if (!pool) return;
      const metrics = this.#metrics.map(() => sumByUnit(new Float64Array(), [], pool.size));
      this.#groupings.set(keyOf(condition, paired), { condition, paired, by, pool, metrics });
    };
    plan.conditions.forEach(({ control }, index) => {
      add(index, false, index);
      // An episode draws the same place in any two pools of one size.
      const [own, other] = [pools[index], pools[control ?? -1]];
      if (control !== null && (!own || !other || own.size === other.size)) add(index, true, own ? index : control);
    });
  }

  add(rows: Rows): void {
    const count = rows.seed.length / this.plan.conditions.length;
    const values = this.#metrics.map((metric) => valuesOf(rows, metric));
    for (const { condition, paired, by, pool, metrics } of this.#groupings.values()) {
      const places = Int32Array.from(rows.map.subarray(by * count, (by + 1) * count), (seed) => seed - pool.first);
      for (const [metric, sums] of metrics.entries())
        sumByUnit(seriesOf(values[metric] as Float64Array, this.plan, condition, paired), places, sums);
    }
  }

  /** Nothing if no one pool groups those values. */
  unitsOf(condition: number, metric: string, paired: boolean): UnitMoments | undefined {
    const sums = this.#groupings.get(keyOf(condition, paired))?.metrics[this.#metrics.indexOf(metric)];
    return sums && unitMomentsOfSums(sums);
  }
}
