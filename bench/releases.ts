// The slow paths, beside another build of salticid.

import { mkdtempSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { compare, type Figure, runNode } from "./measure.js";

/** `earlier` is the folder of a built checkout. */
export function* againstRelease(scratch: string, earlier: string | undefined): Generator<Figure> {
  const crowded = join(scratch, "crowded.json");
  writeFileSync(crowded, JSON.stringify({ map: { pool: 0, width: 128, height: 128 }, food_count: 200 }));
  const commands: Record<string, () => string[]> = {
    "policy circuit": () => ["sweep", "--policy=circuit", "--seeds=1..300"],
    record: () => ["record", "--seeds=0..19999", "--out", mkdtempSync(join(scratch, "out"))],
    "200 foods, 128×128": () => ["bench", crowded, "--seconds=3"],
  };
  for (const [name, args] of Object.entries(commands)) {
    const rateIn = (folder: string) => () =>
      JSON.parse(runNode(join(folder, "dist/cli/main.js"), ...args(), "--threads=1", "--json").stdout).steps_per_second;
    yield compare(name, rateIn("."), "the first release", earlier ? rateIn(earlier) : undefined);
  }
}
