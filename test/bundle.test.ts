import { execSync, spawnSync } from "node:child_process";
import { once } from "node:events";
import { cpSync, existsSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { asyncBufferFromFile, parquetReadObjects } from "hyparquet";
import { merge, report, sweep, verify } from "salticid";
import { describe, expect, test, vi } from "vitest";
import { recordOf } from "../dist/store/files.js";
import { encodeManifest } from "../dist/store/manifest.js";
import { Bundle } from "../dist/sweep/bundle/bundle.js";
import { decodeParquet, encodeParquet } from "../dist/sweep/bundle/table.js";
import { cli, cliJson, contentsOf, fileWith, MAIN, scratch, startNode } from "./support";

const SMALL = { seeds: "0..2500", policy: "random", grid: { noise: ["none", "low"] } };
const LONG = ["sweep", "--seeds", "0..59999", "--policy", "random", "--threads", "1"];
const FIRST_PART = "episodes/part-00000000000.parquet";

async function bundleOf(plan, options = {}) {
  const out = join(scratch(), "bundle");
  await sweep(plan, { out, ...options });
  return out;
}

async function rowsIn(folder) {
  const parts = readdirSync(join(folder, "episodes")).map((name) =>
    asyncBufferFromFile(join(folder, "episodes", name)),
  );
  return (await Promise.all(parts.map(async (file) => parquetReadObjects({ file: await file })))).flat();
}

const resultsIn = (folder) => ({ ...contentsOf(folder), "manifest.json": "differs by the time" });
const summaryIn = (folder) => JSON.parse(readFileSync(join(folder, "summary.json")));
const partsIn = (folder) =>
  existsSync(join(folder, "episodes"))
    ? readdirSync(join(folder, "episodes")).filter((name) => name.endsWith(".parquet")).length
    : 0;

test("the rows bear out the summary, in Parquet and in CSV", async () => {
  const out = await bundleOf({ ...SMALL, seeds: ["0..2499", 2 ** 32 - 1] }, { csv: true });
  const rows = await rowsIn(out);
  const returnsUnder = (noise) => rows.filter((row) => row.noise === noise).map((row) => row.return);
  const controls = returnsUnder("none");
  const differences = returnsUnder("low").map((value, at) => value - controls[at]);
  const mean = differences.reduce((sum, value) => sum + value) / 2501;
  const sd = Math.sqrt(differences.reduce((sum, value) => sum + (value - mean) ** 2, 0) / 2500);
  expect(summaryIn(out).conditions[1].effects.return).toMatchObject({
    n: 2501,
    mean: expect.closeTo(mean, 10),
    sd: expect.closeTo(sd, 10),
  });
  expect(rows.at(-1)).toMatchObject({ condition: "noise=low", seed: 2 ** 32 - 1, episode: 0 });
  const lines = readFileSync(join(out, "episodes.csv"), "utf8").trimEnd().split("\n");
  expect([lines.length, lines[0], lines.at(-1)]).toEqual([
    5003,
    Object.keys(rows[0]).join(),
    Object.values(rows.at(-1)).join(),
  ]);
});

describe("nothing is lost", () => {
  let uninterrupted = null;
  async function expectToCarryOn(out) {
    uninterrupted ??= resultsIn(await bundleOf({ seeds: "0..59999", policy: "random" }));
    const { resumed_episodes } = cliJson(...LONG, "--out", out);
    expect(resultsIn(out)).toEqual(uninterrupted);
    return resumed_episodes;
  }

  test.each([
    ["SIGINT", [130, null]],
    ["SIGKILL", [null, "SIGKILL"]],
  ])("after %s", async (signal, ending) => {
    const out = scratch();
    const child = startNode(MAIN, ...LONG, "--out", out);
    await vi.waitUntil(() => partsIn(out) >= 2, { timeout: 30_000, interval: 5 });
    child.kill(signal);
    expect(await once(child, "exit")).toEqual(ending);
    expect(cli("verify", out).stderr).toMatch(/unfinished/);
    expect(await expectToCarryOn(out)).toBeGreaterThan(0);
  });

  // A limit on file size cuts a write short just as a full disk does.
  test("after a write is cut short", async () => {
    const out = scratch();
    const { status, stderr } = spawnSync(
      "bash",
      ["-c", `trap '' XFSZ; ulimit -f 58; exec "$@"`, "-", process.execPath, MAIN, ...LONG, "--out", out],
      { encoding: "utf8" },
    );
    expect([status, stderr]).toEqual([2, expect.stringMatching(/^salticid: could not write .*part-.*\n$/)]);
    expect(Object.keys(contentsOf(out))).toEqual([".salticid-journal", "plan.json"]);
    await expectToCarryOn(out);
  });

  test("a damaged part is played again, and a finished bundle is left alone", async () => {
    const out = await bundleOf(SMALL);
    const whole = contentsOf(out);
    expect((await sweep(SMALL, { out })).resumed_episodes).toBe(5002);
    expect(contentsOf(out)).toEqual(whole);
    writeFileSync(join(out, FIRST_PART), "PAR1");
    expect((await sweep(SMALL, { out })).resumed_episodes).toBeLessThan(5002);
    expect(contentsOf(out)[FIRST_PART]).toBe(whole[FIRST_PART]);
  });

  test("another plan's folder, and anyone else's, are refused untouched", async () => {
    const [out, foreign] = [await bundleOf(SMALL), scratch()];
    fileWith("thesis.tex", "", foreign);
    const before = [contentsOf(out), contentsOf(foreign)];
    await expect(sweep({ ...SMALL, food_count: 3 }, { out })).rejects.toThrow(
      /different plan: conditions.0.world.food_count is 4 there and 3 here/,
    );
    await expect(sweep(SMALL, { out, shard: "1/2" })).rejects.toThrow(/holds the whole sweep/);
    await expect(sweep(SMALL, { out: foreign })).rejects.toThrow(/holds other files, such as thesis.tex/);
    expect([contentsOf(out), contentsOf(foreign)]).toEqual(before);
  });

  test("a folder that another process is writing is refused untouched", async () => {
    const out = scratch();
    const child = startNode(MAIN, ...LONG, "--out", out);
    await vi.waitUntil(() => partsIn(out) >= 1, { timeout: 30_000, interval: 5 });
    child.kill("SIGSTOP");
    await vi.waitUntil(() => execSync(`ps -o stat= -p ${child.pid}`).includes("T"));
    const before = contentsOf(out);
    expect(cli(...LONG, "--out", out)).toMatchObject({
      status: 2,
      stderr: expect.stringContaining(`being written by process ${child.pid}`),
    });
    expect(contentsOf(out)).toEqual(before);
  });
});

describe("shards", () => {
  const shardsOf = (plan, count) =>
    Promise.all(Array.from({ length: count }, (_, index) => bundleOf(plan, { shard: `${index + 1}/${count}` })));

  test.each([SMALL, { seeds: 7, episodes: 10 }, { seeds: "0..4", episodes: 3 }])(
    "merge into the files of one run (%#)",
    async (plan) => {
      const out = scratch();
      expect(cliJson("merge", ...(await shardsOf(plan, 3)).reverse(), "--out", out).digest).toBe(
        (await sweep(plan)).digest,
      );
      expect(resultsIn(out)).toEqual(resultsIn(await bundleOf(plan)));
      expect((await verify(out)).ok).toBe(true);
    },
  );

  test("with a gap, an overlap or another plan are refused before anything is written", async () => {
    const out = join(scratch(), "merged");
    const [first, second, third] = await shardsOf({ seeds: "0..29" }, 3);
    const [half] = await shardsOf({ seeds: "0..29" }, 2);
    const [, stranger] = await shardsOf({ seeds: "0..29", policy: "stay" }, 3);
    await expect(merge([first, third], { out })).rejects.toThrow(
      "no shard holds seed 10 to seed 19; shard 2/3 is missing",
    );
    await expect(merge([first, second], { out })).rejects.toThrow("shard 3/3 is missing");
    await expect(merge([half, second, third], { out })).rejects.toThrow("overlap: both hold seed 10 to seed 14");
    await expect(merge([first, stranger, third], { out })).rejects.toThrow("different plan");
    expect(existsSync(out)).toBe(false);
  });
});

describe("verify", () => {
  test("names the file of any changed byte", async () => {
    const out = await bundleOf(SMALL, { csv: true });
    expect(await verify(out, { sample: "all" })).toMatchObject({ ok: true, files: 6, rerun_episodes: 5002 });
    for (const name of Object.keys(contentsOf(out))) {
      const bytes = readFileSync(join(out, name));
      for (const share of [0, 0.01, 0.3, 0.6, 0.97, 1]) {
        const at = Math.floor(share * (bytes.length - 1));
        writeFileSync(join(out, name), bytes.with(at, bytes[at] ^ 1));
        expect((await verify(out)).problems).toEqual([expect.stringContaining(name)]);
      }
      writeFileSync(join(out, name), bytes);
    }
    cpSync(join(out, FIRST_PART), join(out, "episodes/copy.parquet"));
    rmSync(join(out, "summary.json"));
    expect(cli("verify", out)).toMatchObject({
      status: 2,
      stderr: expect.stringMatching(/summary.json is missing\n.*copy.parquet is not in the manifest/),
    });
  });

  async function forge(name, rewrite) {
    const out = await bundleOf({ seeds: "0..99" });
    const { manifest, spec } = await Bundle.open(out);
    const forged = await rewrite(readFileSync(join(out, name)), spec.plan);
    writeFileSync(join(out, name), forged);
    writeFileSync(
      join(out, "manifest.json"),
      encodeManifest({ ...manifest, files: { ...manifest.files, [name]: recordOf(forged) } }),
    );
    return (await verify(out)).problems;
  }

  test("catches a forged row whose hashes were all put right", async () => {
    const problems = await forge(FIRST_PART, async (bytes, plan) => {
      const rows = await decodeParquet(bytes, 100, plan);
      rows.meals[42] = 99;
      return encodeParquet(rows, plan);
    });
    expect(problems).toEqual([
      expect.stringMatching(/does not replay: seed 42, episode 0 under forager has meals 99 there/),
    ]);
  });

  test("catches a forged summary", async () => {
    const problems = await forge("summary.json", (bytes) =>
      bytes.toString().replace('"mean_return": ', '"mean_return": 1'),
    );
    expect(problems).toEqual([
      expect.stringMatching(/summary.json does not follow from the rows: conditions.0.mean_return/),
    ]);
  });
});

describe("the report", () => {
  test("has its plots, and commands that replay the true best, median and worst episodes", async () => {
    const out = await bundleOf({ seeds: "0..300", grid: { noise: ["none", "low"], policy: ["forager", "stay"] } });
    const page = readFileSync(await report(out), "utf8");
    expect(page.match(/<svg/g)).toHaveLength(5);
    expect(page).not.toMatch(/<script|<link|src=|NaN|undefined/);
    const returns = (await rowsIn(out))
      .filter(({ condition }) => condition === "noise=none, policy=forager")
      .map((row) => row.return)
      .sort((a, b) => a - b);
    const commands = [...page.matchAll(/<code>salticid (replay .*?)<\/code>/g)].map(([, command]) =>
      command.replaceAll("&#39;", "'"),
    );
    const replayed = commands
      .slice(0, 3)
      .map((command) => JSON.parse(execSync(`node ${MAIN} ${command} --json`)).return);
    expect(replayed).toEqual([returns[300], returns[150], returns[0]]);
    expect((await verify(out)).ok).toBe(true);
  });

  test("keeps names as text, and overwrites only a report", async () => {
    const name = "=<img src=x onerror=alert(1)>'$(id)";
    const out = await bundleOf(
      { title: "</title><b>", seeds: "0..9", conditions: { plain: {}, [name]: { noise: "low" } } },
      { csv: true },
    );
    const page = readFileSync(await report(out), "utf8");
    expect(page.replace(/="[^"]*"/g, "")).not.toMatch(/<img|<b>/);
    expect(readFileSync(join(out, "episodes.csv"), "utf8")).toContain(`\n'${name},`);
    await report(out);
    await expect(report(out, { out: join(out, "plan.json") })).rejects.toThrow(/is not a report/);
  });
});

test("a bundle of format 1 verifies, replays and is drawn", async () => {
  const sample = "test/samples/bundle-v1";
  expect(await verify(sample, { sample: "all" })).toMatchObject({ ok: true, rerun_episodes: 40 });
  const { name, best } = summaryIn(sample).conditions[1];
  expect(
    cliJson("replay", sample, "--seed", `${best.seed}`, "--episode", `${best.episode}`, "--condition", name).return,
  ).toBe(best.return);
  expect(readFileSync(await report(sample, { out: join(scratch(), "page.html") }), "utf8")).toContain("<svg");
});
