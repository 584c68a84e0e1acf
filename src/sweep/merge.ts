// Joins shards into the bundle that one unsharded run would have written.

import { flag, list, parse, section } from "../config/parsing.js";
import { beneath, SalticidError } from "../errors.js";
import { folderSchema, RUN_OPTIONS } from "../jobs/options.js";
import { Bundle, type Part } from "./bundle/bundle.js";
import { differenceInPlans } from "./bundle/plan-file.js";
import { describeOutdated, outdatedIn } from "./bundle/revisions.js";
import { beginBundle, finishBundle, useBundleFolder } from "./bundle/writer.js";
import { makePass, type RunOptions } from "./pass.js";
import type { Plan } from "./plan/plan.js";
import { episodesIn, episodesOf, type Span, spanOf } from "./spans.js";
import type { Summary } from "./summary.js";

export interface MergeOptions extends RunOptions {
  out: string;
  csv?: boolean | undefined;
}

const refuse = (reason: string) => new SalticidError("BAD_ARGUMENT", `cannot merge: ${reason}`);
const spanHeldBy = ({ spec }: Bundle) => spanOf(spec.plan, spec.shard);

function describe(plan: Plan, { first, end }: Span): string {
  const [from, to] = [first, end - 1].map((number) => {
    const { seed, episode } = episodesIn(plan, { first: number, end: number + 1 });
    return plan.episodes > 1 ? `seed ${seed[0]} episode ${episode[0]}` : `seed ${seed[0]}`;
  });
  return `${from} to ${to}`;
}

/** `shards` are in order. */
function requireExactCover(model: Bundle, shards: readonly Bundle[]): void {
  const { plan, chunkSize, transitions, activity } = model.spec;
  for (const { folder, spec } of shards) {
    // Transitions are played again, and rows must all be of one revision.
    const isMixed = shards.some((other) => other.spec.revision !== spec.revision);
    const outdated = outdatedIn(spec).find(({ replays }) => isMixed || (transitions && !replays));
    if (outdated) throw refuse(`in ${folder}, ${describeOutdated(outdated)}`);
    const difference =
      differenceInPlans(spec, model.spec) ??
      ((spec.chunkSize !== chunkSize || spec.transitions !== transitions || spec.activity !== activity) &&
        "its rows are filed differently");
    if (difference) throw refuse(`${folder} holds a different plan from ${model.folder}: ${difference}`);
  }
  let covered = 0;
  const gap = (end: number) => {
    const last = shards.findLast((shard) => spanHeldBy(shard).end === covered)?.spec.shard;
    const next = last ? `${last.index + 1}/${last.count}` : `1/${model.spec.shard?.count}`;
    return refuse(
      `there is a gap: no shard holds ${describe(plan, { first: covered, end })}; shard ${next} is missing`,
    );
  };
  shards.forEach((shard, index) => {
    const { first, end } = spanHeldBy(shard);
    if (first > covered) throw gap(first);
    if (first < covered) {
      throw refuse(
        `${shards[index - 1]?.folder} and ${shard.folder} overlap: both hold ${describe(plan, { first, end: Math.min(end, covered) })}`,
      );
    }
    covered = end;
  });
  if (covered < episodesOf(plan)) throw gap(episodesOf(plan));
}

export async function merge(folders: readonly string[], options: MergeOptions): Promise<Summary> {
  beneath(["folders"], () => parse(list(folderSchema, 1, 1e6, "folders"), folders));
  const { out } = parse(section({ ...RUN_OPTIONS, out: folderSchema, csv: flag().optional() }), options);
  const shards: Bundle[] = [];
  for (const folder of folders) shards.push(await Bundle.open(folder));
  shards.sort((a, b) => spanHeldBy(a).first - spanHeldBy(b).first);
  const model = shards[0] as Bundle;
  requireExactCover(model, shards);

  const spec = { ...model.spec, shard: null };
  return useBundleFolder(out, spec, options, async (folder) => {
    await beginBundle(folder, spec);
    const partsOfChunk = new Map<number, Part[]>();
    const chunkOf = ({ first }: Span) => Math.floor(first / model.spec.chunkSize);
    for (const part of shards.flatMap(({ parts }) => parts)) {
      partsOfChunk.set(chunkOf(part.span), [...(partsOfChunk.get(chunkOf(part.span)) ?? []), part]);
    }
    // Playing one episode of each part again shows that all the shards' kernels agree.
    const sourceOf = (span: Span) => ({ sources: partsOfChunk.get(chunkOf(span)) ?? [], recheck: 1 });
    const { summary } = await makePass(spec, { ...options, folder, sourceOf });
    await finishBundle(folder, spec, {
      summary,
      runs: shards.flatMap(({ manifest }) => manifest.runs),
      csv: options.csv,
    });
    return summary;
  });
}
