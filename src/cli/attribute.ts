import { type Factors, loadAttribution } from "../sweep/attribution/attribute.js";
import { changesOf, numeric } from "./flags.js";
import { type Flags, sweepAndPrint } from "./sweep.js";

export async function run(
  file: string | undefined,
  flags: Flags & { over?: string[]; permutations?: string },
): Promise<void> {
  const factors = { over: flags.over?.flatMap((names) => names.split(",")), permutations: numeric(flags.permutations) };
  await sweepAndPrint(await loadAttribution(file, factors as Factors, await changesOf(flags)), flags);
}
