import { spawnSync } from "node:child_process";
import { join } from "node:path";
import * as fc from "fast-check";
import { asyncBufferFromFile, parquetReadObjects } from "hyparquet";
import { sweep } from "salticid";
import { expect, test } from "vitest";
import { encodeRowGroups } from "../dist/store/parquet-stream.js";
import { Recorder } from "../dist/sweep/bundle/transitions.js";
import { loadPlan } from "../dist/sweep/plan/load.js";
import { episodesIn } from "../dist/sweep/spans.js";
import { MAIN, scratch } from "./support";

const row = fc.record({
  name: fc.constantFrom("default", "ruído=alto", ""),
  seed: fc.integer({ min: 0, max: 2 ** 32 - 1 }),
  signal: fc.float(),
  action: fc.option(fc.nat(8)),
  reward: fc.option(fc.float()),
  ended: fc.option(fc.boolean()),
});

const columnsOf = (rows) => {
  const all = (name) => rows.map((each) => each[name]);
  return [
    { name: "name", type: "text", data: all("name") },
    { name: "seed", type: "unsigned", data: Uint32Array.from(all("seed")) },
    { name: "signal", type: "single", data: Float32Array.from([7, ...all("signal")]).subarray(1) },
    { name: "action", type: "whole", optional: true, data: all("action") },
    { name: "reward", type: "single", optional: true, data: all("reward") },
    { name: "ended", type: "flag", optional: true, data: all("ended") },
  ];
};

test("row groups of any sizes read back as they were written", async () => {
  const groups = fc.array(fc.array(row, { minLength: 1, maxLength: 70, size: "max" }), { maxLength: 3 });
  await fc.assert(
    fc.property(groups, async (each) => {
      const pieces = Array.from(encodeRowGroups(columnsOf([]), each.map(columnsOf), []), (piece) => piece.slice());
      const file = Uint8Array.from(Buffer.concat(pieces)).buffer;
      expect(await parquetReadObjects({ file })).toEqual(each.flat());
    }),
    { seed: 1, numRuns: 60 },
  );
});

test.runIf(process.platform === "linux")("a data set recorded under ulimit -v has the same rows", async () => {
  const [limited, free] = [join(scratch(), "limited"), join(scratch(), "free")];
  const command = [process.execPath, MAIN, "record", "--seeds", "0..2", "--out", limited, "--json"];
  const { stderr, status } = spawnSync("sh", ["-c", 'ulimit -v 4000000; exec "$@"', "-", ...command]);
  expect([String(stderr), status]).toEqual(["", 0]);
  await sweep({ seeds: "0..2" }, { out: free, transitions: true });
  const rowsIn = async (folder) =>
    parquetReadObjects({ file: await asyncBufferFromFile(join(folder, "transitions/part-00000000000.parquet")) });
  expect(await rowsIn(limited)).toEqual(await rowsIn(free));
});

test("a part's bytes do not depend on the parts that were written before it", async () => {
  const { plan } = await loadPlan({ seeds: "0..999", grid: { policy: ["trained", "random"] } });
  const recorder = new Recorder({ plan });
  const encode = (first) =>
    Buffer.concat(
      Array.from(recorder.encode(episodesIn(plan, { first, end: first + 41 }), []), (piece) => piece.slice()),
    );
  const [once, , again] = [410, 287, 410].map(encode);
  expect(again.equals(once)).toBe(true);
});
