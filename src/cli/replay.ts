import { once } from "node:events";
import { LIMITS } from "../config/limits.js";
import type { Frame } from "../rollout/playback.js";
import { openPlan, playFrames } from "../sweep/replay.js";
import { failureOf } from "./failure.js";
import { changesOf, type WorldFlags, wholeFlag } from "./flags.js";
import { print } from "./terminal.js";

interface Flags extends WorldFlags {
  seed: string;
  episode: string;
  condition?: string;
  jsonl?: boolean;
  json?: boolean;
}

function describe({ drawing, action, reward, events, felt, diagnoses, ...frame }: Frame): string {
  const happenings = events.map(({ type, detail }) => (detail ? `${type} ${detail}` : type));
  const step = `${action}: reward ${reward.toFixed(3)}, return ${frame.return.toFixed(3)}`;
  const findings = diagnoses?.map(
    ({ finding, pressure, ticks, remedy }) =>
      `${finding.replace("_", " ")}${pressure ? ` of ${pressure}` : ""}, ticks ${ticks.join(" to ")}: ${remedy}`,
  );
  const verdict = findings ? ["", "Diagnoses:", ...(findings.length > 0 ? findings : ["none"])] : [];
  const lines = [action ? [step, ...happenings].join("; ") : "reset", drawing, ...(felt ? [felt] : []), ...verdict];
  return `${lines.join("\n")}\n\n`;
}

async function printInTurn(text: string): Promise<void> {
  if (!print(text)) await once(process.stdout, "drain");
}

export async function run(source: string | undefined, flags: Flags): Promise<void> {
  const seed = wholeFlag("seed", flags.seed, 0, LIMITS.seed);
  const episode = wholeFlag("episode", flags.episode, 0, LIMITS.seed);
  const plan = await openPlan(source ?? {}, await changesOf(flags));
  // Frames are printed as they come, so even the one JSON document is written in pieces.
  let opening = `{"seed":${seed},"episode":${episode},"frames":[\n`;
  let last: Frame | undefined;
  try {
    for (last of playFrames(plan, { seed, episode, condition: flags.condition })) {
      const { drawing: _, ...data } = last;
      if (flags.json) await printInTurn(opening + JSON.stringify(data));
      else await printInTurn(flags.jsonl ? `${JSON.stringify(data)}\n` : describe(last));
      opening = ",\n";
    }
  } catch (error) {
    if (flags.json && last) print(`\n],"error":${JSON.stringify(failureOf(error))}}\n`);
    throw error;
  }
  if (flags.json)
    await printInTurn(`\n],"return":${last?.return},"ticks":${last?.tick},"outcome":"${last?.state.outcome}"}\n`);
}
