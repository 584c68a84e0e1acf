import { execSync, spawn } from "node:child_process";
import { cpSync, existsSync, mkdirSync, readFileSync, rmSync, truncateSync, utimesSync, writeFileSync } from "node:fs";
import { hostname } from "node:os";
import { join } from "node:path";
import { asyncBufferFromFile, parquetReadObjects } from "hyparquet";
import { ablate, replay, report, sweep, train, verify } from "salticid";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { recordOf } from "../dist/store/files.js";
import { encodeManifest } from "../dist/store/manifest.js";
import { contentsOf, fileWith, MAIN, scratch } from "./support";

const PLAN = { seeds: "0..9", max_ticks: 12 };
const RECIPE = { ppo: { envs: 48, horizon: 16, minibatch: 768 }, steps: 1536, validation_episodes: 4 };
const STUDY = { ...RECIPE, runs: 2, seeds: "0..9", scenario_episodes: 1 };
const TRANSITIONS = "transitions/part-00000000000.parquet";
const WORK = {
  sweep: (out) => sweep(PLAN, { out }),
  record: (out) => sweep(PLAN, { out, transitions: true, csv: true }),
  train: (out) => train(RECIPE, { out, threads: 1 }),
  ablate: (out) => ablate(STUDY, { out, threads: 1 }),
};

async function finished(work) {
  const out = scratch();
  await work(out);
  return out;
}

/** Changes a file, and puts the manifest right, as a forger would. */
function forge(folder, name, contents) {
  const { checksum: _, ...manifest } = JSON.parse(readFileSync(join(folder, "manifest.json"), "utf8"));
  writeFileSync(join(folder, name), contents);
  manifest.files[name] = recordOf(contents);
  writeFileSync(join(folder, "manifest.json"), encodeManifest(manifest));
}

describe.each(Object.entries(WORK))("the folder of %s", (_, work) => {
  test("lists and verifies every file, wherever it is moved, and a rerun touches no other", async () => {
    const out = scratch();
    cpSync(await finished(work), out, { recursive: true });
    const ours = Object.keys(contentsOf(out));
    expect(await verify(out)).toMatchObject({ ok: true, files: ours.length });
    for (const name of ours) {
      const bytes = readFileSync(join(out, name));
      for (const damaged of [bytes.subarray(0, -2), "{}"]) {
        writeFileSync(join(out, name), damaged);
        expect((await verify(out)).problems, name).toContainEqual(expect.stringContaining(name));
      }
      writeFileSync(join(out, name), bytes);
    }
    for (const name of [...ours.filter((own) => !own.endsWith(".parquet")), "episodes.csv"])
      for (const suffix of [".1", ".20270104", ".bak"]) fileWith(name + suffix, "mine", out);
    const before = contentsOf(out);
    await work(out);
    expect(contentsOf(out)).toEqual(before);
  });
});

describe("a file of the user's, under a name of ours", () => {
  test("is left alone where it is not needed, and stops the run before any work where it is", async () => {
    const out = await finished(WORK.sweep);
    fileWith("episodes.csv", "mine", out);
    const before = contentsOf(out);
    await WORK.sweep(out);
    await expect(sweep(PLAN, { out, csv: true })).rejects.toThrow(/episodes.csv is not known to be this sweep's/);
    expect(contentsOf(out)).toEqual(before);
    rmSync(join(out, "manifest.json"));
    fileWith("summary.json", '{"mine": 1}', out);
    await expect(WORK.sweep(out)).rejects.toThrow(/summary.json is not known/);
    rmSync(join(out, "summary.json"));
    await WORK.sweep(out);
    expect([readFileSync(join(out, "episodes.csv"), "utf8"), (await verify(out)).ok]).toEqual(["mine", true]);
  });

  test.each([
    ["record", "episodes.csv"],
    ["train", "curve.csv"],
    ["train", "best.safetensors"],
    ["train", "manifest.json"],
  ])("is not replaced by %s, if it is an edited %s", async (command, name) => {
    const out = await finished(WORK[command]);
    const whole = contentsOf(out)[name];
    fileWith(name, "mine", out);
    await expect(WORK[command](out)).rejects.toThrow(`${name} `);
    expect(readFileSync(join(out, name), "utf8")).toBe("mine");
    rmSync(join(out, name));
    await WORK[command](out);
    expect(contentsOf(out)[name]).toBe(whole);
  });
});

test("a cut file of transitions is written again, with or without a manifest to tell", async () => {
  const record = (out) => sweep(PLAN, { out, transitions: true });
  const out = await finished(record);
  const whole = contentsOf(out)[TRANSITIONS];
  for (const loses of [[], ["manifest.json"]]) {
    for (const name of loses) rmSync(join(out, name));
    truncateSync(join(out, TRANSITIONS), 1000);
    await record(out);
    expect(contentsOf(out)[TRANSITIONS]).toBe(whole);
  }
});

test("verify reads what the hashes only seal", async () => {
  const other = await finished((out) => sweep({ ...PLAN, noise: "low" }, { out, transitions: true }));
  const forgeries = [
    ["record", TRANSITIONS, () => readFileSync(join(other, TRANSITIONS)), /transitions.* is damaged: row \d+ has/],
    ["record", TRANSITIONS, (bytes) => bytes.subarray(0, 1000), /transitions.* is damaged/],
    ["record", "episodes.csv", (bytes) => `${bytes}x`, /episodes.csv does not hold/],
    ["train", "curve.csv", (bytes) => `${bytes}9`, /curve.csv is not what checkpoint.bin holds/],
    ["ablate", "results.json", (bytes) => `${bytes}`.replace('"mean": -', '"mean": '), /results.json does not follow/],
    ["ablate", "study.json", (bytes) => `${bytes}`.replace('"epochs":2', '"epochs":3'), /study.json is not what/],
  ];
  for (const [command, name, rewrite, problem] of forgeries) {
    const out = await finished(WORK[command]);
    forge(out, name, rewrite(readFileSync(join(out, name))));
    expect((await verify(out)).problems[0]).toMatch(problem);
  }
});

test("a study's report refuses results that were edited", async () => {
  const out = await finished(WORK.ablate);
  fileWith("results.json", "{}", out);
  await expect(report(out)).rejects.toThrow(/results.json has changed/);
});

describe("a lock does not outlive its writer", () => {
  test("who is a zombie", async () => {
    const out = scratch();
    // `sleep` never reaps the child that it inherits.
    const script = `"$0" "$1" sweep --seeds 0..99999999 --threads 1 --out "$2" & exec sleep 60`;
    const parent = spawn("sh", ["-c", script, process.execPath, MAIN, out], { stdio: "ignore" });
    onTestFinished(() => parent.kill());
    await vi.waitUntil(() => existsSync(join(out, "plan.json")), { timeout: 30_000 });
    const pid = Number.parseInt(readFileSync(join(out, ".lock"), "utf8"), 10);
    process.kill(pid, "SIGKILL");
    await vi.waitUntil(() => execSync(`ps -o stat= -p ${pid}`).includes("Z"), { timeout: 10_000 });
    const controller = new AbortController();
    const options = {
      out,
      threads: 1,
      signal: controller.signal,
      onProgress: () => controller.abort(new Error("under way")),
    };
    await expect(sweep({ seeds: "0..99999999" }, options)).rejects.toThrow("under way");
  });

  test("whose number has gone to another process", async () => {
    const out = scratch();
    const lock = fileWith(".lock", `${process.ppid} ${hostname()}\n`, out);
    await expect(WORK.sweep(out)).rejects.toThrow(/being written by/);
    utimesSync(lock, new Date(0), new Date(Date.now() - 2 * 86_400_000));
    let own = "";
    await sweep(PLAN, { out, onProgress: () => (own ||= readFileSync(lock, "utf8")) });
    fileWith(".lock", own.replace(/^\d+(.*) \d+$/m, `${process.ppid}$1 1`), out);
    expect(await WORK.sweep(out)).toMatchObject({ resumed_episodes: 10 });
  });
});

test("a report goes only to a file", async () => {
  const [out, folder] = [await finished(WORK.sweep), scratch()];
  mkdirSync(join(folder, "pages"));
  execSync("mkfifo pipe", { cwd: folder });
  const refusals = {
    pages: /is a folder/,
    pipe: /is a device or a pipe/,
    "none/page.html": /folder that does not exist/,
  };
  for (const [name, message] of Object.entries(refusals))
    await expect(report(out, { out: join(folder, name) })).rejects.toThrow(message);
  await expect(report(out, { out: "/dev/full" })).rejects.toThrow(/is a device/);
});

test("a limit that means 'until death' costs no more files, and blurs no curve", async () => {
  const out = scratch();
  const plan = { seeds: "0..1999", policy: "random" };
  const [{ survival_curve }] = (await sweep({ ...plan, max_ticks: 1e9 }, { out })).conditions;
  const [usual] = (await sweep(plan)).conditions;
  expect(Object.keys(contentsOf(out))).toHaveLength(4);
  expect(survival_curve.ticks_per_point).toBe(1);
  expect(survival_curve.alive.slice(0, 80)).toEqual(usual.survival_curve.alive.slice(0, 80));
});

test("with a pool, each row names the map that it was played on", async () => {
  const out = await finished((out) => sweep({ ...PLAN, map: { pool: "7..9" } }, { out }));
  const rows = await parquetReadObjects({
    file: await asyncBufferFromFile(join(out, "episodes/part-00000000000.parquet")),
  });
  expect(new Set(rows.map((row) => row.map_seed))).toEqual(new Set([7, 8, 9]));
  for (const { seed, map_seed, return: wanted } of rows) {
    let last = null;
    for await (last of replay({ ...PLAN, map: { pool: map_seed } }, { seed }));
    expect(last.return).toBe(wanted);
  }
});
