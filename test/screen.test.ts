import { once } from "node:events";
import { cpSync, existsSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import * as fc from "fast-check";
import { merge, report, runExperiment, verify } from "salticid";
import { describe, expect, test } from "vitest";
import { encodeTable, readColumns } from "../dist/connectome/experiment/tables.js";
import { falseDiscoveryRates } from "../dist/stats/multiple.js";
import { recordOf } from "../dist/store/files.js";
import { encodeManifest } from "../dist/store/manifest.js";
import { gatedExperiment } from "./fixtures/gates.js";
import { check, contentsOf, fileWith, MAIN, scratch, startNode } from "./support";

const PLANTED = {
  circuit: {
    input: { size: 8, to: { relay: 30, busy: 60, brake: 30, flicker: 3, side: 30 } },
    busy: { size: 6, to: { idle: 1 } },
    relay: { to: { out: 260 } },
    side: { size: 3, to: { idle: 200 } },
    brake: { to: { out: -90 } },
    flicker: { to: { out: 200 } },
    asleep: { size: 2, to: { out: 300 } },
    idle: { size: 2 },
    out: { size: 2, role: "motor" },
  },
  drive: [{ neurons: "input" }],
  steps: 1500,
  trials: 12,
};
const SCREEN = { ...PLANTED, screen: { silence: { except: "input" }, by: "type" } };
const withoutManifest = (folder) => ({ ...contentsOf(folder), "manifest.json": "" });

describe("a screen", () => {
  test("ranks the planted relay first, and each effect is that of the same lesion as a run", async () => {
    const { screen } = await runExperiment(SCREEN);
    expect(
      screen
        .filter(({ hit }) => hit)
        .map(({ name, lesion_effect }) => [name, Math.sign(lesion_effect)])
        .slice(0, 2),
    ).toEqual([
      ["relay", 1],
      ["brake", -1],
    ]);
    const { runs } = await runExperiment({ ...PLANTED, runs: screen.map(({ name }) => ({ name, silence: name })) });
    const effectOf = ({ name, lesion_effect, lesion_effect_interval }) => [name, lesion_effect, lesion_effect_interval];
    expect(screen.map(effectOf)).toEqual(runs.slice(0, -1).map(effectOf));
    const played = Object.fromEntries(screen.map(({ name, trials_played }) => [name, trials_played]));
    expect(played).toMatchObject({ relay: 12, asleep: 0, flicker: expect.toSatisfy((count) => count < 12) });
  });

  test("takes the most active first, and by activation finds what is silent", async () => {
    const top = await runExperiment({ ...PLANTED, screen: { silence: { except: "input" }, top: 6 } });
    expect(top.screen.map(({ type }) => type)).toEqual(Array(6).fill("busy"));
    const activate = { neurons: "asleep", rate_hz: 90, start_ms: 50 };
    const { neurons: _, ...timing } = activate;
    const { screen, runs } = await runExperiment({
      ...PLANTED,
      runs: [{ name: "woken", activate: [activate] }],
      screen: { activate: ["asleep", "busy", "out"], by: "type", ...timing },
    });
    expect(screen).toMatchObject([
      { name: "asleep", hit: true, lesion_effect: runs[0].lesion_effect },
      { name: "busy", hit: false },
    ]);
  });

  test("with no real effect seldom has a hit, though uncorrected it often would", async () => {
    let [withHit, withSmallP] = [0, 0];
    for (let seed = 0; seed < 60; seed++) {
      const { screen } = await runExperiment({ ...gatedExperiment(10), trials: 10, seed }, { threads: 1 });
      withHit += screen.some(({ hit }) => hit);
      withSmallP += screen.some(({ p }) => p < 0.05);
    }
    // One in twenty would pass this 97 times in 100, and no correction almost never.
    expect([withHit <= 6, withSmallP > 12]).toEqual([true, true]);
  });

  test("has the q-values of Benjamini and Hochberg's step-up rule", () =>
    check(
      fc.property(
        fc.array(
          fc.integer({ min: 0, max: 997 }).map((own) => own / 4999),
          { maxLength: 12 },
        ),
        (ps) => {
          const last = ps.toSorted((a, b) => a - b).findLast((p, at) => p <= (0.05 * (at + 1)) / ps.length) ?? -1;
          expect(falseDiscoveryRates(ps).map((q) => q <= 0.05)).toEqual(ps.map((p) => p <= last));
        },
      ),
    ));

  test("writes a few files, the same after a kill, on threads, and from shards", async () => {
    const file = fileWith("long.json", JSON.stringify({ ...SCREEN, steps: 20_000, screen: { silence: "*" } }));
    const [whole, out, merged, ...shards] = Array.from({ length: 5 }, scratch);
    await runExperiment(file, { out: whole, threads: 2 });
    const child = startNode(MAIN, "connectome", "run", file, "--out", out, "--threads=1");
    const checkpoints = join(out, "checkpoints");
    while (!existsSync(checkpoints) || readdirSync(checkpoints).length < 4) await setTimeout(2);
    child.kill("SIGKILL");
    await once(child, "exit");
    let resumed = 0;
    await runExperiment(file, { out, threads: 1, onProgress: ({ resuming }) => (resumed += resuming ?? 0) });
    expect(resumed).toBeGreaterThan(1);
    for (const [at, shard] of shards.entries())
      await runExperiment(file, { out: shard, shard: `${at + 1}/2`, threads: 1 });
    await expect(merge(shards.slice(1), { out: merged })).rejects.toThrow(/shard 1\/2 is missing/);
    await expect(runExperiment(file, { out: shards[0] })).rejects.toThrow(/holds shard 1\/2/);
    await merge(shards.toReversed(), { out: merged });
    expect([withoutManifest(out), withoutManifest(merged)]).toEqual(Array(2).fill(withoutManifest(whole)));
    expect(Object.keys(contentsOf(whole)).length).toBe(7);
    expect((await verify(shards[0])).problems).toEqual([]);
  });

  test("of format 3 verifies and is drawn, and a changed count is caught", async () => {
    const out = scratch();
    cpSync("test/samples/screen-v3", out, { recursive: true });
    expect(await verify(out, { sample: "all" })).toMatchObject({ ok: true });
    expect(readFileSync(await report(out), "utf8")).toMatch(
      /changed the readout at a false discovery rate of 5%: relay/,
    );
    const columns = await readColumns(join(out, "probes.parquet"));
    columns.readout_spikes[columns.trial.length - 1]++;
    const typeOf = (name) =>
      ["name", "run"].includes(name) ? "text" : ["probe", "trial"].includes(name) ? "whole" : "real";
    const bytes = encodeTable(Object.entries(columns).map(([name, data]) => ({ name, type: typeOf(name), data })));
    const { checksum: _, ...manifest } = JSON.parse(readFileSync(join(out, "manifest.json"), "utf8"));
    manifest.files["probes.parquet"] = recordOf(bytes);
    writeFileSync(join(out, "probes.parquet"), bytes);
    writeFileSync(join(out, "manifest.json"), encodeManifest(manifest));
    expect((await verify(out)).problems.join()).toMatch(/does not follow/);
  });
});

describe("a matched control", () => {
  const twins = Object.fromEntries(Array.from({ length: 50 }, (_, at) => [`twin${at}`, { to: { idle: 100 + at } }]));
  const sleepers = { sleeper: { size: 60, to: { idle: 130 } } };
  const input = { size: 8, to: { relay: 30, ...Object.fromEntries(Object.keys(twins).map((name) => [name, 30])) } };
  const circuit = {
    input,
    relay: { to: { out: 260 } },
    ...twins,
    ...sleepers,
    idle: { size: 2 },
    out: { role: "motor" },
  };

  test("is drawn many times, from neurons that fire as the lesioned one does", async () => {
    const runs = ["relay", "twin7"].map((name) => ({ name, silence: name, matched_control: true }));
    const [relay, twin] = (await runExperiment({ ...PLANTED, circuit, trials: 4, runs })).runs;
    const { draws, p, controls } = relay.null_distribution;
    expect([draws, p, twin.null_distribution.p]).toEqual([39, 0.025, 1]);
    expect(new Set(controls.map(({ types }) => types.join())).size).toBe(39);
    expect(controls.every(({ types }) => types[0].startsWith("twin"))).toBe(true);
  });

  test("for edges takes others of the same cells, or is refused", async () => {
    const cut = (from, to) =>
      runExperiment({ ...PLANTED, circuit, trials: 2, runs: [{ name: "cut", cut: { from, to }, matched_control: 5 }] });
    const { runs } = await cut([0, 1], "relay");
    for (const { edges } of [...runs[0].null_distribution.controls, ...runs[2].lesioned.chosen])
      expect([edges.pre.every((id) => id < 2), edges.post.length, edges.post.includes("8")]).toEqual([true, 2, false]);
    await expect(cut("relay", "out")).rejects.toThrow(/expected 1 other edges of the same cells/);
  });

  test("in a folder of format 2 keeps its edges from any cell", async () => {
    const out = scratch();
    cpSync("test/samples/controlled-experiment-v2", out, { recursive: true });
    expect(await verify(out, { sample: "all" })).toMatchObject({ ok: true, notes: [], rerun_episodes: 6 });
    const { config } = JSON.parse(readFileSync(join(out, "experiment.json"), "utf8"));
    expect((await runExperiment(config, { out })).runs[2].types.length).toBeGreaterThan(0);
  });
});
