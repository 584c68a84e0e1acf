// plan.json: the resolved plan, written before any work, so that a folder always says what it is for.

import * as z from "zod";
import { interventionsSchema } from "../../config/interventions.js";
import { resolveLesion } from "../../config/lesions.js";
import { LIMITS } from "../../config/limits.js";
import { parse, real, whole } from "../../config/parsing.js";
import { formatSeeds, parseSeeds } from "../../config/seeds.js";
import { resolveWorld } from "../../config/world.js";
import { SalticidError } from "../../errors.js";
import { SCRIPTED } from "../../policies/scripted.js";
import { CONTRACT, contractSchema, requireSameContract } from "../../registry/contract.js";
import { measureSchema } from "../../rollout/measure-schema.js";
import { MEASURES, USUAL_MEASURES } from "../../rollout/measures.js";
import { differenceBetween } from "../../store/difference.js";
import { parseVersioned, toJson } from "../../store/stored-json.js";
import { attributionDesignSchema } from "../attribution/plan.js";
import { sampledDesignSchema } from "../plan/design.js";
import { type Plan, sectionSharer } from "../plan/plan.js";
import type { Shard } from "../spans.js";
import { outdatedIn, REVISION, withoutMends } from "./revisions.js";

export const BUNDLE_FORMAT = { format: "salticid bundle", version: 2 };

/** All that decides a bundle's rows and how they are filed. */
export interface SweepSpec {
  plan: Plan;
  shard: Shard | null;
  chunkSize: number;
  /** Whether every step is recorded too. */
  transitions: boolean;
  /** Whether each step has a brain's hidden units, gates and logits. */
  activity?: true | undefined;
  /** Of the policies and lesions that played it; see revisions.ts. */
  revision: number;
}

const label = z.union([z.string(), z.number()]);
const MEASURES_OF_FORMAT_1 = USUAL_MEASURES.built_in.slice(
  0,
  USUAL_MEASURES.built_in.indexOf("night_shelter_share") + 1,
);
const position = whole(0, LIMITS.conditions);

const fileSchema = z.object({
  title: z.string().nullable(),
  seeds: z.string(),
  episodes: whole(1, LIMITS.seed + 1),
  shard: z.object({ index: whole(1, 1e7), count: whole(1, 1e7) }).nullable(),
  chunk_episodes: whole(1, 2 ** 20),
  transitions: z.boolean(),
  activity: z.literal(true).optional(),
  design: z.union([sampledDesignSchema, attributionDesignSchema]).optional(),
  revision: whole(1, 1e6).default(1),
  axes: z.array(z.object({ key: z.string(), labels: z.array(label) })),
  measures: z
    .object({
      built_in: z.array(z.enum(Object.keys(MEASURES))),
      own: z.array(
        z.object({ name: z.string().regex(/^[a-z]\w*$/i), kind: z.enum(["number", "count", "share", "truth"]) }),
      ),
      definitions: z.record(z.string(), measureSchema),
    })
    .default({ ...USUAL_MEASURES, built_in: MEASURES_OF_FORMAT_1 }),
  occupancy: z.boolean().default(false),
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
          sample: z.literal(true).optional(),
          params: z.record(z.string(), z.unknown()).optional(),
          lesion: z.array(z.string()),
          interventions: interventionsSchema.optional(),
          sampled: z.record(z.string(), z.number()).optional(),
          control: position.nullable(),
          world: z.looseObject({ map: position }),
        })
        .refine(({ policy, model }) => model !== null || SCRIPTED.some((known) => known === policy), "unknown policy"),
    )
    .min(1),
  contract: contractSchema,
});

/** Each condition names its model by hash, and that is a file of its own. */
const withoutModels = ({ title, seeds, episodes, axes, measures, occupancy, design, conditions }: Plan) => ({
  title,
  seeds: formatSeeds(seeds),
  episodes,
  axes,
  measures,
  occupancy,
  design,
  conditions,
});

export function encodePlanFile({ plan, shard, chunkSize, transitions, activity, revision }: SweepSpec): string {
  // A thousand cells on one large map should hold it once.
  const maps = new Map<string, number>();
  const conditions = plan.conditions.map(
    ({ name, labels, sampled, policy, model, reflexes, sample, params, lesion, interventions, control, world }) => {
      const text = JSON.stringify(world.map);
      if (!maps.has(text)) maps.set(text, maps.size);
      return {
        name,
        labels,
        sampled,
        policy,
        model,
        reflexes,
        sample,
        params,
        lesion,
        interventions,
        control,
        world: { ...world, map: maps.get(text) },
      };
    },
  );
  const file = {
    ...BUNDLE_FORMAT,
    ...withoutModels(plan),
    shard,
    chunk_episodes: chunkSize,
    transitions,
    activity,
    revision,
    conditions,
    maps: [...maps.keys()].map((text) => JSON.parse(text)),
    contract: CONTRACT,
  };
  return toJson(file);
}

export function decodePlanFile(text: string, path: string, readModel: (hash: string) => Uint8Array): SweepSpec {
  const {
    title,
    seeds,
    episodes,
    shard,
    chunk_episodes,
    transitions,
    activity,
    design,
    revision,
    axes,
    measures,
    occupancy,
    maps,
    conditions,
    contract,
  } = parse(fileSchema, parseVersioned(text, path, BUNDLE_FORMAT));
  if (revision > REVISION)
    throw new SalticidError("INCOMPATIBLE", `${path} was played by a later salticid; upgrade salticid`);
  requireSameContract(contract, path);
  const share = sectionSharer();
  const resolved = conditions.map(({ world, lesion, ...condition }) => ({
    ...condition,
    lesion: resolveLesion(lesion),
    world: share(resolveWorld({ ...world, map: maps[world.map] })),
  }));
  const hashes = new Set(conditions.flatMap(({ model }) => model ?? []));
  const models = Object.fromEntries([...hashes].map((hash) => [hash, readModel(hash)]));
  const plan = {
    title,
    seeds: parseSeeds(seeds),
    episodes,
    axes,
    measures,
    occupancy,
    design,
    conditions: resolved,
    models,
  };
  // A plan that no mend has touched is as good as a new one.
  const played = outdatedIn({ plan, revision }).length > 0 ? revision : REVISION;
  return { plan, shard, chunkSize: chunk_episodes, transitions, activity, revision: played };
}

const withoutFolders = (name: string) =>
  name.replace(/\/(best\.safetensors)?(?=$|[,+ ])/g, "").replace(/[^=+,]*\//g, "");

/** Format 1 named a policy or a map by its path as it was typed. The files themselves are compared by content. */
const differByFolders = (a: unknown, b: unknown) =>
  typeof a === "string" && typeof b === "string" && withoutFolders(a) === withoutFolders(b);

/** The first thing that tells two plans apart, if anything does. */
export function differenceInPlans(there: SweepSpec, here: SweepSpec): string | undefined {
  const comparable = ({ plan }: SweepSpec) =>
    withoutModels({
      ...plan,
      // A sweep keeps the built-in measures that it began with.
      measures: { ...plan.measures, built_in: [] },
      conditions: plan.conditions.map((own) => (there.revision < here.revision ? withoutMends(own) : own)),
    });
  const difference = differenceBetween(comparable(there), comparable(here), differByFolders);
  return difference?.replace(/^(conditions\.\d+)\.model is .*/, "the policy of $1 has other code or weights");
}
