// The menus of one side, and the world and policy that their choices come to.

import { withExtensions } from "../../config/extensions.js";
import { resolveLesion, SENSES } from "../../config/lesions.js";
import { MAPS } from "../../config/maps.js";
import { changeResolved } from "../../config/overrides.js";
import { presetOf } from "../../config/preset-names.js";
import { NOISE_PRESETS, PREDATOR_PRESETS } from "../../config/presets.js";
import { LEVELS, TASKS, type TaskName } from "../../config/tasks.js";
import { resolveWorld } from "../../config/world.js";
import { fetchFile } from "../../engine/browser/load.js";
import { ConfigError, quote, SalticidError } from "../../errors.js";
import { type Agent, type Models, policyOf, scripted, subjectOf } from "../../policies/agent.js";
import { labelOf } from "../../policies/scripted.js";
import { INNER_STATES } from "../../registry/extensions.js";
import type { Subject } from "../../rollout/policy.js";
import { type Catalogue, modelFile } from "../catalogue.js";

export type Side = "a" | "b";
export const KEYBOARD = "you, by keyboard";
export const REFERENCE = "reference";
/** The menus that change a world or what is sensed of it. */
export const OVERRIDES = ["noise", "predator", "delay", "lesion", "inner"];

const plain = (names: readonly string[]) => names.map((name): [string, string] => [name, name.replaceAll("_", " ")]);
/** Its label says what the chosen world has. */
const AS_SET: [string, string] = ["", "as set"];

export const TASK_WORLDS = Object.keys(TASKS).flatMap((task) =>
  LEVELS.map((level): [string, string] => [`task:${task}:${level}`, `task: ${task}, level ${level}`]),
);

export function taskOf(world: string): { task: TaskName; level: number } | undefined {
  const [, task, level] = world.split(":");
  return TASK_WORLDS.some(([own]) => own === world) ? { task: task as TaskName, level: Number(level) } : undefined;
}

/** Each side's menus: the values, with their labels. */
export const menusFor = ({ conditions, scenarios, policies }: Catalogue): Record<string, [string, string][]> => ({
  world: [
    ...conditions.map(({ name }): [string, string] => [`condition:${name}`, name]),
    ...plain(Object.keys(MAPS)).map(([name, label], index): [string, string] => [
      index === 0 ? "" : `map:${name}`,
      label,
    ]),
    ...TASK_WORLDS,
    ...plain(scenarios.map(({ name }) => name)).map(([name, label]): [string, string] => [
      `scenario:${name}`,
      `scenario: ${label}`,
    ]),
  ],
  policy: [
    AS_SET,
    ...[...policies.map(({ policy }) => policy), KEYBOARD].map((name): [string, string] => [name, labelOf(name)]),
  ],
  noise: [AS_SET, ...plain(Object.keys(NOISE_PRESETS))],
  predator: [AS_SET, ...plain(Object.keys(PREDATOR_PRESETS))],
  delay: [AS_SET, ...plain(["0", "1", "2", "4", "8"])],
  lesion: [AS_SET, ...plain(Object.keys(SENSES))],
  inner: [AS_SET, ["on", "on"]],
});

export interface Chosen {
  agent: Agent;
  subject: Subject;
  /** As in the catalogue's conditions. */
  stored?: number | undefined;
}

function baseOf(
  { conditions, scenarios, maps, references }: Catalogue,
  given: string,
): Agent & Pick<Subject, "world"> & Pick<Chosen, "stored"> {
  const [, kind, name] = /^(\w+):(.*)$/s.exec(given) ?? [];
  const condition = conditions.find((own) => kind === "condition" && own.name === name);
  if (condition) return { ...condition, world: resolveWorld({ ...condition.world, map: maps[condition.world.map] }) };
  const task = taskOf(given);
  if (task)
    return { policy: REFERENCE, model: references[task.task], lesion: [], reflexes: 0, world: resolveWorld(task) };
  const world =
    kind === "map" || !given ? { map: name } : scenarios.find((own) => kind === "scenario" && own.name === name)?.world;
  if (!world) throw new ConfigError(["world"], `expected one from the menu, got ${quote(given)}`);
  return { ...scripted("forager"), world: resolveWorld(world) };
}

/** What each menu comes to if it is left as the world has it. */
export function asSet(catalogue: Catalogue, given: string): Record<string, string> {
  const { policy, lesion, world } = baseOf(catalogue, given);
  const sense = Object.entries(SENSES).find(
    ([, signals]) => signals.length === lesion.length && signals.every((own) => lesion.includes(own)),
  );
  return {
    policy,
    noise: presetOf("noise", world.noise) ?? "its own",
    predator: world.predators.length > 1 ? `${world.predators.length} of them` : (world.predators[0]?.name ?? "none"),
    delay: String(world.perception.perceptual_delay_ticks),
    lesion: sense?.[0] ?? (lesion.length > 0 ? `${lesion.length} signals` : "none"),
    inner: INNER_STATES.some((name) => world.extensions[name]) ? "on" : "off",
  };
}

/** Also fetches the subject's model into `models`. */
export async function chosenSubject(
  catalogue: Catalogue,
  choice: (key: string) => string,
  models: Models,
): Promise<Chosen> {
  const base = baseOf(catalogue, choice("world"));
  const name = choice("policy") === KEYBOARD ? "stay" : choice("policy");
  const policy = name ? catalogue.policies.find((own) => own.policy === name) : base;
  if (!policy) throw new ConfigError(["policy"], `expected one from the menu, got ${quote(name)}`);
  const stored = name ? undefined : base.stored;
  const changed = OVERRIDES.find(choice);
  if (stored !== undefined && changed)
    throw new SalticidError(
      "BAD_ARGUMENT",
      `The bundle has only the actions that ${base.policy} took in this condition, and its code is never run. Put ${changed} back as it was set, or choose another policy.`,
    );
  if (policy.model) models[policy.model] ??= await fetchFile(modelFile(policy.model));
  const agent = {
    ...base,
    policy: policy.policy,
    model: policy.model,
    params: policy.model === base.model ? base.params : policy.params,
    lesion: choice("lesion")
      ? resolveLesion([choice("lesion")], policyOf({ ...policy, reflexes: 0 }, models).extensions)
      : base.lesion,
  };

  const changes = [
    { key: "noise", keys: ["noise"], value: choice("noise") },
    { key: "predator", keys: ["predators"], value: base.world.predators.map(() => choice("predator")) },
    { key: "delay", keys: ["perception", "perceptual_delay_ticks"], value: Number(choice("delay")) },
  ];
  const world = resolveWorld(
    changeResolved(
      base.world,
      changes.filter(({ key }) => choice(key)),
    ),
  );
  return {
    agent,
    stored,
    subject: subjectOf(agent, models, withExtensions(world, choice("inner") ? INNER_STATES : [])),
  };
}
