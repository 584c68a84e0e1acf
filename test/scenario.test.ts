import { cpSync, readFileSync } from "node:fs";
import { ablate, report, scenarios, verify } from "salticid";
import { describe, expect, test } from "vitest";
import { cli, contentsOf, fileWith, scratch } from "./support";

const passedBy = ({ scenarios: scores }) => scores.filter(({ success }) => success === 1).map(({ name }) => name);

describe("scenarios", () => {
  test("all 23 run, with stay and random beside the score", async () => {
    const result = await scenarios({ policy: "trained", episodes: 12 });
    expect(result.suites.map(({ suite, scenarios: count }) => [suite, count])).toEqual([
      ["core", 15],
      ["long_run", 8],
    ]);
    expect(passedBy(result.baselines.stay)).toContain("night_rest");
    expect(passedBy(result.baselines.stay)).not.toContain("open_field_foraging");
    expect(passedBy(result.baselines.random)).not.toContain("night_rest");
    const checksOf = (card) => card.scenarios.find(({ name }) => name === "food_deprivation").checks;
    expect([checksOf(result.baselines.stay).commits, typeof checksOf(result).commits]).toEqual([null, "number"]);
  });

  test("a repaired one can be won where the original cannot", async () => {
    const result = await scenarios({ scenarios: ["corridor_gauntlet", "corridor_gauntlet_near_food"] });
    const [original, repaired] = result.scenarios.map(({ checks }) => checks.alive);
    expect(repaired).toBeGreaterThan(original);
  });

  const own = (check) => `scenarios:
  snack:
    world: { max_ticks: 6, start: { cell: [1, 1], heading: [1, 0], hunger: 0.7, food: [[3, 1]], predators: [{ cell: [11, 11] }] } }
    measures: { first_meal: { first: steps, among: meals > 0 } }
    checks: { eats: ${check} }
`;

  test("a user's own file is played and measured", async () => {
    const result = await scenarios({ scenarios: [fileWith("own.yaml", own("first_meal <= 5"))], episodes: 5 });
    expect(result.scenarios[0]).toMatchObject({ success: 1, measures: { first_meal: 4 } });
    expect(result.baselines.stay.scenarios[0]).toMatchObject({ success: 0, measures: { first_meal: null } });
  });

  test.each([
    ["meels > 0", /own.yaml:5.*did you mean "meals"/],
    ["meals + 1", /own.yaml:5.*true or false/],
    ["meals >", /own.yaml:5.*makes no sense/],
  ])("the check %s is refused with its line", (check, message) => {
    const { status, stderr } = cli("scenarios", fileWith("own.yaml", own(check)));
    expect([status, stderr]).toEqual([2, expect.stringMatching(message)]);
  });
});

describe("studies", () => {
  const TINY = {
    ppo: { envs: 48, horizon: 16, minibatch: 768 },
    steps: 1,
    validation_episodes: 4,
    seeds: "0..19",
    scenario_episodes: 2,
  };

  test("variants are compared over runs, in a bundle that verifies and is drawn", async () => {
    const out = scratch();
    const study = { ...TINY, runs: 2, variants: { monolithic_policy: null, narrow: { brain: { capacity: 0.9 } } } };
    const result = await ablate(study, { out });
    expect(result.variants.map(({ name, survival }) => [name, survival.values.length])).toEqual([
      ["modular_full", 2],
      ["monolithic_policy", 2],
      ["narrow", 2],
      ["stay", 1],
      ["random", 1],
      ["forager", 1],
    ]);
    expect([result.underpowered, result.variants[1].confounds.includes("size")]).toEqual([true, true]);
    const before = contentsOf(out);
    expect(await ablate(study, { out })).toEqual(result);
    await expect(ablate({ ...study, runs: 3 }, { out })).rejects.toThrow(/holds a different study/);
    expect(contentsOf(out)).toEqual(before);
    expect(await verify(out)).toMatchObject({ ok: true });
    expect(readFileSync(await report(out), "utf8")).toContain("narrow");
  });

  test("brains that have learned nothing earn no claim, and each verdict says what failed", async () => {
    const { claims, noise_matrix, probes } = await ablate(
      { ...TINY, runs: 1, analyses: ["claims", "noise_matrix", "admission"] },
      { out: scratch() },
    );
    expect(claims).toHaveLength(6);
    for (const { status, requirements } of claims)
      expect([status, requirements.some(({ holds }) => !holds)]).toEqual(["not allowed", true]);
    expect(noise_matrix.return).toBeTruthy();
    const outcomesAt = (wanted) =>
      new Set(probes.filter(({ level }) => level === wanted).map(({ outcome }) => outcome));
    expect(outcomesAt(4)).toEqual(new Set(["passed"]));
    expect(outcomesAt(1)).toContain("interface_insufficient");
  });

  test("a study of format 1 opens", async () => {
    const out = scratch();
    cpSync("test/samples/study-v1", out, { recursive: true });
    expect(await verify(out, { sample: "all" })).toMatchObject({ ok: true });
    expect(readFileSync(await report(out), "utf8")).toContain("modular_full");
  });
});
