import { readdirSync, readFileSync } from "node:fs";
import { dirname, join, relative } from "node:path";
import { expect, test } from "vitest";

const ALIASES = Object.entries(JSON.parse(readFileSync("package.json", "utf8")).imports);
const folderOf = (path) =>
  relative("src", path)
    .split("/")[0]
    .replace(/\.[jt]s$/, "");

/** For each folder of src, and each file at its top, the others that it names: types, lazy imports and workers too. */
function importsOf(sources) {
  const graph = new Map();
  for (const [path, text] of sources) {
    const named = [...text.matchAll(/["`](\.\.?\/[^"`]*\.js)["`]/g)].map(([, target]) => join(dirname(path), target));
    const aliased = ALIASES.filter(([alias]) => text.includes(`"${alias}"`))
      .flatMap(([, targets]) => Object.values(targets))
      .filter((target) => target.startsWith("./dist/"))
      .map((target) => target.replace("./dist", "src"));
    const others = [...named, ...aliased].map(folderOf).filter((folder) => folder !== folderOf(path));
    graph.set(folderOf(path), new Set([...(graph.get(folderOf(path)) ?? []), ...others]));
  }
  return graph;
}

function cycleIn(graph, trail = [], cleared = new Set()) {
  for (const next of trail.length === 0 ? graph.keys() : (graph.get(trail.at(-1)) ?? [])) {
    if (trail.includes(next)) return [...trail.slice(trail.indexOf(next)), next];
    const cycle = cleared.has(next) ? undefined : cycleIn(graph, [...trail, next], cleared);
    if (cycle) return cycle;
    cleared.add(next);
  }
}

const SOURCES = readdirSync("src", { recursive: true })
  .filter((name) => name.endsWith(".ts"))
  .map((name) => [join("src", name), readFileSync(join("src", name), "utf8")]);

test("no two folders import each other, directly or round a longer way", () => {
  expect(cycleIn(importsOf(SOURCES))).toBeUndefined();
  const planted = ["src/registry/odd.ts", 'type Odd = import("../sweep/sweep.js").SweepResult;'];
  expect(cycleIn(importsOf([...SOURCES, planted]))).toContain("registry");
});

test("the shared folders know no feature, nor any kind of policy", () => {
  const graph = importsOf(SOURCES);
  const features = ["sweep", "scenario", "train", "ablate", "connectome", "serve", "view", "cli", "policies"];
  for (const folder of ["rollout", "report", "jobs", "store", "stats", "engine"])
    expect(
      [...graph.get(folder)].filter((other) => features.includes(other)),
      folder,
    ).toEqual([]);
});
