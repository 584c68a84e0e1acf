import { expect, test } from "vitest";
import { parseMapText } from "../dist/config/map-text.js";
import { readConfigFile } from "../dist/config/node/config-file.js";
import { resolveWorldWithFiles } from "../dist/config/node/map-file.js";
import { fileWith } from "./support";

const MAP = "..........\n.##.......\n.SIE..:...\n.##...:...\n";
const mapIn = (text) => parseMapText(text, "map.txt");

test.each([
  "XXXXXXXXXX",
  "XXXXXXXXXXXXX",
  "..FFFF....",
  "..fpb.....",
  "XXWWFFPPXX",
  "----------",
  "0000000000",
  "X X X X",
])("a map's first row of %s is refused, and not dropped", (row) => {
  expect(() => mapIn(`${row}\n${MAP}`)).toThrow("map.txt:1: expected one of");
  expect(() => mapIn(`My burrow\n${row}\n${MAP}`)).toThrow(/map.txt:2: /);
});

test.each(["Burrow", "# My burrow", "=== Map 2 ===", "巣の地図", "map 1", "My burrow\n=========", "Burrow\n------\n"])(
  "the title %j is no part of a map",
  (title) => expect(mapIn(`${title}\n${MAP}`)).toEqual(mapIn(MAP)),
);

test.each(["==========", "##########\n"])("%j under a title could be an underline or a row", (line) =>
  expect(() => mapIn(`My burrows\n${line}\n${MAP}`)).toThrow(/map.txt:2: .*underline or the map's first row/),
);

test("a wall under a title, and narrow ground under none, are rows", () => {
  expect(mapIn(`My burrow\n##########\n${MAP}`).terrain).toHaveLength(5);
  expect(mapIn(`==========\n${MAP}`).terrain).toHaveLength(5);
});

test("bytes that are not UTF-8 are refused by their line", () => {
  const saved = (name, text) => fileWith(name, Buffer.from(text, "latin1"));
  expect(() => readConfigFile(saved("plan.yaml", "seeds: 1\r\ntitle: café"))).toThrow("plan.yaml:2: expected UTF-8");
  expect(() => resolveWorldWithFiles({ map: saved("map.txt", `Café\n${MAP}`) })).toThrow("map.txt:1: expected UTF-8");
});
