// The reference pages and the editors' schema are made from the source. `npm run docs` rewrites them.

import { readFileSync } from "node:fs";
import { limits, registry, tasks } from "salticid";
import { expect, test } from "vitest";
import { DESIGN_KEYS } from "../dist/brain/design.js";
import { AVERSION_KEYS } from "../dist/config/extensions.js";
import { INTERVENTION_KEYS } from "../dist/config/interventions.js";
import { SENSES } from "../dist/config/lesions.js";
import { MAP_POOL_KEYS } from "../dist/config/map-pool.js";
import { MAPS } from "../dist/config/maps.js";
import { GOAL_KEYS, PLUME_KEYS } from "../dist/config/mechanics.js";
import { MEMORY_TTL, NOISE_PRESETS, PERCEPTION, PREDATOR_PRESETS, THRESHOLDS } from "../dist/config/presets.js";
import { REWARD_PRESETS } from "../dist/config/rewards.js";
import { WORLD_KEYS } from "../dist/config/world.js";
import { PARAMETER_KEYS } from "../dist/spiking/parameters.js";
import { SAMPLE_KEYS } from "../dist/sweep/plan/design.js";
import { planJsonSchema } from "../dist/sweep/plan/schema.js";
import { PPO_KEYS, RECIPE_KEYS } from "../dist/train/recipe.js";

const { pool: _, ...POOL_SHAPE } = MAP_POOL_KEYS;
const code = (text) => `\`${text}\``;
const table = (headings, rows) =>
  [headings, headings.map(() => "---"), ...rows].map((row) => `| ${row.join(" | ")} |`).join("\n");

/** Fills each `<!-- name -->` … `<!-- end -->` block of a page. */
function expectBlocks(path, blocks) {
  const page = readFileSync(path, "utf8");
  expect([...page.matchAll(/<!-- (?!end)(\w+) -->/g)].map(([, name]) => name)).toEqual(Object.keys(blocks));
  const filled = page.replace(
    /<!-- (\w+) -->[\s\S]*?<!-- end -->/g,
    (_, name) => `<!-- ${name} -->\n${blocks[name]}\n<!-- end -->`,
  );
  return expect(filled).toMatchFileSnapshot(`../${path}`);
}

const byPreset = (presets) =>
  table(
    ["key", ...Object.keys(presets)],
    Object.keys(Object.values(presets)[0]).map((key) => [
      code(key),
      ...Object.values(presets).map((preset) => preset[key]),
    ]),
  );

test("docs/signals.md", () =>
  expectBlocks("docs/signals.md", {
    actions: registry.actions.map((name, index) => `${index} ${code(name)}`).join(", "),
    signals: table(
      ["column", "signal", "range", "source", "meaning"],
      registry.audit.map(({ name, min, max, source, description }, column) => [
        column,
        code(name),
        `${min} to ${max}`,
        source,
        description,
      ]),
    ),
    privileged: table(
      ["signal", "what it leaks"],
      registry.audit.flatMap(({ name, privileged }) => (privileged ? [[code(name), privileged]] : [])),
    ),
    interfaces: table(
      ["interface", "key", "kind", "version", "columns, in order"],
      registry.interfaces.map(({ name, observation_key, role, version, parent }) => [
        code(name),
        observation_key,
        parent ? "variant" : role,
        version,
        registry.columnsOf([name]).join(" "),
      ]),
    ),
    senses: table(
      ["sense", "columns"],
      Object.entries(SENSES).map(([name, signals]) => [code(name), registry.columnsOf(signals).join(" ")]),
    ),
    fingerprint: `Ours is ${code(registry.fingerprint)}. BIONG's name for the contract is ${code(registry.contract)}.`,
  }));

test("docs/config.md", () =>
  expectBlocks("docs/config.md", {
    keys: keyTable(WORLD_KEYS),
    limits: table(
      ["limit", "at most"],
      Object.entries(limits).map(([name, most]) => [code(name), most.toLocaleString("en-US")]),
    ),
  }));

test("docs/presets.md", () => {
  const flat = (noise) =>
    Object.fromEntries(
      Object.entries(noise).flatMap(([section, values]) =>
        Object.entries(values).map(([key, value]) => [`${section}.${key}`, value]),
      ),
    );
  const terrains = Object.entries(MAPS).map(([name, { terrain, spawn }]) => [
    name,
    ...terrain.map((row, y) => [...row].map((symbol, x) => (spawn[y][x] === "S" ? "S" : symbol)).join("")),
  ]);
  const sideBySide = (maps) =>
    maps[0]
      .map((_, line) =>
        maps
          .map((map) => map[line].padEnd(26))
          .join("")
          .trimEnd(),
      )
      .join("\n");
  return expectBlocks("docs/presets.md", {
    maps: `\`\`\`\n${sideBySide(terrains.slice(0, 3))}\n\n${sideBySide(terrains.slice(3))}\n\`\`\``,
    predators: byPreset(PREDATOR_PRESETS),
    noise: byPreset(Object.fromEntries(Object.entries(NOISE_PRESETS).map(([name, noise]) => [name, flat(noise)]))),
    reward: byPreset(REWARD_PRESETS),
    perception: byPreset({ default: PERCEPTION }),
    thresholds: byPreset({ default: THRESHOLDS }),
    memory_ttl: byPreset({ default: MEMORY_TTL }),
  });
});

const keyTable = (keys) =>
  table(
    ["key", "default", "meaning"],
    Object.entries(keys).map(([key, schema]) => {
      const value = schema.safeParse(undefined).data ?? schema.meta()?.default;
      return [code(key), value === undefined ? "" : code(JSON.stringify(value)), schema.description];
    }),
  );

test("docs/inner-state.md", () =>
  expectBlocks("docs/inner-state.md", {
    aversion: keyTable(AVERSION_KEYS),
    interfaces: table(
      ["interface", "signals"],
      registry.extensions.interfaces
        .filter(({ extension }) => extension === "a5")
        .map(({ name, signals }) => [code(name), signals.join(", ")]),
    ),
    signals: table(
      ["of", "signal", "range", "meaning"],
      registry.extensions.signals.map(({ extension, name, min, max, description }) => [
        extension,
        code(name),
        `${min} to ${max}`,
        description,
      ]),
    ),
  }));

test("docs/brains.md", () => {
  const { ppo: _, ...recipe } = RECIPE_KEYS;
  return expectBlocks("docs/brains.md", {
    design: keyTable(DESIGN_KEYS),
    recipe: keyTable(recipe),
    ppo: keyTable(PPO_KEYS),
  });
});

test("docs/mechanics.md", () =>
  expectBlocks("docs/mechanics.md", {
    goal: keyTable(GOAL_KEYS),
    plume: keyTable(PLUME_KEYS),
    retina: table(
      ["channel", "meaning"],
      registry.retina.map(({ name, description }) => [code(name), description]),
    ),
    pool: keyTable(POOL_SHAPE),
  }));

test("docs/questions.md", () =>
  expectBlocks("docs/questions.md", { interventions: keyTable(INTERVENTION_KEYS), sample: keyTable(SAMPLE_KEYS) }));

test("docs/benchmark.md", async () =>
  expectBlocks("docs/benchmark.md", {
    tasks: table(
      ["task", "situation", "needs", "levels 1, 2 and 3", "also observe", "reward besides the score"],
      (await tasks()).map(({ name, situation, needs, knob, knob_values, reads, shaping }) => [
        code(name),
        situation,
        needs,
        `${code(knob)}: ${knob_values.map((value) => value.length ?? value).join(", ")}`,
        reads.map(code).join(", "),
        Object.entries(shaping)
          .flatMap(([key, value]) => (value > 0 ? `${code(key)} ${value}` : []))
          .join(", "),
      ]),
    ),
  }));

test("docs/connectomes.md", () => expectBlocks("docs/connectomes.md", { parameters: keyTable(PARAMETER_KEYS) }));

test("plan.schema.json", () =>
  expect(`${JSON.stringify(planJsonSchema(), null, 1)}\n`).toMatchFileSnapshot("../plan.schema.json"));
