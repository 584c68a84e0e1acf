// A plan's own measures, in the language of scenarios. Only a plan that has some loads this.

import * as z from "zod";
import { extensionsBehind } from "../config/extensions.js";
import { LIMITS } from "../config/limits.js";
import { readConfigFile } from "../config/node/config-file.js";
import { ordered, parse } from "../config/parsing.js";
import { beneath, ConfigError, quote } from "../errors.js";
import { shippedFile } from "../policies/node/loader.js";
import { Formulas } from "../rollout/formulas.js";
import { measureSchema } from "../rollout/measure-schema.js";
import type { PlanMeasures } from "../rollout/measures.js";
import { transcribe } from "../rollout/transcript.js";
import type { Plan } from "./plan/plan.js";

/** `taken` are the names of the other columns. Also gives the extensions whose signals the measures read. */
export function resolveMeasures(config: unknown, taken: readonly string[]) {
  const given = beneath(["measures"], () => parse(ordered(measureSchema, "names, each with a measure"), config));
  if (given.size > LIMITS.measures)
    throw new ConfigError(["measures"], `expected at most ${LIMITS.measures}, got ${given.size}`);
  const seen = new Set(taken);
  for (const name of given.keys()) {
    if (!/^[a-z]\w*$/i.test(name))
      throw new ConfigError(["measures", name], `expected a name of letters, digits and _, got ${quote(name)}`);
    if (seen.size === seen.add(name.toLowerCase()).size)
      throw new ConfigError(["measures", name], "is the name of another column; expected a new one");
  }
  const common = parse(
    z.object({ measures: z.record(z.string(), measureSchema) }),
    readConfigFile(shippedFile("scenarios/measures.yaml")).value,
  );
  const formulas = new Formulas({
    measures: { ...common.measures, ...Object.fromEntries(given) },
    reported: [...given.keys()],
  });
  const own = [...given.keys()].map((name) => {
    const kind = formulas.kindOf(name);
    if (kind === "text")
      throw new ConfigError(
        ["measures", name],
        "expected a number, or true or false, but it is text; compare it with ==",
      );
    return { name, kind };
  });
  const signals = [...formulas.variables.keys()].flatMap((series) => /^signal (.*)/.exec(series)?.[1] ?? []);
  const measures: Omit<PlanMeasures, "built_in"> = { own, definitions: formulas.definitions };
  return { measures, extensions: extensionsBehind(signals) };
}

const compiled = new WeakMap<Plan, Formulas>();

/** A column for each measure, and observers that fill them in from a given row on. */
export function measurerOf(plan: Plan, rows: number) {
  const names = plan.measures.own.map(({ name }) => name);
  const formulas = compiled.get(plan) ?? new Formulas({ measures: plan.measures.definitions, reported: names });
  compiled.set(plan, formulas);
  const parts = Object.values(formulas.reported).map((measure) => ({ measure, values: new Float64Array(rows) }));
  return {
    columns: Object.fromEntries(names.map((name, at) => [name, parts[at]?.values as Float64Array])),
    observerFrom: (first: number) =>
      transcribe(formulas, (row, episode) => {
        for (const { measure, values } of parts) {
          const value = measure(episode);
          values[first + row] = Number.isFinite(value) ? value : Number.NaN;
        }
      }),
  };
}
