import { registry } from "salticid";
import { expect, test } from "vitest";
import { SENSES } from "../dist/config/lesions.js";
import { loadPlan } from "../dist/sweep/plan/load.js";
import { open } from "./support";

const lesionOf = async (plan) => (await loadPlan(plan)).plan.conditions[0].lesion;

test("a sense takes only signals of its own source", () => {
  const sources = (sense) =>
    [...new Set(registry.audit.filter(({ name }) => SENSES[sense].includes(name)).map(({ source }) => source))].sort();
  expect(sources("vision")).not.toContain("body");
  expect(["pain", "interoception"].map(sources)).toEqual([["body"], ["body"]]);
  expect(registry.audit.filter(({ senses }) => senses.length === 0).map(({ name }) => name)).toEqual([
    "on_food",
    "on_shelter",
    "shelter_role_level",
    "terrain_difficulty",
  ]);
});

test.each([
  ["vision", { vision_range: 0, perception: { night_vision_min_range: 0 } }],
  ["smell", { food_smell_range: 0, predator_smell_range: 0 }],
])("%s covers every signal that changes when the world takes that sense away", async (sense, deprived) => {
  const envs = await Promise.all([{}, deprived].map((world) => open({ envs: 64, world })));
  const changed = new Set();
  for (const env of envs) env.reset({ seed: 0 });
  for (let step = 0; step < 30; step++) {
    const actions = Uint8Array.from({ length: 64 }, (_, slot) => (slot + (step >> 2)) % 4);
    for (const env of envs) env.step(actions);
    for (const [at, value] of envs[0].observations.entries())
      if (value !== envs[1].observations[at]) changed.add(registry.signals[at % 75]);
  }
  // An escape is the spider's own act, though it may flee from what it saw.
  const missed = [...changed].filter((name) => !SENSES[sense].includes(name) && !name.startsWith("escape_"));
  expect(changed.size).toBeGreaterThan(3);
  expect(missed).toEqual([]);
});

test("a sense reaches the inner signals only of a policy that reads them", async () => {
  expect(await lesionOf({ policy: "wary_forager", lesion: "vision" })).toContain("predator_salience");
  expect(await lesionOf({ policy: "forager", lesion: "vision" })).toEqual(SENSES.vision);
});
