// node test/real-connectomes.js FOLDER
// Fetches the real worm and larva from a copy of their files, served on loopback, and runs their examples. FOLDER also
// has the completeness table of Shiu et al., whose ids the sugar example is tried on, with made-up edges.

import assert from "node:assert/strict";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fetchConnectome, importConnectome, report, runExperiment, verify } from "salticid";
import { filesIn, withMirror } from "./mirror.js";

const [folder, scratch] = [process.argv[2], mkdtempSync(join(tmpdir(), "salticid-"))];

async function run(example, snapshot) {
  const [out, flags] = [join(scratch, example), [{ keys: ["snapshot"], value: snapshot, origin: ["snapshot"] }]];
  const result = await runExperiment(`examples/connectome/${example}.yaml`, { out }, flags);
  assert.deepEqual((await verify(out)).problems, []);
  assert.match(readFileSync(await report(out), "utf8"), /<svg/);
  return result;
}

for (const [name, hits] of Object.entries({
  worm: ["FLP", "AVA", "AVD", "ASH"],
  larva: ["bLN-Duet", "bLN-Trio", "sens-ORN", "uPN"],
})) {
  const { out } = await withMirror(folder, (mirror) =>
    fetchConnectome(name, { mirror, cache: join(scratch, "cache"), out: join(scratch, name) }),
  );
  const intact = (await run(`${name}-curve`, out)).runs.filter(({ series }) => series === "intact");
  const rates = intact.slice(-6).map(({ readouts }) => readouts[0].rate_hz.mean);
  assert.ok(
    rates.every((rate, at) => at === 0 || rate > rates[at - 1]),
    `${name}: ${rates} do not rise`,
  );
  const { screen } = await run(`${name}-screen`, out);
  assert.deepEqual(
    screen.slice(0, 4).map((own) => own.hit && own.name),
    hits,
  );
}

const ids = readFileSync("examples/connectome/sugar.yaml", "utf8").match(/\d{18}/g);
const [edges, out] = [join(scratch, "edges.csv"), join(scratch, "fly")];
writeFileSync(
  edges,
  `pre,post,count,sign\n${ids
    .slice(0, -1)
    .map((id) => `${id},${ids.at(-1)},9,1\n`)
    .join("")}`,
);
await importConnectome({
  edges,
  neurons: [filesIn(folder).get("2023_03_23_completeness_630_final.csv")],
  out,
  expect: { neurons: 127_400, edges: 21 },
});
const [weak, strong] = (await run("sugar", out)).runs.map(({ readouts }) => readouts[0].rate_hz.mean);
assert.ok(weak > 0 && strong > weak);
rmSync(scratch, { recursive: true });
console.log("The worm's and the larva's curves and screens, and the sugar example, all run.");
