// Finds scenarios by their name, their suite's, or their file's.

import { existsSync } from "node:fs";
import { resolve } from "node:path";
import { readConfigFile } from "../config/node/config-file.js";
import { resolveWorldWithFiles } from "../config/node/map-file.js";
import { changeResolved, changesIn, type Setting } from "../config/overrides.js";
import { isRecord, parse, spelling } from "../config/parsing.js";
import { beneath, ConfigError, didYouMean, type KeyPath, quote, SalticidError } from "../errors.js";
import { scripted } from "../policies/agent.js";
import { shippedFile } from "../policies/node/loader.js";
import { scoreScenarios } from "./play.js";
import { type Scenario, scenarioFileSchema } from "./scenario.js";

/** In an order that lets each build on the last. The first has only the measures that every file may use. */
const SHIPPED = ["measures", "core", "long_run", "repaired", "candidates"];

const holds = (value: unknown, [key, ...rest]: KeyPath): boolean =>
  key === undefined || (isRecord(value) && Object.hasOwn(value, key) && holds(value[key], rest));

/** `earlier` are the scenarios that one may be based on. Gives the file's measures too. */
function readScenarios(path: string, earlier: readonly Scenario[], common: Scenario["measures"], tryOut: boolean) {
  const file = readConfigFile(path);
  try {
    const { suite, world: sharedWorld, measures: shared, scenarios: given } = parse(scenarioFileSchema, file.value);
    const scenarios: Scenario[] = [];
    const resolveOne = (name: string, own: NonNullable<ReturnType<typeof given.get>>): Scenario => {
      const known = [...scenarios, ...earlier];
      const base = known.find((scenario) => scenario.name === own.based_on);
      if (own.based_on !== undefined && !base) {
        const hint = didYouMean(
          own.based_on,
          known.map((scenario) => scenario.name),
        );
        throw new ConfigError(["based_on"], `expected an earlier scenario, got ${quote(own.based_on)}; ${hint}`);
      }
      const config = changeResolved(
        base?.world ?? {},
        changesIn(sharedWorld, ["world"]),
        changesIn(own.world, ["world"]),
      );
      const inherited = own.checks ? undefined : base;
      const [checks, brain_checks] = [
        own.checks ?? inherited?.checks ?? {},
        own.brain_checks ?? inherited?.brain_checks ?? {},
      ];
      if (Object.keys(checks).length === 0) throw new ConfigError(["checks"], "expected at least one check, got none");
      const repeated = Object.keys(brain_checks).find((check) => Object.hasOwn(checks, check));
      if (repeated) throw new ConfigError(["brain_checks", repeated], "expected a name that no other check has");
      const world = beneath(["world"], () => resolveWorldWithFiles(config, file.folder));
      const measures = { ...common, ...base?.measures, ...shared, ...own.measures };
      return { name, suite, world, measures, reported: Object.keys(own.measures), checks, brain_checks };
    };
    for (const [name, own] of given) scenarios.push(beneath(["scenarios", name], () => resolveOne(name, own)));
    // One episode finds the mistakes that only playing can, while the file is at hand to place them in.
    if (tryOut && scenarios.length === 0)
      throw new ConfigError(["scenarios"], "expected at least one scenario, got none");
    if (tryOut) scoreScenarios(scenarios, scripted("random"), {}, Uint32Array.of(0));
    return { scenarios, measures: shared };
  } catch (error) {
    if (!(error instanceof ConfigError)) throw error;
    // What a scenario lacks itself, it has from the top of its file.
    const inherited =
      ["world", "measures"].includes(String(error.path[2])) && !holds(file.value, error.path.slice(0, 4));
    const path = inherited && holds(file.value, error.path.slice(2, 4)) ? error.path.slice(2) : error.path;
    throw new SalticidError("BAD_CONFIG", `${file.placeOf(path)}: ${error.message}`);
  }
}

let shipped: ReturnType<typeof readScenarios> | undefined;

function readShipped() {
  shipped ??= SHIPPED.reduce<ReturnType<typeof readScenarios>>(
    (all, name) => {
      const { scenarios, measures } = readScenarios(
        shippedFile(`scenarios/${name}.yaml`),
        all.scenarios,
        all.measures,
        false,
      );
      return { scenarios: [...all.scenarios, ...scenarios], measures: { ...all.measures, ...measures } };
    },
    { scenarios: [], measures: {} },
  );
  return shipped;
}

/** Paths are relative to `folder`. "all" is every shipped scenario. */
export function findScenarios(names: readonly string[], folder = "."): Scenario[] {
  const found = names.flatMap((typed) => {
    const { scenarios, measures } = readShipped();
    const matches = scenarios.filter(({ name, suite }) => [name, suite, "all"].includes(spelling(typed)));
    if (matches.length > 0) return matches;
    if (typed !== "" && existsSync(resolve(folder, typed)))
      return readScenarios(folder === "." ? typed : resolve(folder, typed), scenarios, measures, true).scenarios;
    const known = scenarios.flatMap(({ name, suite }) => [name, suite]);
    const hint = /[./\\]/.test(typed) ? "there is no such file" : didYouMean(typed, known);
    throw new ConfigError([], `expected a scenario, a suite or a file, got ${quote(typed)}; ${hint}`);
  });
  return [...new Set(found)];
}

export const changeWorlds = (scenarios: readonly Scenario[], changes: readonly Setting[]): Scenario[] =>
  scenarios.map((scenario) => {
    const config = changeResolved(scenario.world, changes);
    return { ...scenario, world: beneath(["world"], () => resolveWorldWithFiles(config)) };
  });
