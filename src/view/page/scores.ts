// A benchmark task's score, beside that of its reference brain on the same episode.

import { TASKS, type TaskName } from "../../config/tasks.js";
import { resolveWorld } from "../../config/world.js";
import type { Models } from "../../policies/agent.js";
import type { Frame } from "../../rollout/playback.js";
import { formatCount, formatCounted } from "../../stats/format.js";
import type { Catalogue } from "../catalogue.js";
import { chosenSubject, taskOf } from "./choices.js";
import { make, panel } from "./dom.js";
import { FrameBuffer, MOST_FRAMES } from "./frame-buffer.js";

const scores = new Map<string, number>();

/** In the task as it is set. Nothing if the world is no task's. */
export async function referenceScore(
  catalogue: Catalogue,
  world: string,
  models: Models,
  seed: number,
  episode: number,
): Promise<number | undefined> {
  const key = String([world, seed, episode]);
  if (taskOf(world) && !scores.has(key)) {
    const { subject } = await chosenSubject(catalogue, (menu) => (menu === "world" ? world : ""), models);
    const buffer = new FrameBuffer(subject);
    buffer.start(seed, episode);
    buffer.playTo(MOST_FRAMES);
    scores.set(key, buffer.last.state.score);
  }
  return scores.get(key);
}

function aimOf(task: TaskName): string {
  const { goal, max_ticks } = resolveWorld({ task });
  const ticks = `${formatCount(max_ticks)} ticks`;
  if (!goal?.meals) return `To score 1, stay alive for ${ticks}.`;
  return `To score 1, eat ${formatCounted(goal.meals, "meal")}${goal.home ? " and get back to the shelter" : ""} within ${ticks}.`;
}

export function scoresPanel(task: TaskName, player: string, { state }: Frame, reference = 0): HTMLElement {
  const { situation, needs } = TASKS[task];
  const row = (name: string, score: number) => make("tr", {}, make("td", {}, name), make("th", {}, score.toFixed(2)));
  return panel(
    "scores",
    `${task}: a test of ${needs}`,
    make("p", {}, `${situation}. ${aimOf(task)}`),
    make(
      "table",
      {},
      row(`${player}, ${state.outcome === "running" ? "so far" : "at the end"}`, state.score),
      row("the reference brain, at the end", reference),
    ),
    make("p", { className: "keys" }, "You see the whole board. A brain has only the signals below."),
  );
}
