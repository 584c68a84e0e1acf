import { dirname } from "node:path";
import * as fc from "fast-check";
import { SalticidError } from "salticid";
import { describe, expect, test } from "vitest";
import { parseMapText } from "../dist/config/map-text.js";
import { parseSeeds } from "../dist/config/seeds.js";
import { resolveWorld } from "../dist/config/world.js";
import { loadPlan } from "../dist/sweep/plan/load.js";
import { anyWorld, check, cli, cliJson, fileWith, open } from "./support";

const planIn = async (text, name = "plan.yaml") => (await loadPlan(fileWith(name, text))).plan;
const utf16 = (text) => Buffer.from(`\ufeff${text}`, "utf16le");

function worksOrIsRefused(work) {
  try {
    expect(work()).toBeDefined();
  } catch (error) {
    expect(error).toBeInstanceOf(SalticidError);
  }
}

describe("worlds", () => {
  test("overrides sit on top of their preset", () => {
    const { noise, reward } = resolveWorld({
      noise: { preset: "low", visual: { dropout_prob: 0.5 } },
      reward: { preset: "austere", death_penalty: 1 },
    });
    expect(noise.visual).toEqual({ certainty_jitter: 0.04, direction_jitter: 0.03, dropout_prob: 0.5 });
    expect([reward.death_penalty, reward.hunger_pressure]).toEqual([1, 0.18]);
  });

  test("a resolved world resolves to itself", () =>
    check(
      fc.property(anyWorld, (world) => void expect(resolveWorld(resolveWorld(world))).toEqual(resolveWorld(world))),
    ));

  test.each([
    [{ nosie: "low" }, 'nosie: unknown key; did you mean "noise"?'],
    [{ noise: "lowe" }, 'noise: expected one of none, low, medium, high, got "lowe"; did you mean "low"?'],
    [{ noise: { visual: { dropout: 1 } } }, 'noise.visual.dropout: unknown key; did you mean "dropout_prob"?'],
    [{ noise: { visual: { dropout_prob: 2 } } }, "noise.visual.dropout_prob: expected a number from 0 to 1, got 2"],
    [{ Noise: "low", noise: "high" }, '"noise" is given twice'],
    [{ max_ticks: 2 ** 31 }, "max_ticks: expected a whole number from 1 to 2147483647, got 2147483648"],
    [{ vision_range: "4" }, 'vision_range: expected a whole number from 0 to 32, got "4"'],
    [{ food_count: 200 }, /food_count: expected fewer than the map's \d+ food cells, got 200/],
    [{ day_length: 0, night_length: 0 }, "got 0 for both"],
    [{ predators: [{ name: "x" }] }, "predators[0].vision_range: expected a whole number from 0 to 32, got nothing"],
    [{ perception: { perceptual_delay_ticks: 17 } }, "from 0 to 16, got 17"],
    [{ map: { terrain: ["S..", ".."] } }, "map.terrain[1]: expected 3 cells, as in the first row, got 2"],
    [{ map: { terrain: ["S..", "..."] } }, "expected at least one E"],
    [{ map: { terrain: ["E..", "..."] } }, "expected one S"],
    [{ map: { terrain: ["E#", ".."], spawn: ["Sf", "ff"] } }, "map.spawn[0]: f in column 2 is on a wall"],
    [{ map: { terrain: ["EE", ".."], spawn: ["Sp", "ff"] } }, "is in the shelter"],
    [{ map: { terrain: ["SE".padEnd(257, "."), ".".repeat(257)] } }, "expected 2 to 256 cells each way, got 257×2"],
  ])("%j is refused", (world, message) => expect(() => resolveWorld(world)).toThrow(message));

  test("any JSON is a world or is refused", () =>
    check(
      fc.property(
        fc.dictionary(fc.constantFrom(...Object.keys(resolveWorld())), fc.jsonValue(), { maxKeys: 2 }),
        (world) => worksOrIsRefused(() => resolveWorld(world)),
      ),
      500,
    ));
});

describe("map files", () => {
  const MAP = "........\n.##.....\n.SIE..:.\n.##...:.\n........\n";
  const clean = parseMapText(MAP, "map.txt");

  test("get a start, food and predator cells", () => {
    expect(clean.terrain[2]).toBe(".DIE..:.");
    expect([clean.spawn[2][1], clean.spawn[2][4], clean.spawn[2][5], clean.spawn[0][7]]).toEqual(["S", ".", "f", "b"]);
  });

  test("put nothing where the spider cannot go", () =>
    expect(parseMapText("S.E....#..\n.......#..", "map").spawn.map((row) => row.slice(7))).toEqual(["...", "..."]));

  test.each([
    ["a BOM and CRLF", `\ufeff${MAP.replaceAll("\n", "\r\n")}`],
    ["UTF-16", utf16(MAP)],
    ["lower case", MAP.toLowerCase()],
    ["commas", MAP.replace(/(.)(?=.)/g, "$1,")],
    ["a title and blank rows", `My burrow\n\n${MAP.replaceAll("\n", " \n\n")}`],
  ])("read the same with %s", async (_, contents) => {
    expect((await open({ world: { map: fileWith("map.txt", contents) } })).worlds[0].map).toEqual(clean);
  });

  test("name the line of a mistake, even the first", () => {
    expect(() => parseMapText(`\n${MAP.replace("SIE", "SXE")}`, "map.txt")).toThrow(
      'map.txt:4: expected one of . : = E I D # ~ S in column 3, got "X"',
    );
    expect(() => parseMapText(MAP.replace(".", "x"), "map.txt")).toThrow("map.txt:1:");
  });

  test("are found beside the config that names them", async () => {
    const folder = dirname(fileWith("mine.txt", MAP));
    expect((await loadPlan(fileWith("world.yaml", "map: mine.txt", folder))).plan.conditions[0].world.map).toEqual(
      clean,
    );
  });

  test("of any text work or are refused", () =>
    check(
      fc.property(fc.string({ unit: fc.constantFrom(..."..#SEID:=\n\n x,") }), (text) =>
        worksOrIsRefused(() => parseMapText(text, "map")),
      ),
      500,
    ));
});

describe("plans", () => {
  const PLAN = "seeds: 0..4\nworld:\n  noise: low\n  food_count: 2\n";

  test.each([
    ["a BOM and CRLF", `\ufeff${PLAN.replaceAll("\n", "\r\n")}`],
    ["UTF-16", utf16(PLAN)],
    ["other cases", "Seeds: 0..4\nWORLD:\n  Noise: Low\n  Food-Count: 2"],
    ["no heading for the world", "seeds: [0..2, 3, 4]\nnoise: low\nfood_count: 2"],
    ["JSON", '{\n\t"seeds": "0..4",\n\t"world": { "noise": "low", "food_count": 2 }\n}'],
  ])("read the same with %s", async (_, contents) => expect(await planIn(contents)).toEqual(await planIn(PLAN)));

  test("cross their keys, and pair each cell with its control", async () => {
    const { conditions } = await planIn(
      "grid:\n  noise: [none, low]\n  perception:\n    perceptual_delay_ticks: 0..1\ncontrol:\n  perception.perceptual_delay_ticks: 0",
    );
    expect(conditions.map(({ name, control }) => [name, control])).toEqual([
      ["noise=none, perceptual_delay_ticks=0", null],
      ["noise=none, perceptual_delay_ticks=1", 0],
      ["noise=low, perceptual_delay_ticks=0", null],
      ["noise=low, perceptual_delay_ticks=1", 2],
    ]);
  });

  test("keep overrides when a cell changes the preset", async () => {
    const { conditions } = await planIn(
      "noise: {visual: {dropout_prob: 0.5}}\ngrid: {noise: [low], predators.0.vision_range: [9]}",
    );
    expect(conditions[0].world).toMatchObject({
      noise: { visual: { dropout_prob: 0.5, certainty_jitter: 0.04 } },
      predators: [{ name: "lizard", vision_range: 9 }],
    });
  });

  test.each([
    ["seeds: 0..9\npolcy: stay", /:2: polcy: unknown key; did you mean "policy"/],
    ["world:\n  noise: low\n  food_cont: 3", /:3: world.food_cont: unknown key; did you mean "food_count"/],
    ["title: x\nmax_ticks: 0", /:2: world.max_ticks: expected/],
    ["grid:\n  noise:\n    - low\n    - loud", /:4: grid.noise\[1\]: expected one of/],
    ["grid:\n  map: [side_burrow]\n  nose: [low]", /:3: grid.nose\[0\]: unknown key; did you mean "noise"/],
    ["grid:\n  noise: low", /:2: grid.noise: expected a list/],
    ["grid:\n  noise: [low, low]", /:2: .*twice/],
    [
      "food_count: 60\ngrid:\n  map: [central_burrow, corridor_escape]",
      /:1: .*\(in the condition map=corridor_escape\)/,
    ],
    ["conditions:\n  a:\n  b:\n    lesion: smel", /:4: conditions.b.lesion\[0\]: .*did you mean "smell"/],
    [
      `conditions:\n  a:\n  b:\n    predators: [${Array(16).fill("lizard")}]\n    map: {terrain: [E.S...., .......]}`,
      /:4: conditions.b.predators: the map has no room/,
    ],
    ["conditions:\n  a:\n  b:\ncontrol: c", /:4: control: expected one of a, b/],
    ["grid: {noise: [low]}\nconditions:\n  a: {noise: high}", /:3: .*also a key of the grid/],
    ["grid: {food_count: 1..300, max_ticks: 1..300}", /at most 65536 conditions, got 90000/],
    ["title: x\nseeds: 9..0", /:2: seeds: expected/],
    ["noise: low\nnoise: high", /:2: not valid YAML/],
  ])("report the line of a mistake in %j", (text, message) => expect(planIn(text)).rejects.toThrow(message));
});

describe("seeds", () => {
  test("are sorted and joined", () =>
    expect(parseSeeds("20..1_000, 3;0..2")).toEqual([
      [0, 3],
      [20, 1000],
    ]));
  test.each(["", "1..", "-1", "1.5", "0-9", "0..4294967296", "0..5,5", "0..9,999", "1,000"])("%j is refused", (text) =>
    expect(() => parseSeeds(text)).toThrow(SalticidError),
  );
  test("of any text work or are refused", () =>
    check(
      fc.property(fc.string({ unit: fc.constantFrom(..."0129.,_ -e") }), (text) =>
        worksOrIsRefused(() => parseSeeds(text)),
      ),
      500,
    ));
});

describe("--set", () => {
  test("is the same as a file", () => {
    const file = fileWith(
      "world.yaml",
      "noise: {preset: low, motor: {action_flip_prob: 0.5}}\npredators: [lizard, visual_hunter]",
    );
    const flags = ["noise.motor.action_flip_prob=0.5", "world.noise=low", "predators=lizard,visual_hunter"].flatMap(
      (setting) => ["--set", setting],
    );
    expect(cliJson("sweep", "--seeds", "0..20", ...flags).digest).toBe(
      cliJson("sweep", file, "--seeds", "0..20").digest,
    );
  });

  test.each([
    ["noise", /--set: expected key=value/],
    ["nois=low", /--set nois: unknown key; did you mean "noise"/],
    ["food_count=[", /--set food_count: expected a YAML or JSON value/],
    ["__proto__.polluted=1", /--set __proto__.polluted: unknown key/],
  ])("%s is refused", (setting, message) =>
    expect(cli("sweep", "--set", setting)).toMatchObject({
      status: 2,
      stdout: "",
      stderr: expect.stringMatching(message),
    }),
  );
});
