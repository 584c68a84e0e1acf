// Every file of the viewer, by name. A server gives out these and nothing else.

import { readdirSync, readFileSync } from "node:fs";
import type { Change } from "../config/overrides.js";
import { formatSeeds } from "../config/seeds.js";
import { kernelBytes } from "../engine/node/load.js";
import { beneath, SalticidError } from "../errors.js";
import { PolicyLoader, SHIPPED_POLICIES } from "../policies/node/loader.js";
import { SCRIPTED } from "../policies/scripted.js";
import { findScenarios } from "../scenario/library.js";
import { Bundle, bundleIn, SUMMARY_FILE } from "../sweep/bundle/bundle.js";
import { isBundle, openPlan } from "../sweep/replay.js";
import { CATALOGUE_FILE, type Catalogue, modelFile } from "./catalogue.js";

export type Site = Map<string, Uint8Array>;

const STATIC = new URL("./static/", import.meta.url);

/** `source` is a bundle's folder, a plan or a world. */
export async function buildSite(
  source: string | undefined,
  policy: string | undefined,
  changes: readonly Change[],
): Promise<Site> {
  const plan = source !== undefined || changes.length > 0 ? await openPlan(source ?? {}, changes) : undefined;
  const summary = isBundle(source)
    ? (await Bundle.open(bundleIn(source), [SUMMARY_FILE])).readStoredSummary()
    : undefined;
  const [reason] = plan?.unplayable?.values() ?? [];
  if (reason && plan?.unplayable?.size === plan?.conditions.length) throw new SalticidError("INCOMPATIBLE", reason);
  const loader = new PolicyLoader();
  const chosen = policy === undefined ? [] : [beneath(["--policy"], () => loader.find(policy))];
  const all = [...[...SCRIPTED, ...SHIPPED_POLICIES].map((name) => loader.find(name)), ...chosen];
  const maps = [...new Set(plan?.conditions.map(({ world }) => JSON.stringify(world.map)))];
  const conditions = (plan?.conditions ?? []).flatMap((own, index) => {
    // Today's kernel would show another episode than the bundle holds.
    if (plan?.unplayable?.has(own)) return [];
    const { labels: _, control: __, world, ...condition } = own;
    const { best, worst } = summary?.conditions[index] ?? {};
    return { ...condition, world: { ...world, map: maps.indexOf(JSON.stringify(world.map)) }, best, worst };
  });
  const catalogue: Catalogue = {
    title: plan?.title ?? null,
    policies: [...new Map(all.map((agent) => [agent.policy, agent])).values()],
    scenarios: findScenarios(["all"]).map(({ name, world }) => ({ name, world })),
    conditions,
    maps: maps.map((text) => JSON.parse(text)),
    start: {
      ...(plan && { seed: String(plan.seeds[0]?.[0]), "a.world": `condition:${conditions[0]?.name}` }),
      ...(chosen[0] && { "a.policy": chosen[0].policy }),
    },
    seeds: source !== undefined && plan ? formatSeeds(plan.seeds) : null,
  };
  return new Map<string, Uint8Array>([
    ...Object.entries({ ...loader.models, ...plan?.models }).map(([hash, bytes]) => [modelFile(hash), bytes] as const),
    ...(["full", "spiking"] as const).map((build) => [`kernel-${build}.wasm`, kernelBytes(build)] as const),
    [CATALOGUE_FILE, Buffer.from(JSON.stringify(catalogue))],
    ...readdirSync(STATIC).map((name) => [name, readFileSync(new URL(name, STATIC))] as const),
  ]);
}
