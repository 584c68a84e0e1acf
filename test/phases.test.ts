import { readFileSync } from "node:fs";
import { join } from "node:path";
import * as fc from "fast-check";
import { parquetMetadata, parquetReadObjects } from "hyparquet";
import { registry, runExperiment } from "salticid";
import { describe, expect, test } from "vitest";
import { Body } from "../dist/spiking/body.js";
import { buildGraph, encodeGraph } from "../dist/spiking/graph.js";
import { compileMapping } from "../dist/spiking/node/mapping.js";
import { changeSinceFirstRelease, decodePolicy } from "../dist/spiking/policy-file.js";
import { check, fileWith, scratch } from "./support";

const bytesIn = (...path) => new Uint8Array(readFileSync(join(...path))).buffer;
const rowsIn = (...path) => parquetReadObjects({ file: bytesIn(...path) });

const PAIR = { a: { size: 20, to: { b: 200 } }, b: { size: 1, role: "motor" } };
const drive = (neurons, rate_hz = 150) => ({ neurons, rate_hz });

describe("phases", () => {
  const circuit = {
    a: { size: 3, to: { hub: 300, twin: 300, spare: 300, dan: 300 } },
    hub: { to: { out: 200 } },
    twin: { to: { out: 200 } },
    spare: { size: 4, to: { out: 90 } },
    dan: { to: { out: 1 } },
    out: { role: "motor" },
  };
  const anyone = fc.constantFrom("a", "hub", "twin", "dan", "out");
  const anyPhase = fc.record(
    {
      name: fc.constant("any"),
      drive: fc.array(
        fc.tuple(anyone, fc.constantFrom(0, 150)).map((own) => drive(...own)),
        { maxLength: 2 },
      ),
      driven: anyone,
      kicks: anyone.map((neuron) => ({ step: [3], neuron: [neuron] })),
      reinforce: fc.constant("reward"),
    },
    { requiredKeys: ["name"] },
  );

  test("a later one changes no spike of an earlier one, in any run", () =>
    check(
      fc.property(fc.array(anyPhase, { minLength: 1, maxLength: 2 }), async (later) => {
        const first = { name: "first", drive: [drive("a")] };
        const config = {
          circuit,
          steps: 500,
          learning: { kenyon_cells: "hub", output_neurons: "out", reward: "dan" },
          runs: [{ name: "no hub", ablate: "hub", matched_control: true }],
        };
        const spikesOf = async (phases) =>
          (await runExperiment({ ...config, phases }, { spikes: true })).runs.map(({ spikes: { step, neuron } }) =>
            step.flatMap((own, at) => (own < 500 ? [own, neuron[at]] : [])),
          );
        expect(await spikesOf([first, ...later])).toEqual(await spikesOf([first]));
      }),
      25,
    ));

  test("a neuron is without a refractory period in just those that drive it, even at 0 Hz", async () => {
    const a = drive("a");
    const phases = [{ drive: [a] }, { drive: [a, drive("b", 0)] }, { drive: [a], driven: "b" }, { drive: [a] }];
    const { runs } = await runExperiment({
      circuit: PAIR,
      steps: 2000,
      phases: phases.map((own) => ({ name: "x", ...own })),
    });
    const [plain, atZero, listed, after] = runs[0].phases.map(({ readout_spikes }) => readout_spikes.mean);
    expect([after, listed]).toEqual([plain, atZero]);
    expect(plain).toBeLessThanOrEqual(Math.ceil(2000 / 22));
    expect(atZero).toBeGreaterThan(2 * plain);
  });

  test("a matched control says what it lesioned, and gives up a neuron once a phase drives it", async () => {
    const phases = [
      { name: "first", drive: [drive("a")] },
      { name: "second", drive: [drive("twin")] },
    ];
    const runs = [{ name: "no hub", ablate: "hub", matched_control: true }];
    const result = await runExperiment({ circuit, steps: 500, phases, runs });
    expect(result.runs[2].lesioned.chosen).toMatchObject([
      { from_phase: 0, ablate: ["4"], types: ["twin"] },
      { from_phase: 1, types: ["spare"] },
    ]);
    expect(result.runs[2].phases[1].readout_spikes.mean).toBeGreaterThan(0);
  });

  test("rates, spikes and effects are given for each", async () => {
    const phases = [
      { name: "through a", drive: [drive("a")], steps: 1000 },
      { name: "direct", drive: [drive("b")], steps: 500 },
      { name: "kicked", kicks: { step: [0], neuron: ["a"] }, steps: 100 },
    ];
    const out = scratch();
    const config = { circuit: PAIR, phases, trials: 6, runs: [{ name: "no a", silence: "a" }] };
    const { runs, unit, trials } = await runExperiment(config, { out, spikes: true });
    const [lesioned, intact] = runs;
    const means = intact.phases.map(({ readout_spikes }) => readout_spikes.mean);
    expect([unit, trials]).toEqual(["trial", 6]);
    expect(lesioned.phases).toMatchObject([
      { lesion_effect: means[0], lesion_effect_p_holm: expect.toSatisfy((p) => p > 0 && p < 0.001) },
      // Six trials that happen to agree show no spread, whereas without a drive they cannot differ.
      { lesion_effect: 0, lesion_effect_interval: null, lesion_effect_p_holm: null },
      { lesion_effect: means[2], lesion_effect_interval: [means[2], means[2]] },
    ]);
    expect(intact.lesion_effect_interval).toEqual([0, 0]);
    const rates = (await rowsIn(out, "rates.parquet")).filter(({ run, type }) => run === "intact" && type === "b");
    expect(rates.map(({ phase, rate_hz }) => [phase, rate_hz])).toEqual(
      phases.map(({ name, steps }, at) => [name, expect.closeTo(means[at] / (steps / 10_000))]),
    );
    const [spike] = await rowsIn(out, "spikes", "run-0001-trial-000000-from-0000001000.parquet");
    expect(spike).toMatchObject({ phase: "direct", phase_index: 1, neuron: 20 });
    expect(intact.spikes.phase).toEqual(intact.spikes.step.map((step) => (step >= 1000) + (step >= 1500)));
  });
});

describe("drives", () => {
  const learning = { kenyon_cells: "a", output_neurons: "b", reward: "a" };
  const run = (own) => runExperiment({ circuit: PAIR, steps: 1000, ...own });

  test("on one neuron add, and so does reinforcement", async () => {
    const digestOf = async (own) => (await run(own)).digest;
    expect(await digestOf({ drive: [drive("a", 100), drive("a", 50)] })).toBe(await digestOf({ drive: [drive("a")] }));
    const frozen = { learning, learn: false };
    expect(await digestOf({ ...frozen, drive: [drive("a", 50)], reinforce: "reward" })).toBe(
      await digestOf({ ...frozen, drive: [drive("a", 200)] }),
    );
  });

  test("are refused if they add up to more than a kick a step", async () => {
    await expect(run({ drive: [drive("a", 6000), drive([3], 5000)] })).rejects.toThrow(
      /10000 Hz, got 11000 Hz in all on neuron 3/,
    );
    await expect(run({ learning, reinforce: "reward", drive: [drive("a", 9900)] })).rejects.toThrow(/10050 Hz/);
  });

  test("that would give too many spikes to list are refused before any is played", () =>
    expect(runExperiment({ circuit: PAIR, steps: 2e9, drive: [drive("a")] }, { spikes: true })).rejects.toThrow(
      /from the drives alone/,
    ));
});

test.each([
  [2n ** 63n - 1n, undefined],
  [2n ** 63n, "UINT_64"],
])("the id %s is written signed only if it fits", async (id, annotation) => {
  const none = new Int32Array();
  const neurons = { ids: BigUint64Array.of(id), labels: {}, provenance: {} };
  const snapshot = fileWith(
    "graph",
    encodeGraph(buildGraph(neurons, { pre: none, post: none, count: none, sign: none })),
  );
  const out = scratch();
  await runExperiment({ snapshot, steps: 1000, drive: [drive(String(id))] }, { out });
  for (const file of ["rates.parquet", "spikes/run-0000-trial-000000-from-0000000000.parquet"]) {
    const { type, converted_type } = parquetMetadata(bytesIn(out, file)).schema.find(({ name }) => name === "id");
    expect([type, converted_type, (await rowsIn(out, file))[0].id]).toEqual(["INT64", annotation, id]);
  }
});

describe("a body", () => {
  const circuit = { a: { size: 20, to: { b: 10, dan: 200 } }, b: {}, dan: { to: { b: 1 } } };
  const learning = { kenyon_cells: "a", output_neurons: "b", reward: "dan" };
  const policyOf = (own) =>
    decodePolicy(
      compileMapping(fileWith("mapping.json", JSON.stringify({ circuit, outputs: { move_up: "b" }, ...own }))),
    );
  function born(own) {
    const body = new Body(policyOf(own));
    body.watch();
    body.beginEpisode(0, 0, true);
    return body;
  }
  function spikesOf(body, signals, ate = false) {
    body.act(
      Float32Array.from(registry.signals, (name) => signals[name] ?? 0),
      { ate, bitten: false },
    );
    return body.activity.spikes;
  }

  test("adds the channels that share a neuron, up to a kick a step", () => {
    const inputs = { hunger: "a", fatigue: "a" };
    expect(spikesOf(born({ inputs }), { hunger: 0.5, fatigue: 0.25 })).toEqual(
      spikesOf(born({ inputs }), { hunger: 0.75 }),
    );
    const parameters = { dt_ms: 5, refractory_ms: 5, delay_ms: 5 };
    expect(() => policyOf({ inputs, parameters })).toThrow(
      /inputs: expected at most one kick a step, which is 200 Hz, got 300 Hz/,
    );
  });

  test("has dopamine neurons that are refractory unless contact drives them", () => {
    const body = born({ inputs: { hunger: "a" }, learning });
    const counts = [false, true, false].map(
      (ate) => spikesOf(body, { hunger: 1 }, ate).neuron.filter((neuron) => neuron === 21).length,
    );
    expect(counts.map((count) => count > Math.ceil(500 / 22))).toEqual([false, true, false]);
  });

  test("spikes the same after its clock is wound back, as it is in a long episode", () => {
    const [steady, wound] = [0, 1].map(() => born({ inputs: { hunger: "a" }, learning }));
    for (const hunger of [1, 0.3, 0, 1, 1]) {
      expect(spikesOf(wound, { hunger })).toEqual(spikesOf(steady, { hunger }));
      wound.network.rewindClock();
      expect(wound.network.step).toBeLessThan(40);
    }
  });

  test("says whether it may act otherwise than in the first release", () => {
    const changeIn = (own) => changeSinceFirstRelease(policyOf(own));
    expect(changeIn({ inputs: { hunger: "a", fatigue: "a" } })).toMatch(/now add/);
    expect(changeIn({ inputs: { hunger: "a" }, learning })).toMatch(/refractory/);
    expect(changeIn({ inputs: { food_left: "a", food_right: "a" } })).toBeUndefined();
  });
});
