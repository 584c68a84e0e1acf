import { cpSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { ablate, replay, report, sweep, train, verify } from "salticid";
import { expect, test } from "vitest";
import { seal, unseal } from "../dist/store/container.js";
import { contentsOf, fileWith, scratch } from "./support";

function copyOf(sample) {
  const out = scratch();
  cpSync(`test/samples/${sample}`, out, { recursive: true });
  return out;
}

const unfinish = (out) => {
  for (const name of ["manifest.json", "summary.json", "episodes.csv"]) rmSync(join(out, name), { force: true });
  return out;
};
const resultsIn = (folder) => ({ ...contentsOf(folder), "manifest.json": "differs by the time" });
const pageOf = async (folder) => readFileSync(await report(folder, { out: join(scratch(), "page.html") }), "utf8");

const OUTDATED = {
  seeds: "0..19",
  max_ticks: 40,
  map: { pool: "0..3" },
  conditions: { intact: {}, late: { motor_delay: 1 }, blind: { lesion: "vision" } },
};

test.each([
  "bundle-v1",
  "bundle-v2",
  "spaced-csv-v2",
  "spiking-bundle-v2",
  "attribution-v2",
  "design-v2",
  "dataset-v1",
  "outdated-bundle-v1",
  "study-v1",
  "study-v2",
  "study-v2/runs/tiny/0",
])("%s verifies, and is drawn", async (sample) => {
  const folder = `test/samples/${sample}`;
  expect(await verify(folder, { sample: "all" })).toMatchObject({ ok: true, problems: [] });
  expect(await pageOf(folder)).toContain("<svg");
});

test("an old bundle says what a mend has overtaken, and its report has the right unit", async () => {
  const folder = "test/samples/outdated-bundle-v1";
  expect(await verify(folder, { sample: "all" })).toMatchObject({
    rerun_episodes: 40,
    notes: [
      expect.stringMatching(/^"late" cannot be played again.*motor delay/),
      expect.stringMatching(/^"blind" should be swept again.*shelter_role_level/),
      expect.stringMatching(/intervals .* are of format 1/),
    ],
  });
  expect(await pageOf(folder)).toMatch(/Outdated.*over 4 maps/s);
  await expect(replay(folder, { seed: 0, condition: "late" }).next()).rejects.toThrow(/cannot be played again/);
  expect((await replay(folder, { seed: 0, condition: "blind" }).next()).value.tick).toBe(0);
});

test("such a bundle is never overwritten, and an unfinished one never mixes old episodes with new", async () => {
  const [out, fresh] = [copyOf("outdated-bundle-v1"), scratch()];
  const before = contentsOf(out);
  await expect(sweep(OUTDATED, { out })).rejects.toThrow(/holds results to keep apart/);
  expect(contentsOf(out)).toEqual(before);
  const notices = [];
  expect(await sweep(OUTDATED, { out: unfinish(out), onNotice: (notice) => notices.push(notice) })).toMatchObject({
    resumed_episodes: 0,
  });
  await sweep(OUTDATED, { out: fresh });
  expect([resultsIn(out), notices.length]).toEqual([resultsIn(fresh), 2]);
});

test("an old data set is left as it is if finished, and otherwise carries on", async () => {
  const [plan, out, fresh] = [{ seeds: "0..1", max_ticks: 3 }, copyOf("dataset-v1"), scratch()];
  const before = contentsOf(out);
  const { conditions } = await sweep(plan, { out, transitions: true });
  expect([contentsOf(out), conditions[0].metrics.return.unit]).toEqual([before, "episode"]);
  // What the first release left when it was killed in the middle of a write.
  const [part] = readdirSync(join(out, "transitions"));
  rmSync(join(unfinish(out), "transitions", part));
  fileWith(`transitions/${part}.4242`, "PAR1", out);
  expect(await sweep(plan, { out, transitions: true })).toMatchObject({ resumed_episodes: 2 });
  await sweep(plan, { out: fresh, transitions: true });
  expect(resultsIn(out)).toEqual(resultsIn(fresh));
});

test("work that was stored before a key existed carries on, as if it had the default", async () => {
  const format = { kind: "training checkpoint", version: 1 };
  const run = copyOf("training-v1");
  const checkpoint = unseal(format, readFileSync(join(run, "checkpoint.bin")));
  delete checkpoint.recipe.ppo.pass_reward;
  delete checkpoint.recipe.brain.credit;
  delete checkpoint.recipe.worlds[0].gust_period;
  writeFileSync(join(run, "checkpoint.bin"), seal(format, checkpoint));
  const recipe = JSON.parse(readFileSync("test/samples/training-v1.json", "utf8"));
  expect(await train(recipe, { out: run })).toMatchObject({ resumed_steps: 768, steps: 1536 });
  expect(await verify(run)).toMatchObject({ ok: true });

  const bundle = unfinish(copyOf("dataset-v1"));
  writeFileSync(
    join(bundle, "plan.json"),
    readFileSync(join(bundle, "plan.json"), "utf8").replace('"gust_period": 8,', ""),
  );
  expect(await sweep({ seeds: "0..1", max_ticks: 3 }, { out: bundle, transitions: true })).toMatchObject({
    resumed_episodes: 2,
  });
});

test("an old study carries on with the runs that it began with", async () => {
  const out = copyOf("study-v1");
  const path = join(out, "study.json");
  const { study } = JSON.parse(readFileSync(path, "utf8"));
  const [{ recipe }] = study.variants;
  writeFileSync(path, readFileSync(path, "utf8").replace('"gust_period":8,', ""));
  const { brain, ppo, steps, validation_episodes, worlds } = recipe;
  const config = { brain: { capacity: brain.capacity }, ppo, steps, validation_episodes, world: worlds[0] };
  const result = await ablate(
    { ...config, seeds: study.seeds[0].join(".."), scenario_episodes: study.scenario_episodes },
    { out },
  );
  expect(result).toMatchObject({ runs: 1, version: 2, digest: "d4e958a42668a36de622a8adee7c3d4f" });
  expect(await verify(out)).toMatchObject({ ok: true });
});

test("an edit to an old study's results is caught, and never reaches its report", async () => {
  const out = copyOf("study-v1");
  const path = join(out, "results.json");
  writeFileSync(path, readFileSync(path, "utf8").replaceAll("-17.92", "71.92"));
  expect((await verify(out)).problems).toEqual([expect.stringMatching(/results.json does not follow/)]);
  expect(await pageOf(out)).not.toContain("71.92");
});
