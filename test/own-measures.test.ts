import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { asyncBufferFromFile, parquetReadObjects } from "hyparquet";
import { findEpisodes, replay, report, sweep, verify } from "salticid";
import { expect, test } from "vitest";
import { cli, cliJson, fileWith, scratch } from "./support";

const PLAN = {
  seeds: "0..24",
  conditions: { forager: {}, random: { policy: "random" }, brain: { policy: "trained" } },
  measures: {
    first_meal: { first: "steps", among: "meals > 0" },
    after: { mean: "hunger", among: "steps > first_meal" },
    well_fed: "meals >= 3",
    sleepy: { mean: 'brain.valence == "sleep"' },
  },
  occupancy: true,
};

async function bundle() {
  const out = scratch();
  const summary = await sweep(PLAN, { out, csv: true });
  const rows = await parquetReadObjects({
    file: await asyncBufferFromFile(join(out, "episodes/part-00000000000.parquet")),
  });
  return { out, summary, rows };
}

test("measures and occupancy are what the episodes' frames show, in columns, the summary and the report", async () => {
  const { out, summary, rows } = await bundle();
  for (const { name, occupancy, metrics } of summary.conditions) {
    const own = rows.filter(({ condition }) => condition === name);
    for (const row of own) {
      const states = [];
      for await (const { state } of replay(out, { seed: row.seed, condition: name })) states.push(state);
      const first = states.findIndex(({ meals }) => meals > 0);
      const later = first < 0 ? [] : states.slice(first + 1);
      expect(row).toMatchObject({
        first_meal: first < 0 ? null : first,
        after:
          later.length > 0
            ? expect.closeTo(later.reduce((sum, { hunger }) => sum + hunger, 0) / later.length, 12)
            : null,
        well_fed: Number(row.meals >= 3),
      });
      for (const {
        cell: [x, y],
        night,
      } of states.slice(1))
        occupancy[night ? "night" : "day"][y][x]--;
    }
    expect(new Set(Object.values(occupancy).flat(2))).toEqual(new Set([0]));
    expect(metrics.first_meal.n).toBe(own.filter((row) => row.first_meal !== null).length);
  }
  const [forager, random, brain] = summary.conditions;
  expect([forager.metrics.well_fed.method, random.effects.well_fed.method]).toEqual(["wilson", "bonett_price"]);
  expect([forager.metrics.sleepy.mean, brain.metrics.sleepy.mean > 0]).toEqual([0, true]);
  expect(await verify(out, { sample: "all" })).toMatchObject({ ok: true });
  expect(readFileSync(await report(out), "utf8")).toMatch(/<h2>first_meal<\/h2>.*<h2>Occupancy<\/h2>/s);
});

test("measuring changes no episode, and a signal of an extension turns it on", async () => {
  const [plain] = (await sweep({ seeds: "0..49" })).conditions;
  const [measured] = (await sweep({ seeds: "0..49", measures: { fear: { max: "observed.threat" }, lived: "alive" } }))
    .conditions;
  expect(measured.metrics).toMatchObject({ ...plain.metrics, lived: { mean: plain.survival_rate } });
  expect(measured.metrics.fear.mean).toBeGreaterThan(0);
});

test.each([
  ["meals: { sum: night }", /plan.yaml:3: .*name of another column/],
  ["late meal: steps", /plan.yaml:3: .*letters, digits and _/],
  ["mine: { sum: not shelterd }", /plan.yaml:3: .*did you mean "sheltered"/],
  ["mine: { last: sleep_phase }", /plan.yaml:3: .*it is text/],
  ["mine: { summ: night }", /plan.yaml:3: .*did you mean "sum"/],
])("the measure %s is refused with its line", (measure, message) =>
  expect(sweep(fileWith("plan.yaml", `seeds: 0..9\nmeasures:\n  ${measure}\n`))).rejects.toThrow(message),
);

test("a bundle lists its measures, so one with fewer than are built in today still opens and carries on", async () => {
  const out = scratch();
  const stop = new AbortController();
  await sweep({ seeds: "0..9" }, { out, signal: stop.signal, onProgress: () => stop.abort() }).catch(() => {});
  const path = join(out, "plan.json");
  writeFileSync(path, readFileSync(path, "utf8").replace('   "escapes",\n', ""));
  const [{ metrics }] = (await sweep({ seeds: "0..9" }, { out })).conditions;
  expect(["escapes" in metrics, "bites" in metrics, (await verify(out)).ok]).toEqual([false, true, true]);
  expect(readFileSync(await report(out), "utf8")).not.toContain("Escapes");
});

test("episodes are found by their columns", async () => {
  const { out, rows } = await bundle();
  const where = 'first_meal > 6 and not survived and cause_of_death != "predator"';
  const wanted = rows.filter((row) => row.first_meal > 6 && !row.survived && row.cause_of_death !== "predator");
  expect(wanted.length).toBeGreaterThan(2);
  expect(await findEpisodes(out, { where, limit: 2 })).toEqual({
    matches: wanted.length,
    episodes: wanted.slice(0, 2),
  });
  expect(cliJson("replay", out, "--where", where)).toMatchObject({
    matches: wanted.length,
    seed: wanted[0].seed,
    return: wanted[0].return,
  });
  expect(cli("replay", out, "--where", "ticks > 999").stdout).toBe("No episode matches.\n");
  await expect(findEpisodes(out, { where: "bits > 0" })).rejects.toThrow(/did you mean "bites"/);
  await expect(findEpisodes(out, { where: 'condition == "rnadom"' })).rejects.toThrow(/did you mean "random"/);
});
