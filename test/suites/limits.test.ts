// Every limit holds at its edge.

import { spawnSync } from "node:child_process";
import { truncateSync } from "node:fs";
import {
  attribute,
  estimate,
  findEpisodes,
  limits,
  runAssay,
  runExperiment,
  scenarios,
  sweep,
  VectorEnv,
} from "salticid";
import { describe, expect, test } from "vitest";
import { decodeBrain } from "../../dist/brain/file.js";
import { encodeNetwork } from "../../dist/brain/network.js";
import { resolveWorld } from "../../dist/config/world.js";
import { resolveExperiment } from "../../dist/connectome/experiment/experiment.js";
import { loadPlan } from "../../dist/sweep/plan/load.js";
import { fileWith, scratch } from "../support";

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
