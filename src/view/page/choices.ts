// What the address says is to be shown. It is the page's only state, so a link reproduces it.

import { withExtensions } from "../../config/extensions.js";
import { resolveLesion, SENSES } from "../../config/lesions.js";
import { LIMITS } from "../../config/limits.js";
import { MAPS } from "../../config/maps.js";
import { changeResolved } from "../../config/overrides.js";
import { parse, whole } from "../../config/parsing.js";
import { NOISE_PRESETS, PREDATOR_PRESETS } from "../../config/presets.js";
import { resolveWorld } from "../../config/world.js";
import { fetchFile } from "../../engine/browser/load.js";
import { beneath, ConfigError, quote, SalticidError } from "../../errors.js";
import { type Agent, type Models, policyOf, scripted, subjectOf } from "../../policies/agent.js";
import { labelOf } from "../../policies/scripted.js";
import { INNER_STATES } from "../../registry/extensions.js";
import type { Subject } from "../../rollout/policy.js";
import { type Catalogue, modelFile } from "../catalogue.js";

export type Side = "a" | "b";
export const KEYBOARD = "you, by keyboard";

export class Address {
  #values = new URLSearchParams();

  constructor(private readonly defaults: Record<string, string>) {
    this.read();
  }

  read(): void {
    this.#values = new URLSearchParams(location.hash.slice(1) || this.defaults);
  }

  get(key: string): string {
    return this.#values.get(key) ?? "";
  }

  whole(key: string, most: number = LIMITS.seed): number {
    return beneath([key], () => parse(whole(0, most), Number(this.get(key))));
  }

  set(key: string, value: string | number): void {
    if (value === "") this.#values.delete(key);
    else this.#values.set(key, String(value));
  }

  /** Browsers limit how often this may be done, so it is not done while playing. */
  publish(): void {
    history.replaceState(null, "", `#${this.#values}`);
  }
}

const plain = (names: readonly string[]) => names.map((name): [string, string] => [name, name.replaceAll("_", " ")]);
const AS_IS: [string, string] = ["", "as it is"];

/** Each side's menus: the values, with their labels. */
export const menusFor = ({ conditions, scenarios, policies }: Catalogue): Record<string, [string, string][]> => ({
  world: [
    ...conditions.map(({ name }): [string, string] => [`condition:${name}`, name]),
    ...plain(Object.keys(MAPS)).map(([name, label], index): [string, string] => [
      index === 0 ? "" : `map:${name}`,
      label,
    ]),
    ...plain(scenarios.map(({ name }) => name)).map(([name, label]): [string, string] => [
      `scenario:${name}`,
      `scenario: ${label}`,
    ]),
  ],
  policy: [
    ["", conditions.length > 0 ? "as it is" : "forager"],
    ...[...policies.map(({ policy }) => policy), KEYBOARD].map((name): [string, string] => [name, labelOf(name)]),
  ],
  noise: [AS_IS, ...plain(Object.keys(NOISE_PRESETS))],
  predator: [AS_IS, ...plain(Object.keys(PREDATOR_PRESETS))],
  delay: [AS_IS, ...plain(["0", "1", "2", "4", "8"])],
  lesion: [AS_IS, ...plain(Object.keys(SENSES))],
  inner: [AS_IS, ["on", "on"]],
});

export interface Chosen {
  agent: Agent;
  subject: Subject;
  /** As in the catalogue's conditions. */
  stored?: number | undefined;
}

function baseOf(
  { conditions, scenarios, maps }: Catalogue,
  given: string,
): Agent & Pick<Subject, "world"> & Pick<Chosen, "stored"> {
  const [, kind, name] = /^(\w+):(.*)$/s.exec(given) ?? [];
  const condition = conditions.find((own) => kind === "condition" && own.name === name);
  if (condition) return { ...condition, world: resolveWorld({ ...condition.world, map: maps[condition.world.map] }) };
  const world =
    kind === "map" || !given ? { map: name } : scenarios.find((own) => kind === "scenario" && own.name === name)?.world;
  if (!world) throw new ConfigError(["world"], `expected one from the menu, got ${quote(given)}`);
  return { ...scripted("forager"), world: resolveWorld(world) };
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
  const changed = ["noise", "predator", "delay", "lesion", "inner"].find(choice);
  if (stored !== undefined && changed)
    throw new SalticidError(
      "BAD_ARGUMENT",
      `The bundle has only the actions that ${base.policy} took in this condition, and its code is never run. Put ${changed} back to "as it is", or choose another policy.`,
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
