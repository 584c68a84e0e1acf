import { once } from "node:events";
import { LIMITS } from "../config/limits.js";
import type { Frame } from "../policy/playback.js";
import { openPlan, playFrames } from "../sweep/replay.js";
import { changesOf, type WorldFlags, wholeFlag } from "./flags.js";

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

async function print(text: string): Promise<void> {
  if (!process.stdout.write(text)) await once(process.stdout, "drain");
}

export async function run(source: string | undefined, flags: Flags): Promise<void> {
  const seed = wholeFlag("seed", flags.seed, 0, LIMITS.seed);
  const episode = wholeFlag("episode", flags.episode, 0, LIMITS.seed);
  const plan = await openPlan(source ?? {}, await changesOf(flags));
  // Frames are printed as they come, so even the one JSON document is written in pieces.
  let opening = `{"seed":${seed},"episode":${episode},"frames":[\n`;
  let last: Frame | undefined;
  for (last of playFrames(plan, { seed, episode, condition: flags.condition })) {
    const { drawing: _, ...data } = last;
    if (flags.json) await print(opening + JSON.stringify(data));
    else await print(flags.jsonl ? `${JSON.stringify(data)}\n` : describe(last));
    opening = ",\n";
  }
  if (flags.json)
    await print(`\n],"return":${last?.return},"ticks":${last?.tick},"outcome":"${last?.state.outcome}"}\n`);
}
