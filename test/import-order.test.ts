// An import's shortcuts, for rows that are grouped by source and for ids that it has met, change no graph.

import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, expect, test } from "vitest";
import { importConnectome } from "../dist/connectome/import/import.js";

const folder = mkdtempSync(join(tmpdir(), "salticid-"));
afterAll(() => rmSync(folder, { recursive: true }));

let imports = 0;
function imported(rows: readonly unknown[][]) {
  const edges = join(folder, `${++imports}.csv`);
  writeFileSync(edges, ["pre,post,count,sign", ...rows].join("\n"));
  return importConnectome({ edges, out: `${edges}.connectome` });
}

test.each([0n, 2n ** 20n - 700n, 720575940600000001n, 2n ** 64n - 9000n])(
  "ids from %s give one graph, whatever the order of the rows",
  async (first) => {
    // Each source has 8 rows, to 5 targets.
    const rows = Array.from({ length: 12_000 }, (_, row) => {
      const source = row >> 3;
      return [first + BigInt(source), first + BigInt((7 * source + ((row & 7) % 5)) % 1500), 2, 1];
    });
    const grouped = await imported(rows);
    expect(grouped).toMatchObject({ neurons: 1500, edges: 7500, synapses: 24_000 });
    const strayed = [...rows.slice(1), ...rows.slice(0, 1)];
    const scattered = rows.map((_, at) => rows[(at * 4001) % rows.length] ?? []);
    for (const other of [strayed, scattered]) expect((await imported(other)).digest).toBe(grouped.digest);
  },
);

test.each([
  ["within its source's rows", 1],
  ["after another source's", 2],
])("a pair's second sign is refused %s", async (_, between) => {
  const rows = [
    [1, 2, 5, 1],
    [between, 3, 5, 1],
    [1, 2, 5, -1],
  ];
  await expect(imported(rows)).rejects.toThrow(/csv:4: expected the sign 1/);
});
