// Whatever is thrown at a parser, it works or is refused with one of our errors. Every limit holds at its edge.

import { spawnSync } from "node:child_process";
import { readFileSync, truncateSync } from "node:fs";
import { join } from "node:path";
import * as fc from "fast-check";
import {
  attribute,
  estimate,
  findEpisodes,
  importConnectome,
  limits,
  runAssay,
  runExperiment,
  SalticidError,
  scenarios,
  sweep,
  VectorEnv,
} from "salticid";
import { describe, expect, test } from "vitest";
import { decodeBrain } from "../dist/brain/file.js";
import { encodeNetwork } from "../dist/brain/network.js";
import { decodeTensors, encodeTensors } from "../dist/brain/safetensors.js";
import { changesOf } from "../dist/cli/flags.js";
import { resolveWorld } from "../dist/config/world.js";
import { resolveExperiment } from "../dist/connectome/experiment/experiment.js";
import { decodeGraph } from "../dist/spiking/graph.js";
import { parametersSchema } from "../dist/spiking/parameters.js";
import { Simulator } from "../dist/spiking/simulator.js";
import { seal, unseal } from "../dist/store/container.js";
import { loadPlan } from "../dist/sweep/plan/load.js";
import { check, fileWith, play, scratch } from "./support";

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
      { name: "a", silence: [1], scale: { edge: [0], factor: [2] }, cut: { from: [0] }, matched_control: true },
    ];
    const edges = { pre: [0, 1, 2, 3], post: [1, 2, 3, 4], count: [200, 200, 1, 1], sign: [1, 1, 1, 1] };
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
});

describe("limits", () => {
  const roomy = { pool: 0, width: 256, height: 12, walls: 0 };
  const world = (make) => (n) => VectorEnv.create({ world: make(n) });
  const experiment = (make) => (n) =>
    resolveExperiment({ neurons: 1, edges: { pre: [], post: [], count: [], sign: [] }, steps: 1, ...make(n) }, ".");
  const network = (units) => {
    const layers = units.map((count) => ({ units: count, activation: "relu" }));
    const weights = units.reduce((sum, count, at) => sum + count * ((units[at - 1] ?? 1) + 1), 0);
    return decodeBrain(
      encodeNetwork({ observe: ["hunger"], layers, weights: Buffer.alloc(4 * weights).toString("base64") }),
      "it",
    );
  };
  const padded = (name) => (bytes) => loadPlan(fileWith(name, "{}".padEnd(bytes)));

  const AT_THE_EDGE = {
    mapSide: world((width) => ({ map: { pool: 0, width } })),
    poolCells: (cells) => resolveWorld({ map: { pool: `1..${Math.ceil(cells / 64)}`, width: 8, height: 8 } }),
    visionRange: world((vision_range) => ({ vision_range })),
    smellRange: world((food_smell_range) => ({ food_smell_range })),
    predators: world((count) => ({ map: roomy, predators: Array(count).fill("lizard") })),
    foods: world((food_count) => ({ map: roomy, food_count })),
    delayTicks: world((ticks) => ({ motor_delay: ticks, perception: { perceptual_delay_ticks: ticks } })),
    gustTicks: world((gust_period) => ({ gust_period, gust_depth: 1 })),
    traceTicks: world((percept_trace_ttl) => ({ perception: { percept_trace_ttl } })),
    memoryTicks: world((food) => ({ memory_ttl: { food } })),
    ticks: world((max_ticks) => ({ max_ticks })),
    events: world((events) => ({ extensions: { aversion: { events } } })),
    seed: (seeds) => sweep({ seeds }),
    threads: (threads) => VectorEnv.create({ threads }),
    textFileBytes: padded("plan.yaml"),
    jsonFileBytes: padded("plan.json"),
    layers: (count) => network(Array(count).fill(9)),
    layerUnits: (units) => network([units, 9]),
    lifeEpisodes: (episodes) => loadPlan({ seeds: 0, episodes, extensions: { control: {}, lifetime: 0 } }),
    conditions: (count) => loadPlan({ grid: { max_ticks: `1..${count}` } }),
    episodes: (count) => estimate({ seeds: `1..${Math.ceil(count / 100)}`, episodes: 100 }),
    synapses: experiment((count) => ({ edges: { pre: [0], post: [0], count: [count], sign: [1] } })),
    spikingSteps: experiment((steps) => ({ steps })),
    synapticSteps: experiment((steps) => ({ parameters: { dt_ms: 1, delay_ms: steps, refractory_ms: steps } })),
    trials: experiment((trials) => ({ trials })),
    tracedVoltages: experiment((steps) => ({ steps, trace: 0 })),
    controlDraws: experiment((draws) => ({ neurons: 2, runs: [{ name: "a", silence: 0, matched_control: draws }] })),
    neurons: experiment((neurons) => ({ neurons })),
    interventions: (count) => sweep({ seeds: 0, interventions: Array(count).fill({ when: "night", force: "STAY" }) }),
    measures: (count) =>
      loadPlan({
        measures: Object.fromEntries(Array.from({ length: count }, (_, at) => [`m${at}`, { max: "hunger" }])),
      }),
  };

  /** Reaching these takes gigabytes or minutes, so only going past them is tried. */
  const PAST_THE_EDGE = {
    memoryBytes: (bytes) => VectorEnv.create({ envs: Math.ceil(bytes / 1000) }),
    weights: (count) =>
      encodeNetwork({
        layers: [4096, Math.ceil(count / 4096), 9].map((units) => ({ units, activation: "relu" })),
        weights: "",
      }),
    modelBytes: (bytes) => {
      const policy = fileWith("brain", "");
      truncateSync(policy, bytes);
      return loadPlan({ policy });
    },
    factors: (count) =>
      attribute({}, { over: Array(count).fill("vision") }).catch((error) => {
        expect(error.message).toContain(`${limits.factors} factors`);
        throw error;
      }),
    activityColumns: (columns) => {
      // Nine logits and a gate go with the hidden units.
      const layers = [columns - 10, 9].map((units) => ({ units, activation: "relu" }));
      const weights = Buffer.alloc(4 * (2 * (columns - 10) + 9 * (columns - 9))).toString("base64");
      const policy = fileWith("wide.safetensors", encodeNetwork({ observe: ["hunger"], layers, weights }));
      return sweep({ policy, seeds: 0 }, { out: scratch(), transitions: true, activity: true });
    },
    claims: (count) => {
      const each = Array.from({ length: count }, (_, at) => ({ at }));
      return runAssay({
        circuit: { a: {} },
        steps: 1,
        claims: [{ name: "<at>", each, checks: [{ value: 1, above: 0 }] }],
      });
    },
    hexapodSteps: (steps) => runAssay("hexapod_gait", {}, [{ keys: ["steps"], value: 10 * steps, origin: [] }]),
    listed: (limit) => findEpisodes("test/samples/bundle-v2", { where: "survived", limit }),
    occupancyCells: (cells) =>
      loadPlan({
        occupancy: true,
        map: { pool: 0, width: 256, height: 256 },
        grid: { max_ticks: `1..${Math.ceil(cells / 256 ** 2)}` },
      }),
    scenarioEpisodes: (episodes) => scenarios({ episodes }),
    circuitEdges: (edges) => {
      const names = Array.from({ length: Math.ceil(Math.sqrt(edges) / 1000) }, (_, at) => `p${at}`);
      const population = { size: 1000, to: Object.fromEntries(names.map((name) => [name, 1])) };
      return resolveExperiment({ steps: 1, circuit: Object.fromEntries(names.map((name) => [name, population])) }, ".");
    },
    edges: experiment((edge) => ({ runs: [{ name: "a", scale: { edge: [edge], factor: [0] } }] })),
    spikesAtOnce: (spikes) => {
      const restless = { threshold_mv: -60, refractory_ms: 0 };
      return runExperiment(
        { circuit: { all: { size: 1000 } }, parameters: restless, steps: Math.ceil(spikes / 1000) },
        { spikes: true },
      );
    },
  };

  test("each has a test, but for Redis's and the one of time", () =>
    expect([...Object.keys({ ...AT_THE_EDGE, ...PAST_THE_EDGE }), "queueBlobBytes", "policySeconds"].sort()).toEqual(
      Object.keys(limits).sort(),
    ));

  test.each(Object.entries({ ...AT_THE_EDGE, ...PAST_THE_EDGE }))("%s", async (name, attempt) => {
    if (name in AT_THE_EDGE) await attempt(limits[name]);
    const past = async () => attempt(limits[name] + 1);
    await expect(past()).rejects.toMatchObject({
      name: "SalticidError",
      message: expect.stringMatching(/expected|holds 4/),
    });
  });
});

test("a thousand batches open and close, and none is kept", () => {
  const script = `import { VectorEnv } from "salticid";
    const held = [];
    for (let count = 0; count < 1000; count++) {
      const env = await VectorEnv.create({ envs: 256, threads: count % 50 === 0 ? 2 : 1 });
      env.reset();
      env.step(new Uint8Array(256));
      held.push(new WeakRef(env.observations.buffer));
      await env.close();
    }
    await new Promise((resolve) => setTimeout(resolve, 50));
    gc();
    console.log(JSON.stringify([held.filter((ref) => ref.deref()).length, process.getActiveResourcesInfo().includes("MessagePort")]));`;
  const { stdout, stderr } = spawnSync(process.execPath, ["--expose-gc", "--input-type=module", "-e", script], {
    encoding: "utf8",
  });
  const [kept, hasThreads] = JSON.parse(stdout || stderr);
  expect([kept <= 2, hasThreads]).toEqual([true, false]);
});
