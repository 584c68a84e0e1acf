import { readFileSync } from "node:fs";
import { join } from "node:path";
import { gunzipSync } from "node:zlib";
import * as fc from "fast-check";
import { Network, runExperiment, sweep, testClaim } from "salticid";
import { describe, expect, test } from "vitest";
import { seal, unseal } from "../dist/store/container.js";
import { check, fileWith, scratch } from "./support";

const BRIAN2 = JSON.parse(readFileSync("test/fixtures/brian2-drives.json", "utf8"));
const CONDITIONING = "examples/connectome/conditioning.yaml";

function inSlices(network, steps, slices = [1, 37, 0, 500, 64, 3, 1001]) {
  const spikes = { step: [], neuron: [] };
  for (let at = 0; network.step < steps; at++) {
    const { step, neuron } = network.advance(Math.min(slices[at % slices.length], steps - network.step));
    spikes.step.push(...step);
    spikes.neuron.push(...neuron);
  }
  return spikes;
}

describe("beside Brian2", () => {
  test.each(["small-20", "busy-100", "constants-300", "lesions-500"])("%s, in uneven slices", async (name) => {
    const path = `test/recorded/connectome/${name}.json.gz`;
    const { runs, steps } = JSON.parse(gunzipSync(readFileSync(path)));
    for (const { name: run, spikes, final } of runs) {
      const network = await Network.create(path, { run });
      expect(inSlices(network, steps)).toEqual(spikes);
      expect([...network.voltages()]).toEqual(final.v_mv.map((value) => expect.closeTo(value, 6)));
    }
  });

  test("onsets, pulses and added drives give its spikes, in an experiment and a network alike", async () => {
    const { drive, step, neuron, v_mv } = BRIAN2.exact;
    const config = { ...BRIAN2.graph, drive };
    const [run] = (await runExperiment(config, { spikes: true })).runs;
    expect([run.spikes, inSlices(await Network.create(config), config.steps)]).toEqual(Array(2).fill({ step, neuron }));
    expect(run.final.v_mv).toEqual(v_mv.map((value) => expect.closeTo(value, 6)));
    expect(neuron).toEqual(expect.arrayContaining([0, 1, 4, 6]));
  });

  test("Poisson drives that start, overlap and end give its rates", async () => {
    const { drive, trials, mean, sd } = BRIAN2.poisson;
    const network = await Network.create({ ...BRIAN2.graph, drive });
    const ours = mean.map((row) => row.map(() => 0));
    for (let trial = 0; trial < trials; trial++, network.reset())
      for (const row of ours) for (const neuron of network.advance(500).neuron) row[neuron] += 1 / trials;
    const gaps = ours.flatMap((row, at) =>
      row.map((own, neuron) => (own - mean[at][neuron]) / (Math.max(0.1, sd[at][neuron]) * Math.sqrt(2 / trials))),
    );
    expect(Math.max(...gaps.map(Math.abs))).toBeLessThan(4);
    expect([ours[0][2], ours[2][2] > 1.5 * ours[2][5]]).toEqual([0, true]);
  });
});

const LEARNER = {
  circuit: {
    cue: { size: 6, role: "sensory", to: { kenyon: 50 } },
    kenyon: { size: 5, to: { approach: 20, avoid: 20 } },
    approach: {},
    avoid: {},
    sweet: { to: { approach: 1, avoid: 1 } },
    sour: { size: 2, to: { approach: 1 } },
  },
  learning: { kenyon_cells: "kenyon", output_neurons: ["approach", "avoid"], reward: "sweet", punishment: "sour" },
  window_ms: 10,
};
const TWO_WAY = { ...LEARNER, learning: { ...LEARNER.learning, rule: "two_way" } };

describe("a network", () => {
  const anyCall = fc.oneof(
    fc.tuple(fc.constant("advance"), fc.nat(260)),
    fc.tuple(fc.constant("setRates"), fc.constant("cue"), fc.nat(900)),
    fc.tuple(fc.constant("kick"), fc.uniqueArray(fc.nat(15)), fc.integer({ min: -9, max: 70 })),
    fc.tuple(fc.constant("reinforce"), fc.constantFrom("reward", "punishment")),
    fc.tuple(fc.constantFrom("clearRates", "reset")),
  );

  test("gives the same spikes and learning however it is sliced, and when moved by a snapshot after every call", async () => {
    const config = { ...TWO_WAY, drive: [{ neurons: "kenyon", period_ms: 3.1, pulse_mv: 4, end_ms: 40 }] };
    let [whole, moved, spare] = await Promise.all([0, 1, 2].map(() => Network.create(config)));
    await check(
      fc.property(fc.array(anyCall, { minLength: 15, maxLength: 30 }), (calls) => {
        for (const [name, ...given] of calls) {
          const isAdvance = name === "advance";
          expect(isAdvance ? inSlices(moved, moved.step + given[0], [7, 1, 90]) : moved[name](...given)).toEqual(
            isAdvance ? inSlices(whole, whole.step + given[0], [1000]) : whole[name](...given),
          );
          spare.restore(moved.snapshot());
          [moved, spare] = [spare, moved];
        }
        expect([moved.voltages(), moved.multipliers]).toEqual([whole.voltages(), whole.multipliers]);
      }),
      20,
    );
    expect(whole.multipliers.some((value) => value !== 1)).toBe(true);
  });

  test("under setRates has the spikes of an experiment's drive, trial for trial", async () => {
    const { circuit } = LEARNER;
    const config = { circuit, steps: 900, trials: 2, drive: [{ neurons: "cue", rate_hz: 200 }] };
    const { step, trial } = (await runExperiment(config, { spikes: true })).runs[0].spikes;
    const network = await Network.create({ circuit, drive: [{ neurons: "cue", rate_hz: 50 }] });
    const steps = [0, 1].map(() => {
      network.setRates(network.select({ role: "sensory" }), Array(6).fill(150));
      const own = [...network.advance(900).step];
      network.reset();
      return own;
    });
    expect(steps).toEqual([0, 1].map((own) => step.filter((_, at) => trial[at] === own)));
    expect(steps[0]).not.toEqual(steps[1]);
  });

  test.each([
    [(own) => own.advance(1.5), /steps: expected a whole number from 0/],
    [(own) => own.setRates([0, 16], 5), /neurons\[1\]: expected an index below 16/],
    [(own) => own.setRates([0, 1], [5]), /hertz: expected a number, or one for each of the 2/],
    [(own) => own.setRates([0, 1], [5, Number.NaN]), /hertz\[1\]: expected a number from 0 to 10000, got NaN/],
    [(own) => own.kick("kenyom"), /did you mean "kenyon"/],
    [(own) => own.reinforce("reward"), /learns nothing/],
    [(own) => own.restore(new Uint8Array(99)), /not a salticid network snapshot/],
  ])("refuses a bad call, and is unchanged: %#", async (call, message) => {
    const network = await Network.create({ circuit: LEARNER.circuit });
    const before = network.snapshot();
    expect(() => call(network)).toThrow(message);
    expect(network.snapshot()).toEqual(before);
  });

  test("takes a snapshot of format 1, but not another's, nor one that names a neuron it lacks", async () => {
    const [network, bytes] = [await Network.create(TWO_WAY), readFileSync("test/samples/network-v1.bin")];
    network.restore(bytes);
    const fresh = await Network.create(TWO_WAY);
    fresh.setRates("cue", 300);
    fresh.reinforce("reward");
    fresh.advance(150);
    expect(network.advance(300)).toEqual(fresh.advance(300));
    expect(() => fresh.restore(bytes.subarray(1))).toThrow();
    const other = await Network.create(LEARNER);
    expect(() => other.restore(bytes)).toThrow(/another experiment/);
    const format = { kind: "network snapshot", version: 1 };
    expect(() => network.restore(seal(format, { ...unseal(format, bytes), pulses: [1e6, 5] }))).toThrow(/damaged/);
  });
});

describe("learning", () => {
  async function paired(config, valence, windows = 1) {
    const network = await Network.create({ ...config, window_ms: 50 });
    for (let window = 0; window < windows; window++) {
      network.kick("kenyon");
      network.advance(500);
      network.reinforce(valence);
      network.advance(500);
    }
    return [...network.multipliers.slice(0, 2)];
  }

  test("two ways: reward strengthens approach and weakens avoidance, punishment weakens approach, all within bounds", async () => {
    const step = 0.05 * Math.exp(-0.05);
    expect(await paired(TWO_WAY, "reward")).toEqual([1 + step, 1 - step].map((value) => expect.closeTo(value, 12)));
    expect(await paired(TWO_WAY, "punishment")).toEqual([expect.closeTo(1 - 2 * step, 12), 1]);
    expect(await paired(TWO_WAY, "reward", 30)).toEqual([2, expect.closeTo(0.2, 12)]);
    expect((await paired(LEARNER, "reward"))[0]).toBeCloseTo(1 - step, 6);
  });

  test("is saved by an experiment, and loaded by another and by a network, only on its own graph", async () => {
    const folder = scratch();
    const saveLearning = join(folder, "a.learned");
    const [trained] = (
      await runExperiment(CONDITIONING, { saveLearning }, [{ keys: ["trials"], value: 1, origin: [] }])
    ).runs;
    const text = readFileSync(CONDITIONING, "utf8").replace("learning:", "learning:\n  load: a.learned");
    const file = fileWith("next.yaml", text, folder);
    const out = scratch();
    const [loaded] = (await runExperiment(file, { out })).runs;
    expect(loaded.phases[0].readout_spikes.mean).toBeLessThan(trained.phases[0].readout_spikes.mean / 10);
    const { multipliers } = await Network.create(file);
    expect(multipliers.reduce((sum, own) => sum + own) / multipliers.length).toBeCloseTo(trained.multipliers[0], 12);
    expect(readFileSync(join(out, "start.learned"))).toEqual(readFileSync(saveLearning));
    await expect(
      runExperiment(fileWith("other.yaml", text.replace("approach: 8", "approach: 9"), folder)),
    ).rejects.toThrow(/other.yaml:\d+: learning.load: expected what was learned on the graph/);
    await expect(runExperiment(CONDITIONING, { saveLearning: file })).rejects.toThrow(/exists and is not/);
  });

  test("of format 1 loads", async () => {
    const learning = { ...TWO_WAY.learning, load: "test/samples/learning-v1.learned" };
    expect(Math.max(...(await Network.create({ ...TWO_WAY, learning })).multipliers)).toBeGreaterThan(1);
  });

  test("from a life in the spider is loaded by a mapping, which can then be frozen and swept", async () => {
    const [folder, short] = [scratch(), { max_ticks: 80 }];
    const study = {
      seeds: 0,
      training_episodes: 4,
      holdout_episodes: 1,
      training: [short],
      food: [short],
      threat: [short],
    };
    await testClaim("circuit", study, { saveLearning: join(folder, "a.learned"), threads: 1 });
    const text = `${readFileSync("data/circuits/spider.yaml", "utf8")}learn: false\n`;
    const policy = [
      fileWith("naive.yaml", text, folder),
      fileWith("trained.yaml", text.replace("learning:", "learning:\n  load: a.learned"), folder),
    ];
    const [naive, trained] = (await sweep({ seeds: "0..9", ...short, grid: { policy } })).conditions;
    expect(trained.metrics.return.mean).not.toBe(naive.metrics.return.mean);
    await expect(testClaim(policy[1])).rejects.toThrow(/learns from birth/);
  });
});
