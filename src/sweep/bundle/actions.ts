// A part of `actions/`: what users' code did in one chunk. Nothing here needs Node.

import * as z from "zod";
import { parse } from "../../config/parsing.js";
import { registry } from "../../registry/index.js";
import { packActions, type Recording, unpackActions } from "../../rollout/recording.js";
import type { Episodes } from "../../rollout/rows.js";
import { damaged, seal, unseal } from "../../store/container.js";

const FORMAT = { kind: "actions", version: 1 };

/** One entry for each condition: its episodes' lengths, and their actions end to end. */
const schema = z.array(z.object({ ticks: z.array(z.int().min(1)), actions: z.instanceof(Uint8Array) }).nullable());

export const encodeActions = (recordings: readonly (Recording | undefined)[]) =>
  seal(
    FORMAT,
    recordings.map((own) =>
      own
        ? {
            ticks: Array.from(own.starts.subarray(1), (end, row) => end - (own.starts[row] as number)),
            actions: packActions(own.actions),
          }
        : null,
    ),
  );

export function decodeActions(bytes: Uint8Array, episodes: Episodes): (Recording | undefined)[] {
  return parse(schema, unseal(FORMAT, bytes)).map((stored) => {
    if (!stored) return undefined;
    const starts = new Uint32Array(stored.ticks.length + 1);
    for (const [row, ticks] of stored.ticks.entries()) starts[row + 1] = (starts[row] as number) + ticks;
    const length = starts.at(-1) ?? 0;
    if (stored.ticks.length !== episodes.seed.length || stored.actions.length !== Math.ceil(length / 2))
      throw damaged(FORMAT, "it holds other episodes than its name says");
    const actions = unpackActions(stored.actions, length);
    if (actions.some((action) => action >= registry.actions.length))
      throw damaged(FORMAT, "it holds an action that does not exist");
    return { ...episodes, starts, actions };
  });
}
