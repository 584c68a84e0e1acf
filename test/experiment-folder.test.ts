import {
  cpSync,
  existsSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  truncateSync,
  writeFileSync,
} from "node:fs";
import { join, resolve } from "node:path";
import { report, runExperiment, verify } from "salticid";
import { describe, expect, test } from "vitest";
import { resolveExperiment } from "../dist/connectome/experiment/experiment.js";
import trialRunner from "../dist/connectome/experiment/trial-task.js";
import { decodeGraph, encodeGraph, labelOf } from "../dist/spiking/graph.js";
import { recordOf } from "../dist/store/files.js";
import { encodeManifest } from "../dist/store/manifest.js";
import { contentsOf, fileWith, scratch } from "./support";

const GRAPH = resolve("test/samples/graph-v1.connectome");
const CONFIG = {
  snapshot: GRAPH,
  steps: 600,
  checkpoint_steps: 300,
  trials: 3,
  drive: [{ neurons: "sensor" }],
  runs: [{ name: "no relay", silence: "relay" }],
};
const PART = "spikes/run-0000-trial-000000-from-0000000300.parquet";

const jsonIn = (folder, name) => JSON.parse(readFileSync(join(folder, name), "utf8"));
const resultsIn = (folder) => ({ ...contentsOf(folder), "manifest.json": "" });
const configIn = (folder) => jsonIn(folder, "experiment.json").config;

function copyOf(sample) {
  const folder = scratch();
  cpSync(`test/samples/${sample}`, folder, { recursive: true });
  return folder;
}

/** Changes a file, and the manifest to match. */
function reseal(folder, name, contents) {
  writeFileSync(join(folder, name), contents);
  const { checksum: _, ...manifest } = jsonIn(folder, "manifest.json");
  manifest.files[name] = recordOf(contents);
  writeFileSync(join(folder, "manifest.json"), encodeManifest(manifest));
}

async function finished(config = CONFIG) {
  const out = scratch();
  await runExperiment(config, { out });
  return out;
}

async function unfinished() {
  const [out, stop] = [scratch(), new AbortController()];
  const onProgress = ({ trials }) => trials === 3 && stop.abort();
  await expect(runExperiment(CONFIG, { out, signal: stop.signal, onProgress })).rejects.toThrow(/abort/);
  return out;
}

describe("an experiment's folder", () => {
  const cut = (name) => (out) => truncateSync(join(out, name), 40);
  const remove = (name) => (out) => rmSync(join(out, name));
  const swap = (name, other) => (out) => cpSync(join(out, other), join(out, name));
  const DAMAGE = {
    "cut spikes": cut(PART),
    "missing spikes": remove(PART),
    "another trial's spikes": swap(PART, PART.replace("trial-000000", "trial-000001")),
    "a cut graph": cut("graph.connectome"),
  };
  const CHECKPOINT = "checkpoints/run-0000-trial-000000.bin";

  test.each(
    Object.entries({
      ...DAMAGE,
      "a cut checkpoint": cut(CHECKPOINT),
      "another trial's checkpoint": swap(CHECKPOINT, CHECKPOINT.replace("trial-000000", "trial-000001")),
      "no journal": remove(".salticid-journal"),
    }),
  )("that is unfinished ends whole despite %s", async (_, damage) => {
    const out = await unfinished();
    damage(out);
    await runExperiment(CONFIG, { out });
    expect(resultsIn(out)).toEqual(resultsIn(await finished()));
  });

  test.each(
    Object.entries({
      ...DAMAGE,
      "cut rates": cut("rates.parquet"),
      "a cut summary": cut("summary.json"),
      "a cut description": cut("experiment.json"),
      "no manifest": remove("manifest.json"),
    }),
  )("that is finished fails with %s, and a rerun mends it", async (_, damage) => {
    const out = await finished();
    const before = resultsIn(out);
    damage(out);
    expect((await verify(out)).ok).toBe(false);
    await runExperiment(CONFIG, { out });
    expect(resultsIn(out)).toEqual(before);
    expect((await verify(out)).problems).toEqual([]);
  });

  test("is checked beyond its hashes", async () => {
    const other = await finished({ ...CONFIG, seed: 1 });
    const from = (name) => [name, readFileSync(join(other, name))];
    const summary = jsonIn(await finished(), "summary.json");
    summary.runs[0].phases[0].lesion_effect++;
    for (const [name, contents, problem] of [
      ["summary.json", JSON.stringify(summary), /summary.json does not follow.*phases.0.lesion_effect/],
      ["summary.json", "{}", /summary.json is damaged/],
      [...from("rates.parquet"), /rates.parquet does not follow/],
      [...from(PART), /summary.json does not follow/],
      [PART, readFileSync(join(other, PART.replace("run-0000", "run-0001"))), /its column run/],
      ["experiment.json", readFileSync(join(other, "experiment.json")), /does not replay/],
    ]) {
      const out = await finished();
      reseal(out, name, contents);
      expect((await verify(out)).problems.join()).toMatch(problem);
    }
  });

  test("leaves other files alone, and refuses to replace one", async () => {
    const out = await unfinished();
    const mine = ["notes.txt", "rates.parquet.1", "checkpoints/mine.bin", "summary.json"];
    for (const name of mine) writeFileSync(join(out, name), "mine");
    await expect(runExperiment(CONFIG, { out })).rejects.toThrow(/summary.json is not known to be this experiment's/);
    rmSync(join(out, mine.pop()));
    await runExperiment(CONFIG, { out });
    expect(mine.map((name) => readFileSync(join(out, name), "utf8"))).toEqual(["mine", "mine", "mine"]);
    expect((await verify(out)).ok).toBe(true);
  });

  test("takes one writer at a time", async () => {
    const out = scratch();
    const ends = await Promise.allSettled([0, 1].map(() => runExperiment(CONFIG, { out })));
    expect(ends.map(({ reason }) => reason?.code)).toEqual([undefined, "IN_USE"]);
  });

  test("keeps its graph, and no path to it", async () => {
    const home = scratch();
    cpSync(GRAPH, join(home, "fly"));
    const moved = join(scratch(), "moved");
    renameSync(await finished({ ...CONFIG, snapshot: join(home, "fly") }), moved);
    rmSync(join(home, "fly"));
    expect(await verify(moved, { sample: "all" })).toMatchObject({ ok: true, notes: [], rerun_episodes: 6 });
    for (const name of Object.keys(contentsOf(moved)))
      expect(readFileSync(join(moved, name)).includes(home)).toBe(false);
  });

  test("cuts a busy trial into parts that fit in memory", async () => {
    const parameters = { threshold_mv: -60, refractory_ms: 0 };
    const out = await finished({ circuit: { all: { size: 1000 } }, parameters, steps: 2200 });
    expect(readdirSync(join(out, "spikes")).length).toBe(2);
    expect(jsonIn(out, "summary.json").runs[0].spike_count.mean).toBe(2_200_000);
  });

  test("of format 2 opens, finished or not", async () => {
    expect(await verify("test/samples/experiment-v2", { sample: "all" })).toMatchObject({ ok: true, notes: [] });
    const out = copyOf("unfinished-experiment-v2");
    const { digest } = await runExperiment({ ...configIn(out), snapshot: GRAPH }, { out });
    expect(digest).toBe(jsonIn("test/samples/experiment-v2", "summary.json").digest);
  });
});

describe("a folder of format 1", () => {
  test("carries on from its checkpoint, although its config lacks a key that now has a default", async () => {
    const out = copyOf("unfinished-experiment-v1");
    const { config, ...description } = jsonIn(out, "experiment.json");
    writeFileSync(
      join(out, "experiment.json"),
      JSON.stringify({ ...description, config: { ...config, window_ms: undefined } }),
    );
    const filing = { folder: copyOf("unfinished-experiment-v1"), parts: [0] };
    const play = trialRunner({ ...resolveExperiment(config, "."), hash: description.hash });
    expect((await play({ run: 0, trial: 0, filing })).steps).toBe(1000);

    const { runs } = await runExperiment(config, { out });
    expect(runs).toEqual((await runExperiment(config)).runs);
    expect(await verify(out)).toMatchObject({ ok: true, notes: [] });
    expect(existsSync(join(out, "checkpoints"))).toBe(false);
  });

  test("plays again the trials that today's rules change", async () => {
    const out = copyOf("unfinished-phased-experiment-v1");
    const { digest } = await runExperiment(configIn(out), { out });
    expect(digest).toBe((await runExperiment(configIn(out))).digest);
    expect(digest).not.toBe(jsonIn("test/samples/phased-experiment-v1", "summary.json").digest);
    expect(await verify(out, { sample: "all" })).toMatchObject({ ok: true, notes: [] });
  });

  test("that is finished is never written to, and says what today's rules change", async () => {
    const [same, changed] = [copyOf("experiment-v1"), copyOf("phased-experiment-v1")];
    const before = [same, changed].map(contentsOf);
    expect((await runExperiment(configIn(same), { out: same })).runs).toEqual(
      (await runExperiment(configIn(same))).runs,
    );
    await expect(runExperiment(configIn(changed), { out: changed })).rejects.toThrow(/refractory.*choose a new folder/);
    expect([same, changed].map(contentsOf)).toEqual(before);
    expect(await verify(changed)).toMatchObject({
      ok: true,
      rerun_episodes: 0,
      notes: [expect.stringMatching(/could not be played again.*refractory/)],
    });
    const summary = jsonIn(changed, "summary.json");
    summary.runs[0].readout_spikes.mean++;
    reseal(changed, "summary.json", JSON.stringify(summary));
    expect((await verify(changed)).problems).toEqual([expect.stringContaining("does not follow from the spikes")]);
  });

  test("verifies and gets today's intervals, with or without its graph", async () => {
    const out = copyOf("snapshot-experiment-v1");
    const description = jsonIn(out, "experiment.json");
    const describeWith = (own) =>
      reseal(out, "experiment.json", JSON.stringify({ ...description, config: { ...description.config, ...own } }));
    describeWith({ snapshot: join(out, "gone") });
    expect(await verify(out)).toMatchObject({
      ok: true,
      notes: [expect.stringMatching(/no trial was played again.*no such file/)],
    });
    const tableIn = async (folder) => /<table.*?<\/table>/s.exec(readFileSync(await report(folder), "utf8"))[0];
    expect(await tableIn(out)).toBe(await tableIn(await finished()));
    expect(await tableIn(out)).toContain("0 [too few]");

    describeWith({ snapshot: join(out, "gone"), readout: { class: "out" } });
    expect((await verify(out)).notes.at(-1)).toMatch(/readout was not checked/);
    describeWith({ snapshot: GRAPH });
    expect(await verify(out)).toMatchObject({ ok: true, notes: [], rerun_episodes: 2 });

    const graph = decodeGraph(readFileSync(GRAPH));
    const snapshot = fileWith(
      "relabelled",
      encodeGraph({ ...graph, labels: { ...graph.labels, role: labelOf(["", "motor", ""]) } }),
    );
    await expect(runExperiment({ ...description.config, snapshot }, { out })).rejects.toThrow(/other labels/);
  });
});
