import { cpSync, mkdirSync } from "node:fs";
import { dirname, join, relative, resolve } from "node:path";
import * as fc from "fast-check";
import { scenarios, sweep } from "salticid";
import { describe, expect, test } from "vitest";
import { resolveStudy } from "../dist/ablate/study.js";
import { changesOf } from "../dist/cli/flags.js";
import { SENSES } from "../dist/config/lesions.js";
import { readConfigFile } from "../dist/config/node/config-file.js";
import { parse } from "../dist/config/parsing.js";
import { lookupsIn } from "../dist/policies/node/loader.js";
import { changeWorlds, findScenarios } from "../dist/scenario/library.js";
import { selectorSchema } from "../dist/spiking/selector.js";
import { loadPlan } from "../dist/sweep/plan/load.js";
import { resolveRecipe } from "../dist/train/recipe.js";
import { check, fileWith, scratch } from "./support";

const planOf = async (source, flags = {}) => (await loadPlan(source, await changesOf(flags))).plan;
const planIn = (text, flags = {}) => planOf(fileWith("plan.yaml", text), flags);
const worldsOf = ({ conditions }) => conditions.map(({ world }) => world);
const sightOf = ({ predators }) => predators.map(({ name, vision_range }) => `${name} ${vision_range}`).join();
const studyIn = async (text, flags = {}) =>
  resolveStudy(readConfigFile(fileWith("study.yaml", text)).value, lookupsIn(), await changesOf(flags));

describe("a specific key goes on top of a broad one", () => {
  test("in a grid crossed with a condition", async () => {
    const plan = await planIn(
      "grid: {predators.0.vision_range: [1, 9]}\nconditions: {a: {predators: [visual_hunter]}}",
    );
    expect(worldsOf(plan).map(sightOf)).toEqual(["visual_hunter 1", "visual_hunter 9"]);
  });

  test("from a flag, in every condition", async () => {
    const plan = await planOf("examples/studies/hunters-by-map.yaml", { set: ["predators.0.vision_range=0"] });
    expect(new Set(worldsOf(plan).map(({ predators }) => predators[0].vision_range))).toEqual(new Set([0]));
  });

  test("in whatever order and layer they are given", () => {
    const settings = Object.entries({
      predators: ["visual_hunter", "lizard"],
      "predators.1.vision_range": 9,
      "noise.preset": "low",
      "noise.visual.dropout_prob": 0.5,
      "extensions.aversion": true,
      "extensions.aversion.tau": 7,
    });
    const layers = fc.array(fc.nat(2), { minLength: 6, maxLength: 6 });
    return check(
      fc.property(fc.shuffledSubarray(settings, { minLength: 6 }), layers, async (shuffled, layerOf) => {
        const [flags, grid, own] = [0, 1, 2].map((layer) => shuffled.filter((_, at) => layerOf[at] === layer));
        const plan = {
          grid: Object.fromEntries(grid.map(([key, value]) => [key, [value]])),
          conditions: { a: Object.fromEntries(own) },
        };
        const set = flags.map(([key, value]) => `${key}=${JSON.stringify(value)}`);
        const [world] = worldsOf(await planOf(plan, { set }));
        expect([sightOf(world), world.noise.visual, world.extensions.aversion.tau]).toEqual([
          "visual_hunter 6,lizard 9",
          { certainty_jitter: 0.04, direction_jitter: 0.03, dropout_prob: 0.5 },
          7,
        ]);
      }),
      30,
    );
  });

  test("in a study's variants, and each of its worlds", async () => {
    const text = "world: [{}, {map: side_burrow}]\nvariants: {hunted: {predators: [visual_hunter]}}";
    const { variants, runs } = await studyIn(text, { set: ["predators.0.vision_range=1"] });
    expect(variants.map(({ recipe }) => recipe.worlds.map(sightOf))).toEqual([
      ["lizard 1", "lizard 1"],
      ["visual_hunter 1", "visual_hunter 1"],
    ]);
    expect(runs).toBe(5);
  });

  test("in a scenario, which keeps its own predators", async () => {
    const changes = await changesOf({ set: ["predators.0.vision_range=1"] });
    const [{ world }] = changeWorlds(findScenarios(["olfactory_ambush"]), changes);
    expect(sightOf(world)).toBe("olfactory_hunter 1");
    const { scenarios: pair } = await scenarios({ scenarios: ["visual_olfactory_pincer"], episodes: 1 }, changes);
    expect(pair).toHaveLength(1);
  });

  test("switching an extension on keeps its values", async () => {
    const plan = await planIn("extensions: {aversion: {tau: 7}}\ngrid: {extensions.aversion: [false, true]}");
    expect(worldsOf(plan).map(({ extensions }) => extensions.aversion?.tau)).toEqual([undefined, 7]);
  });
});

describe("labels stay true", () => {
  test("a flag's lesion adds to each condition's own", async () => {
    const { conditions } = await planOf("examples/studies/which-sense.yaml", { lesion: ["smell"] });
    expect(new Set(conditions[1].lesion)).toEqual(new Set([...SENSES.vision, ...SENSES.smell]));
    expect(conditions[0].lesion).toEqual(SENSES.smell);
  });

  test("a condition keeps the policy that it names", async () => {
    const { conditions } = await planIn("conditions: {a: , still: {policy: stay}}", { policy: "random" });
    expect(conditions.map(({ policy }) => policy)).toEqual(["random", "stay"]);
  });

  test.each([
    ["grid:\n  noise: [low]\n  noise.preset: [high]", [], /:3: grid.noise.preset\[0\]: would undo grid.noise/],
    ["grid: {noise.preset: [low]}\nconditions:\n  a: {noise: high}", [], /:3: .*would undo/],
    ["grid: {noise: [{visual: {dropout_prob: 0.1}}], noise.visual.dropout_prob: [0.2]}", [], /would undo/],
    ["grid: {predators: [[lizard]]}", ["predators.0=visual_hunter"], /--set predators.0: would undo/],
    ["grid: {extensions.aversion: [false]}", ["extensions.aversion.tau=9"], /would undo/],
    ["grid: {map: [side_burrow], map.pool: [3]}", [], /would undo/],
    ["grid: {lesion: [none, smell]}", ["lesion=vision"], /also a key of the grid/],
    ["conditions: {a: {noise: low}, b: {noise: high}}", ["noise.preset=medium"], /would change nothing/],
    ["title: x", ["food_count=2", "Food-Count=3"], /would undo/],
  ])("%j with %j is refused", (text, set, message) => expect(planIn(text, { set })).rejects.toThrow(message));

  test("a preset is refused where every value of it is given", async () => {
    const [world] = worldsOf(await planOf({}));
    await expect(planOf({ world, grid: { noise: ["high"] } })).rejects.toThrow(/would change nothing/);
  });

  test("a built-in variant keeps what it is named for", async () => {
    const text = "brain: {dropout: 0.2, lesion: [smell]}\nvariants: [no_module_dropout, no_privileged_inputs]";
    const brains = (await studyIn(text)).variants.map(({ recipe }) => recipe.brain);
    expect(brains.map(({ dropout }) => dropout)).toEqual([0.2, 0, 0.2]);
    expect(brains[2].lesion).toEqual(expect.arrayContaining(["smell", "escape_memory_dx"]));
    const recipe = { variant: "no_module_dropout", brain: { dropout: 0.2 } };
    expect(() => resolveRecipe(recipe, lookupsIn())).toThrow("brain.dropout: would undo the variant no_module_dropout");
  });

  test("a noise matrix refuses a study that is noisy throughout", () =>
    expect(studyIn("analyses: [noise_matrix]", { set: ["noise=high"] })).rejects.toThrow(/sets each level/));
});

describe("names keep their order and spelling", () => {
  const CONDITIONS = "conditions:\n  baseline:\n  8: {food_count: 8}\n  2: {food_count: 2}\n  0.10:\n";

  test.each([
    ["", [null, 0, 0, 0]],
    ["control: 2", [2, 2, null, 2]],
    ["control: 0.10", [3, 3, 3, null]],
  ])("of conditions, with %j", async (control, controls) => {
    const { conditions } = await planIn(CONDITIONS + control, { seeds: "0..9" });
    expect(conditions.map(({ name }) => name)).toEqual(["baseline", "8", "2", "0.10"]);
    expect(conditions.map(({ control }) => control)).toEqual(controls);
  });

  test("from a program, in a Map", async () => {
    const conditions = new Map(["baseline", 8, 2].map((name) => [name, null]));
    expect((await planOf({ conditions })).axes[0].labels).toEqual(["baseline", "8", "2"]);
    await expect(planOf({ conditions: Object.fromEntries(conditions) })).rejects.toThrow(/control: .*Map/);
  });

  test("of variants and scenarios", async () => {
    const study = await studyIn("variants: {wide: {steps: 1}, 8: {steps: 8}, 2: {steps: 2}}\ncontrol: 8", {
      set: ["variants.2.steps=3"],
    });
    expect(study.variants.map(({ name, recipe }) => `${name} ${recipe.steps}`)).toEqual(["8 8", "wide 1", "2 3"]);
    const file = fileWith("own.yaml", "scenarios: {8: {based_on: night_rest}, 2: {based_on: 8}}");
    expect(findScenarios([file]).map(({ name }) => name)).toEqual(["8", "2"]);
  });
});

describe("text means what it says", () => {
  test.each([
    ["noise: low\n---\nnoise: high", /:2: .*expected one document/],
    ['conditions:\n  2:\n  "2":', /:3: .*unique/],
    ["a: &a [*a]", /alias/],
    ["title: x\nseeds: 1e6", /:2: seeds: .*0\.\.999999 for that many, or 1000000\.\.1000000/],
  ])("%j is refused", (text, message) => expect(planIn(text)).rejects.toThrow(message));

  test("document markers and merge keys are read", async () => {
    const plan = await planIn("---\nconditions:\n  a: &a {food_count: 2}\n  b: {<<: *a, max_ticks: 9}\n...\n");
    expect(worldsOf(plan)[1]).toMatchObject({ food_count: 2, max_ticks: 9 });
  });

  test("a count does not pass for a seed", async () => {
    await expect(planOf({}, { seeds: "1000" })).rejects.toThrow(/^--seeds: .*0\.\.999 .*1000\.\.1000/);
    const plans = [planOf({}, { seeds: "1000..1000" }), planIn("seeds: [1000]"), planOf({ seeds: 1000 })];
    for (const plan of plans) expect((await plan).seeds).toEqual([[1000, 1000]]);
    expect((await planIn("seeds: 7")).seeds).toEqual([[7, 7]]);
  });

  test("numbers are the same in a file, after --set and from a program", async () => {
    const plans = [planIn("max_ticks: 1_000"), planOf({}, { set: ["max_ticks=1_000"] }), planOf({ max_ticks: 1000n })];
    for (const plan of plans) expect(worldsOf(await plan)[0].max_ticks).toBe(1000);
    const id = "720575940624963786";
    const [{ value }] = await changesOf({ set: [`readout=[${id}]`] });
    const inFile = readConfigFile(fileWith("id.yaml", `[${id}]`)).value;
    expect([value, inFile, parse(selectorSchema, { id: [BigInt(id)] }).id]).toEqual([[id], [id], [id]]);
  });
});

describe("a policy's file has one name", () => {
  const FILE = "data/trained.safetensors";

  test("however its path is typed", async () => {
    const plan = fileWith("plan.yaml", "seeds: 0..3");
    const results = [];
    for (const policy of [FILE, "data/./trained.safetensors", resolve(FILE)])
      results.push(await sweep({ policy, seeds: "0..3" }, { threads: 1 }));
    expect(new Set(results.map(({ digest }) => digest)).size).toBe(1);
    expect((await planOf(plan, { policy: FILE })).conditions[0].name).toBe("trained.safetensors");
  });

  test("in a grid, where namesakes are told apart by their folders", async () => {
    const root = scratch();
    const paths = ["a/run/best.safetensors", "b/run/best.safetensors", "c/best.safetensors"].map((path) =>
      join(root, path),
    );
    for (const path of paths) {
      mkdirSync(dirname(path), { recursive: true });
      cpSync(FILE, path);
    }
    const policy = [paths[0], relative(".", paths[1]), `${root}/c/`, "stay"];
    const { axes, conditions } = await planOf({ grid: { policy }, control: { policy: paths[2] } });
    expect(axes[0].labels).toEqual(["a/run/best.safetensors", "b/run/best.safetensors", "c/best.safetensors", "stay"]);
    expect(conditions[0].control).toBe(2);
  });
});
