// Every file of the viewer, by name. A server gives out these and nothing else.

import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { type Change, withChanges } from "../config/overrides.js";
import { formatSeeds } from "../config/seeds.js";
import { taskIn } from "../config/task-world.js";
import { TASKS, type TaskName } from "../config/tasks.js";
import { kernelBytes } from "../engine/node/load.js";
import { beneath, SalticidError } from "../errors.js";
import { type Models, policyOf } from "../policies/agent.js";
import { decodeCode, encodeCode, isCode } from "../policies/code.js";
import { PolicyLoader, REFERENCE, SHIPPED_POLICIES } from "../policies/node/loader.js";
import { SCRIPTED } from "../policies/scripted.js";
import { findScenarios } from "../scenario/library.js";
import { seal } from "../store/container.js";
import { readAs, recordOf } from "../store/files.js";
import { Bundle, bundleIn, partName, SUMMARY_FILE } from "../sweep/bundle/bundle.js";
import { isBundle, openPlan } from "../sweep/replay.js";
import { episodesIn } from "../sweep/spans.js";
import { CATALOGUE_FILE, type Catalogue, modelFile, PART_FORMAT, PROGRESS_FILE, type StoredPart } from "./catalogue.js";
import { trainingIn } from "./training.js";

/** A file is read only when it is wanted. */
export type Site = Map<string, () => Uint8Array>;

const STATIC = new URL("./static/", import.meta.url);

function actionFilesOf({ folder, manifest, parts, spec: { plan } }: Bundle) {
  return parts.map(({ span }) => {
    const name = partName(span, "actions");
    const sha256 = manifest.files[name]?.sha256;
    const first = episodesIn(plan, { first: span.first, end: span.first + 1 });
    const read = () =>
      readAs(join(folder, name), (actions) => {
        if (recordOf(actions).sha256 !== sha256) throw new Error("its SHA-256 is not the manifest's");
        const { seed, episode } = episodesIn(plan, span);
        return seal(PART_FORMAT, { seed: [...seed], episode: [...episode], actions } satisfies StoredPart);
      });
    // The hash in the name tells exports of different bundles apart.
    const file = `actions-${span.first}-${recordOf(Buffer.from(String(sha256))).sha256.slice(0, 8)}.bin`;
    return { entry: { file, seed: first.seed[0] as number, episode: first.episode[0] as number }, read };
  });
}

/** A bundle's code never reaches the browser: only what it says of itself, such as its extensions. */
const withoutCode = (models: Models): Models =>
  Object.fromEntries(
    Object.entries(models).map(([hash, bytes]) => [
      hash,
      isCode(bytes) ? encodeCode({ ...decodeCode(bytes), files: new Map() }) : bytes,
    ]),
  );

/** `given` is a bundle's folder, a training run's, a plan or a world. */
export async function buildSite(
  given: string | undefined,
  policy: string | undefined,
  changes: readonly Change[],
): Promise<Site> {
  const training = trainingIn(given, changes);
  const source = training ? undefined : given;
  const plan =
    source !== undefined || changes.length > 0
      ? await openPlan(source ?? (policy === undefined ? {} : { policy }), changes)
      : undefined;
  const bundle = isBundle(source) ? await Bundle.open(bundleIn(source), [SUMMARY_FILE]) : undefined;
  const summary = bundle?.readStoredSummary();
  const [reason] = plan?.unplayable?.values() ?? [];
  if (reason && plan?.unplayable?.size === plan?.conditions.length) throw new SalticidError("INCOMPATIBLE", reason);
  const loader = new PolicyLoader();
  const chosen =
    policy === undefined
      ? []
      : [beneath(["--policy"], () => loader.find(policy, taskIn(withChanges({}, changes))))].map((found) => {
          const bytes = loader.models[found.model ?? ""];
          return bytes && isCode(bytes) ? { ...found, params: decodeCode(bytes).params } : found;
        });
  const all = [...[...SCRIPTED, ...SHIPPED_POLICIES].map((name) => loader.find(name)), ...chosen];
  const references = Object.keys(TASKS).map((task) => [task, loader.find(REFERENCE, task as TaskName).model]);
  const planned = training?.conditions ?? plan?.conditions ?? [];
  const maps = [...new Set(planned.map(({ world }) => JSON.stringify(world.map)))];
  const conditions = planned.flatMap((own, index) => {
    // Today's kernel would show another episode than the bundle holds.
    if (plan?.unplayable?.has(own)) return [];
    const { labels: _, control: __, world, ...condition } = own;
    const { best, worst } = summary?.conditions[index] ?? {};
    const isStored = bundle !== undefined && policyOf(own, bundle.spec.plan.models).isCode === true;
    return {
      ...condition,
      stored: isStored ? index : undefined,
      world: { ...world, map: maps.indexOf(JSON.stringify(world.map)) },
      best,
      worst,
    };
  });
  const parts = bundle && conditions.some(({ stored }) => stored !== undefined) ? actionFilesOf(bundle) : [];
  // A shard need not have the plan's first episode.
  const { seed = plan?.seeds[0]?.[0], episode = 0 } = parts[0]?.entry ?? {};
  const catalogue: Catalogue = {
    title: training?.title ?? plan?.title ?? null,
    references: Object.fromEntries(references),
    isTraining: training !== undefined,
    policies: [...new Map(all.map((agent) => [agent.policy, agent])).values()],
    scenarios: findScenarios(["all"]).map(({ name, world }) => ({ name, world })),
    conditions,
    maps: maps.map((text) => JSON.parse(text)),
    parts: parts.map(({ entry }) => entry),
    measures: plan && plan.measures.own.length > 0 ? plan.measures : null,
    start: {
      ...(plan && {
        seed: String(seed),
        ...(episode > 0 && { episode: String(episode) }),
      }),
      ...(conditions[0] && { "a.world": `condition:${conditions[0].name}` }),
      ...(chosen[0] && { "a.policy": chosen[0].policy }),
    },
    seeds: source !== undefined && plan ? formatSeeds(plan.seeds) : null,
  };
  const models = { ...(bundle ? withoutCode(bundle.spec.plan.models) : plan?.models), ...loader.models };
  const files = new Map<string, Uint8Array>([
    ...Object.entries(models).map(([hash, bytes]) => [modelFile(hash), bytes] as const),
    ...(["full", "spiking"] as const).map((build) => [`kernel-${build}.wasm`, kernelBytes(build)] as const),
    [CATALOGUE_FILE, Buffer.from(JSON.stringify(catalogue))],
    ...readdirSync(STATIC).map((name) => [name, readFileSync(new URL(name, STATIC))] as const),
  ]);
  return new Map([
    ...[...files].map(([name, bytes]) => [name, () => bytes] as const),
    ...parts.map(({ entry, read }) => [entry.file, read] as const),
    ...(training ? [[PROGRESS_FILE, training.readProgress] as const] : []),
  ]);
}
