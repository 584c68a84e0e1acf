import { once } from "node:events";
import { LIMITS } from "../config/limits.js";
import { ConfigError } from "../errors.js";
import type { Frame } from "../rollout/playback.js";
import { formatCount } from "../stats/format.js";
import { replayCommand } from "../sweep/format.js";
import { isBundle, openPlan, playFrames } from "../sweep/replay.js";
import { failureOf } from "./failure.js";
import { changesOf, type WorldFlags, wholeFlag } from "./flags.js";
import { printJson } from "./output.js";
import { print } from "./terminal.js";

interface Flags extends WorldFlags {
  seed?: string;
  episode?: string;
  where?: string;
  limit?: string;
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

async function search(source: string | undefined, { where, limit, seed, episode, condition }: Flags) {
  if (where === undefined && limit !== undefined) throw new ConfigError(["--limit"], "expected --where as well");
  if (where === undefined) return undefined;
  if ((seed ?? episode) !== undefined)
    throw new ConfigError(["--where"], "chooses the episode; expected no --seed or --episode");
  if (!isBundle(source)) throw new ConfigError(["--where"], "searches results; expected a bundle's folder");
  return (await import("../sweep/find.js")).findEpisodes(source, {
    where,
    condition,
    limit: wholeFlag("limit", limit, 1, LIMITS.listed),
  });
}

export async function run(source: string | undefined, flags: Flags): Promise<void> {
  const plan = await openPlan(source ?? {}, await changesOf(flags));
  const found = await search(source, flags);
  const asked = {
    seed: wholeFlag("seed", flags.seed ?? "0", 0, LIMITS.seed),
    episode: wholeFlag("episode", flags.episode ?? "0", 0, LIMITS.seed),
    condition: flags.condition,
  };
  if (found?.matches === 0)
    return flags.json ? printJson(found) : void (flags.jsonl ? console.error : console.log)("No episode matches.");
  const { seed, episode, condition } = found?.episodes[0] ?? asked;
  // Frames are printed as they come, so even the one JSON document is written in pieces.
  let opening = `${JSON.stringify({ ...found, seed, episode }).slice(0, -1)},"frames":[\n`;
  let last: Frame | undefined;
  try {
    for await (last of playFrames(plan, { seed, episode, condition })) {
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
  else if (found && !flags.jsonl) {
    const commands = found.episodes.map((own) =>
      replayCommand(source ?? "", own, plan.conditions.length > 1 ? own.condition : undefined),
    );
    console.log(`That was the first of ${formatCount(found.matches)} that match.\n${commands.join("\n")}`);
  }
}
