// plan.json: the resolved plan, written before any work, so that a folder always says what it is for.

import * as z from "zod";
import { resolveLesion } from "../../config/lesions.js";
import { LIMITS } from "../../config/limits.js";
import { parse, real, whole } from "../../config/parsing.js";
import { formatSeeds, parseSeeds } from "../../config/seeds.js";
import { resolveWorld } from "../../config/world.js";
import { SalticidError } from "../../errors.js";
import { SCRIPTED } from "../../policy/agent.js";
import { CONTRACT, contractSchema, requireSameContract } from "../../registry/contract.js";
import { differenceBetween } from "../../store/difference.js";
import type { Shard } from "../chunks.js";
import type { Plan } from "../plan/plan.js";

export const BUNDLE_VERSION = 1;

/** All that decides a bundle's rows and how they are filed. */
export interface Charter {
  plan: Plan;
  shard: Shard | null;
  chunkSize: number;
  /** Whether every step is recorded too. */
  transitions: boolean;
}

const label = z.union([z.string(), z.number()]);
const position = whole(0, LIMITS.conditions);

const fileSchema = z.object({
  title: z.string().nullable(),
  seeds: z.string(),
  episodes: whole(1, LIMITS.seed + 1),
  shard: z.object({ index: whole(1, 1e7), count: whole(1, 1e7) }).nullable(),
  chunk_episodes: whole(1, 2 ** 20),
  transitions: z.boolean(),
  axes: z.array(z.object({ key: z.string(), labels: z.array(label) })),
  maps: z.array(z.unknown()),
  conditions: z
    .array(
      z
        .object({
          name: z.string(),
          labels: z.array(label),
          policy: z.string(),
          model: z.hash("sha256").nullable(),
          reflexes: real(0, 100),
          lesion: z.array(z.string()),
          control: position.nullable(),
          world: z.looseObject({ map: position }),
        })
        .refine(({ policy, model }) => model !== null || SCRIPTED.some((known) => known === policy), "unknown policy"),
    )
    .min(1),
  contract: contractSchema,
});

/** Each condition names its model by hash, and that is a file of its own. */
const withoutModels = ({ models: _, ...plan }: Plan) => ({ ...plan, seeds: formatSeeds(plan.seeds) });

export function encodePlanFile({ plan, shard, chunkSize, transitions }: Charter): string {
  // A thousand cells on one large map should hold it once.
  const maps = new Map<string, number>();
  const conditions = plan.conditions.map(({ name, labels, policy, model, reflexes, lesion, control, world }) => {
    const text = JSON.stringify(world.map);
    if (!maps.has(text)) maps.set(text, maps.size);
    return { name, labels, policy, model, reflexes, lesion, control, world: { ...world, map: maps.get(text) } };
  });
  const file = {
    format: "salticid bundle",
    version: BUNDLE_VERSION,
    ...withoutModels(plan),
    shard,
    chunk_episodes: chunkSize,
    transitions,
    conditions,
    maps: [...maps.keys()].map((text) => JSON.parse(text)),
    contract: CONTRACT,
  };
  return `${JSON.stringify(file, null, 1)}\n`;
}

export function decodePlanFile(text: string, path: string, readModel: (hash: string) => Uint8Array): Charter {
  const json: unknown = JSON.parse(text);
  const { version } = parse(z.object({ format: z.literal("salticid bundle"), version: z.number() }), json);
  if (version !== BUNDLE_VERSION) {
    throw new SalticidError(
      "INCOMPATIBLE",
      `${path} has format version ${version}, and this salticid reads version ${BUNDLE_VERSION}; upgrade salticid`,
    );
  }
  const { title, seeds, episodes, shard, chunk_episodes, transitions, axes, maps, conditions, contract } = parse(
    fileSchema,
    json,
  );
  requireSameContract(contract, path);
  const resolved = conditions.map(({ world, lesion, ...condition }) => ({
    ...condition,
    lesion: resolveLesion(lesion),
    world: resolveWorld({ ...world, map: maps[world.map] }),
  }));
  const hashes = new Set(conditions.flatMap(({ model }) => model ?? []));
  const models = Object.fromEntries([...hashes].map((hash) => [hash, readModel(hash)]));
  return {
    plan: { title, seeds: parseSeeds(seeds), episodes, axes, conditions: resolved, models },
    shard,
    chunkSize: chunk_episodes,
    transitions,
  };
}

/** The first thing that tells two plans apart, if anything does. */
export function differenceInPlans(there: Plan, here: Plan): string | undefined {
  return differenceBetween(withoutModels(there), withoutModels(here));
}
