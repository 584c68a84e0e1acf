// Whatever is thrown at a parser, it works or is refused with one of our errors.
// FUZZ_RUNS=5000 looks harder.

import { readFileSync } from "node:fs";
import { join } from "node:path";
import * as fc from "fast-check";
import {
  importConnectome,
  Network,
  runAssay,
  runExperiment,
  SalticidError,
  sweep,
  testClaim,
  VectorEnv,
} from "salticid";
import { describe, expect, test } from "vitest";
import { parse as parseYaml } from "yaml";
import { decodeTensors, encodeTensors } from "../dist/brain/safetensors.js";
import { changesOf } from "../dist/cli/flags.js";
import { readRegistry } from "../dist/connectome/fetch/registry.js";
import { decodeGraph } from "../dist/spiking/graph.js";
import { parametersSchema } from "../dist/spiking/parameters.js";
import { Simulator } from "../dist/spiking/simulator.js";
import { seal, unseal } from "../dist/store/container.js";
import { loadPlan } from "../dist/sweep/plan/load.js";
import { check, fileWith, play, scratch } from "./support";

const RUNS = Number(process.env.FUZZ_RUNS ?? 100);
const readYaml = (path) => parseYaml(readFileSync(path, "utf8"));

async function worksOrIsRefused(work) {
  try {
    await work();
  } catch (error) {
    if (!(error instanceof SalticidError)) throw error;
    expect(error.message).not.toMatch(/Cannot read|is not a function|\[object|out of bounds/);
  }
}

const odd = fc.oneof(
  fc.constantFrom(null, -1, 0, 1, 3, 255, 0.5, 2 ** 31, 1e300, "", "x", true, [], {}, [0], [[1, 1]]),
  fc.jsonValue({ maxDepth: 2 }),
);

/** Replaces one value anywhere in some data, or changes a byte of it. */
function mutated(data, [turn, ...rest], value) {
  if (data instanceof Uint8Array)
    return data.map((byte, at) => (at === turn % data.length ? (rest[0] ?? 255) % 256 : byte));
  const keys = typeof data === "object" && data !== null ? Object.keys(data) : [];
  if (keys.length === 0 || turn === undefined) return value;
  const key = keys[turn % keys.length];
  return Object.assign(Array.isArray(data) ? [...data] : { ...data }, { [key]: mutated(data[key], rest, value) });
}

async function fuzz(data, use, runs) {
  // If the unchanged data were refused, so would every change be, and nothing would be tested.
  await use(data);
  await check(
    fc.property(fc.array(fc.nat(1e6), { minLength: 1, maxLength: 7, size: "max" }), odd, (path, value) =>
      worksOrIsRefused(() => use(mutated(data, path, value))),
    ),
    runs,
  );
}

describe("fuzzing", () => {
  test("snapshots that are sealed, but changed inside", () => {
    const format = { kind: "snapshot", version: 2 };
    const { columns, ...rest } = unseal(format, readFileSync("test/samples/snapshot-v1.bin"));
    const use = async (body) => play(await VectorEnv.restore(seal(format, body)), 0, 30);
    return fuzz(columns, (own) => use({ ...rest, columns: own }), 600).then(() =>
      fuzz(rest, (own) => use({ ...own, columns }), 200),
    );
  });

  test("graphs that are sealed, but changed inside", () => {
    const format = { kind: "connectome", version: 1 };
    const use = (body) => {
      const graph = decodeGraph(seal(format, body));
      const network = new Simulator(graph, parametersSchema.parse({}));
      network.rest(0, 0);
      network.drive([{ neurons: Int32Array.from(graph.ids.keys()), hertz: 500 }]);
      network.advance(200);
    };
    return fuzz(unseal(format, readFileSync("test/samples/graph-v1.connectome")), use, 400);
  });

  test("brains' architectures", () => {
    const { metadata, tensors } = decodeTensors(readFileSync("test/samples/training-v1/best.safetensors"));
    const folder = scratch();
    const use = (architecture) => {
      const bytes = encodeTensors({ metadata: { ...metadata, architecture: JSON.stringify(architecture) }, tensors });
      return sweep({ policy: fileWith("brain", bytes, folder), seeds: 0, max_ticks: 5 });
    };
    return fuzz(JSON.parse(metadata.architecture), use, 300);
  });

  test("experiments", () => {
    const runs = [
      {
        name: "a",
        silence: [1],
        scale: { edge: [0], factor: [2] },
        cut: { from: [0], to: [1] },
        matched_control: true,
      },
    ];
    const edges = {
      pre: [0, 1, 2, 3, 0, 0],
      post: [1, 2, 3, 4, 3, 4],
      count: [200, 200, 1, 1, 1, 1],
      sign: [1, 1, 1, 1, 1, 1],
    };
    const learning = { kenyon_cells: [0], output_neurons: [1], reward: [2], routes: [{ from: [2], to: [1] }] };
    const config = {
      neurons: 5,
      edges,
      runs,
      learning,
      window_ms: 1,
      kicks: { step: [0], neuron: [0] },
      drive: [{ neurons: [0] }],
      parameters: { delay_ms: 1 },
    };
    return fuzz(config, (own) => runExperiment({ ...own, steps: 50 }), 500);
  });

  test("tables of edges", () => {
    const cell = fc.constantFrom(
      "1",
      "2",
      "-1",
      "0",
      "9.0",
      "",
      " ",
      '"',
      '"2"',
      "a",
      "1e9",
      "99999999999999999999",
      "\r",
      "#",
      "\0",
    );
    const header = fc.constantFrom(
      "",
      "pre,post,count",
      "pre,post,count,sign",
      "pre_root_id,post_root_id,syn_count,nt_type",
      "PAR1",
      "ARROW1",
    );
    const [folder, rows] = [scratch(), fc.array(fc.array(cell, { maxLength: 5 }), { maxLength: 5 })];
    let made = 0;
    const use = (first, others) =>
      worksOrIsRefused(async () => {
        const out = join(folder, `${made++}`);
        await importConnectome({ edges: fileWith("edges", [first, ...others].join("\n"), folder), out });
        decodeGraph(readFileSync(out));
      });
    return check(fc.property(header, rows, use), 400);
  });

  test("--set", () => {
    const key = fc.constantFrom(
      ..."map noise visual predators 0 1 99 start cell extensions control a5 pool policy lesion __proto__ constructor world".split(
        " ",
      ),
      "",
    );
    const value = fc.oneof(
      odd.map((each) => JSON.stringify(each)),
      fc.string(),
      fc.constantFrom("low", "*a", "&a [*a]", "{", "0..3", "!!binary AA"),
    );
    const use = (keys, text) =>
      worksOrIsRefused(async () => loadPlan({}, await changesOf({ set: [`${keys.join(".")}=${text}`] })));
    return check(fc.property(fc.array(key, { minLength: 1, maxLength: 4 }), value, use), 1000);
  });

  test("screens, grids, timed drives and traces", async () => {
    const circuit = {
      a: { size: 2, to: { b: 200 } },
      b: { size: 2, to: { c: 200 } },
      c: {},
      d: { size: 2, to: { c: 1 } },
    };
    const drive = [
      { neurons: "a", rate_hz: 300, start_ms: 1, end_ms: 4 },
      { neurons: { type: "d*", except: [0] }, period_ms: 2, pulse_mv: 9 },
    ];
    const runs = [{ name: "x" }, { name: "y", activate: [{ neurons: "d" }] }, { name: "z", null_model: "rewired" }];
    const use = (own) => runExperiment({ ...own, circuit, steps: 60, trials: 2 }, { threads: 1 });
    await fuzz(
      {
        drive,
        readout: { one: "c", two: "b" },
        runs,
        trace: { neurons: "b", every_ms: 1 },
        grid: { synapse_mv: [0.3, 0.5] },
      },
      use,
      RUNS,
    );
    await fuzz({ drive, readout: "c", screen: { silence: "*", by: "type", top: 2 } }, use, RUNS);
  });

  test.each(["examples/connectome/relay-assay.yaml", "data/assays/hexapod_gait.yaml"])("the assay %s", (path) =>
    fuzz(readYaml(path), (own) => runAssay(path.includes("relay") ? { ...own, steps: 100, trials: 2 } : own), RUNS),
  );

  test("a hexapod's mapping, and its study", () => {
    const [folder, world] = [scratch(), { steps: 2, food: [1, 0], threat: [0, 1], start: [0, 0], mass: 1, late: true }];
    const worlds = { training: [world], food: [world], threat: [world] };
    const use = ({ mapping, study }) =>
      testClaim(
        fileWith("mapping.json", JSON.stringify(mapping), folder),
        { ...study, seeds: 0, training_episodes: 1, holdout_episodes: 1 },
        { threads: 1 },
      );
    return fuzz({ mapping: readYaml("examples/bodies/hexapod.yaml"), study: worlds }, use, RUNS / 2);
  });

  test("registries of connectomes", () => {
    const folder = scratch();
    return fuzz(
      readYaml("data/connectomes.yaml"),
      (own) => readRegistry(fileWith("own.json", JSON.stringify(own), folder)),
      RUNS,
    );
  });

  test("a network's snapshot and what it learned, sealed but changed inside", async () => {
    const [path, learned] = ["examples/connectome/conditioning.yaml", join(scratch(), "learned")];
    const network = await Network.create(path);
    network.setRates([0, 1, 2], 400);
    network.advance(150);
    await network.saveLearning(learned);
    const [snapshot, learning] = ["network snapshot", "learning"].map((kind) => ({ kind, version: 1 }));
    const restore = (body) => {
      network.restore(seal(snapshot, body));
      network.advance(200);
    };
    await fuzz(unseal(snapshot, network.snapshot()), restore, 2 * RUNS);
    const [config, folder] = [readYaml(path), scratch()];
    const load = async (body) => {
      const own = { ...config.learning, load: fileWith("own", seal(learning, body), folder) };
      (await Network.create({ ...config, learning: own })).advance(200);
    };
    await fuzz(unseal(learning, readFileSync(learned)), load, RUNS);
  });

  test("interventions, designs and the harder worlds' keys", () => {
    const plan = {
      world: {
        goal: { meals: 2, home: 0.5 },
        plume: { patchiness: 0.3 },
        bite_damage: 1,
        extensions: { retina: { size: 3 }, aversion: { generalise: true } },
      },
      interventions: [{ when: "steps == 1", lesion: ["smell"], force: "STAY", set: { hunger: 0.5 } }],
      sample: { method: "sobol", points: 2, seed: 1, ranges: { vision_range: [1, 4] } },
    };
    return fuzz(plan, (own) => sweep({ ...own, seeds: 0, max_ticks: 4 }, { threads: 1 }), RUNS);
  });

  // Not every byte is tried: Arrow trusts the lengths of the lists in a file's metadata, and may run out of memory.
  test("Feather files that are cut short, or damaged in a batch's kind or its count of rows", async () => {
    const [folder, whole] = [scratch(), readFileSync("test/fixtures/ring.feather")];
    const use = (bytes) => importConnectome({ edges: fileWith("edges", bytes, folder), out: join(folder, "graph") });
    for (let length = 6; length < whole.length; length += 37)
      await expect(use(whole.subarray(0, length))).rejects.toThrow(SalticidError);
    for (const at of [296, 304, 379]) await expect(use(whole.with(at, 127))).rejects.toThrow(/edges: /);
    expect(await use(whole)).toMatchObject({ neurons: 60, edges: 60 });
  });
});
