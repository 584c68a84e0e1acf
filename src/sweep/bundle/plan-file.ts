// plan.json: the resolved plan, written before any work, so that a folder always says what it is for.

import * as z from "zod";
import { resolveLesion } from "../../config/lesions.js";
import { LIMITS } from "../../config/limits.js";
import { parse, whole } from "../../config/parsing.js";
import { resolveWorld } from "../../config/world.js";
import { POLICIES } from "../../engine/policy.js";
import { SalticidError } from "../../errors.js";
import { differenceBetween } from "../../experiment/difference.js";
import { CONTRACT, contractSchema, requireSameContract } from "../../registry/contract.js";
import type { Shard } from "../chunks.js";
import type { Plan } from "../plan/plan.js";
import { formatSeeds, parseSeeds } from "../plan/seeds.js";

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
      z.object({
        name: z.string(),
        labels: z.array(label),
        policy: z.enum(POLICIES),
        lesion: z.array(z.string()),
        control: position.nullable(),
        world: z.looseObject({ map: position }),
      }),
    )
    .min(1),
  contract: contractSchema,
});

export function encodePlanFile({ plan, shard, chunkSize, transitions }: Charter): string {
  // A thousand cells on one large map should hold it once.
  const maps = new Map<string, number>();
  const conditions = plan.conditions.map(({ name, labels, policy, lesion, control, world }) => {
    const text = JSON.stringify(world.map);
    if (!maps.has(text)) maps.set(text, maps.size);
    return { name, labels, policy, lesion, control, world: { ...world, map: maps.get(text) } };
  });
  const file = {
    format: "salticid bundle",
    version: BUNDLE_VERSION,
    ...plan,
    seeds: formatSeeds(plan.seeds),
    shard,
    chunk_episodes: chunkSize,
    transitions,
    conditions,
    maps: [...maps.keys()].map((text) => JSON.parse(text)),
    contract: CONTRACT,
  };
  return `${JSON.stringify(file, null, 1)}\n`;
}

export function decodePlanFile(text: string, path: string): Charter {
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
  return {
    plan: { title, seeds: parseSeeds(seeds), episodes, axes, conditions: resolved },
    shard,
    chunkSize: chunk_episodes,
    transitions,
  };
}

/** The first thing that tells two plans apart, if anything does. */
export function differenceInPlans(there: Plan, here: Plan): string | undefined {
  const readable = (plan: Plan) => ({ ...plan, seeds: formatSeeds(plan.seeds) });
  return differenceBetween(readable(there), readable(here));
}
