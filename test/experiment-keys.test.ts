// What an experiment can ask for: drives by run, grids, readouts, traces, null connectomes, and ways to choose neurons.

import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import * as fc from "fast-check";
import { Network, report, runExperiment, verify } from "salticid";
import { expect, test } from "vitest";
import { resolveExperiment } from "../dist/connectome/experiment/experiment.js";
import { encodeTable, readColumns } from "../dist/connectome/experiment/tables.js";
import { wormClasses } from "../dist/connectome/import/worm.js";
import { edgesFrom } from "../dist/spiking/graph.js";
import { check, fileWith, scratch } from "./support";

const circuit = {
  taste_left: { size: 4, role: "sensory", to: { relay: 60 } },
  taste_right: { size: 4, role: "sensory", to: { brake: 60 } },
  relay: { size: 3, to: { left: 90, right: 40 } },
  brake: { size: 3, to: { left: -90, right: 5 } },
  left: { size: 2, role: "motor" },
  right: { role: "motor" },
};
const BASE = { circuit, steps: 1000, trials: 4, drive: [{ neurons: "taste_left" }] };
const digestsOf = async (config) => (await runExperiment({ ...BASE, ...config })).runs[0].digests;

test("a run's own drive replaces the experiment's, and its lesion is compared with an intact run of that drive", async () => {
  const drive = [{ neurons: "taste_*", rate_hz: 80 }];
  const { runs } = await runExperiment({
    ...BASE,
    runs: [{ name: "usual" }, { name: "both", drive, ablate: "brake" }],
  });
  expect(runs.map(({ name, baseline }) => [name, baseline])).toEqual([
    ["usual", "usual"],
    ["both", "both, intact"],
    ["both, intact", "both, intact"],
  ]);
  expect([runs[0].digests, runs[2].digests]).toEqual([await digestsOf({}), await digestsOf({ drive })]);
  expect(runs[1].lesion_effect).toBe(runs[2].readout_spikes.mean - runs[1].readout_spikes.mean);
});

test("each cell of a grid is the experiment with those values, on threads too, and the report draws the curve", async () => {
  const grid = { rate_hz: [50, 200], synapse_mv: [0.2, 0.4], "circuit.relay.size": [3, 5] };
  const out = scratch();
  const { runs } = await runExperiment({ ...BASE, steps: 40_000, grid }, { out, threads: 2 });
  for (const { grid: own, digests } of runs.filter((_, at) => at % 3 === 1))
    expect(digests).toEqual(
      await digestsOf({
        steps: 40_000,
        drive: [{ neurons: "taste_left", rate_hz: own.rate_hz }],
        parameters: { synapse_mv: own.synapse_mv },
        circuit: { ...circuit, relay: { ...circuit.relay, size: own["circuit.relay.size"] } },
      }),
    );
  expect(new Set(runs.map(({ digests }) => digests[0])).size).toBe(8);
  expect((await verify(out)).problems).toEqual([]);
  expect(readFileSync(await report(out), "utf8")).toContain("The rate of readout against rate_hz");
});

test("results come by population and by type, and agree with the spikes", async () => {
  const out = scratch();
  const [run] = (
    await runExperiment({ ...BASE, readout: { port: "left", starboard: { type: "right" } } }, { out, spikes: true })
  ).runs;
  const hertzOf = (...neurons) =>
    run.spikes.neuron.filter((own) => neurons.includes(own)).length / neurons.length / 0.4;
  expect(run.readouts.map(({ name, rate_hz }) => [name, rate_hz.mean])).toEqual([
    ["port", expect.closeTo(hertzOf(14, 15))],
    ["starboard", expect.closeTo(hertzOf(16))],
  ]);
  const { type, rate_hz } = await readColumns(join(out, "types.parquet"));
  expect(type).toEqual(run.types.map((own) => own.type));
  expect(rate_hz[type.indexOf("relay")]).toBeCloseTo(hertzOf(8, 9, 10));
});

test("a trace has the voltage after each step, as a network reads it, and changes no spike", async () => {
  const [run] = (await runExperiment({ ...BASE, trace: { neurons: "left", every_ms: 0.7 } })).runs;
  const network = await Network.create(BASE);
  const expected = run.trace.step.map(
    (step) => network.advance(step + 1 - network.step) && network.voltages("left")[1],
  );
  expect([run.trace.step.length, run.trace.v_mv[1], run.digests]).toEqual([143, expected, await digestsOf({})]);
  expect(Math.max(...expected)).toBeGreaterThan(-48);
});

test("null connectomes keep every degree, or the stock of signs, and differ by seed", () => {
  const runs = ["rewired", "shuffled_signs"].flatMap((null_model) =>
    [1, 2].map((null_seed) => ({ name: null_model + null_seed, null_model, null_seed })),
  );
  const { graph, runs: resolved } = resolveExperiment(
    { ...BASE, circuit: { ...circuit, brake: { size: 6, to: { left: -90 } } }, runs },
    ".",
  );
  const [rewired, again, shuffled, other] = resolved.map(({ model }) => model.graph);
  expect([rewired.targets.toSorted(), rewired.signs]).toEqual([graph.targets.toSorted(), graph.signs]);
  const signsOf = (own) =>
    [...own.ids.keys()].map((neuron) =>
      [...new Set([...edgesFrom(own, neuron)].map((edge) => own.signs[edge]))].join(),
    );
  expect([signsOf(shuffled).sort(), shuffled.targets]).toEqual([signsOf(graph).sort(), graph.targets]);
  expect(
    new Set([graph, rewired, again, shuffled, other].map(({ targets, signs }) => `${targets} ${signs}`)).size,
  ).toBe(5);
});

test("a pattern chooses what a plain regular expression would", async () => {
  const names = ["a", "ab", "aba", "abab", "b.a", "baab", "bb"];
  const network = await Network.create({ circuit: Object.fromEntries(names.map((name) => [name, {}])) });
  await check(
    fc.property(fc.array(fc.constantFrom("a", "B", ".", "*", "?"), { minLength: 1, maxLength: 5 }), (parts) => {
      const plain = new RegExp(
        `^${parts.map((part) => ({ ".": "\\.", "*": ".*", "?": "." })[part] ?? part).join("")}$`,
        "i",
      );
      const [expected, choose] = [
        names.filter((name) => plain.test(name)),
        () => network.labels("type", { type: parts.join("") }),
      ];
      if (expected.length > 0) expect(choose()).toEqual(expected);
      else expect(choose).toThrow(/Next nearest/);
    }),
    150,
  );
});

test.each([
  ["readout: { role: motor, count: 4 }", /:4: readout.count: expected the labels to choose 4 neurons, got 3/],
  ["readout: { rol: motor }", /:4: readout.rol: unknown key; did you mean "role"/],
  ["grid: { rate_hz: [10, -5] }", /:4: grid.rate_hz\[1\]: expected a number from 0/],
  ["grid: { synapse_mw: [1, 2] }", /:4: grid.synapse_mw\[0\]: unknown key/],
  ["grid: { trials: [1, 2] }", /:4: grid.trials: expected a key that may differ between runs/],
  [
    "runs: [{ name: a, drive: [{ neurons: relay, start_ms: 10 }] }]",
    /runs\[0\].drive\[0\].start_ms: expected a time before the end, at 10 ms/,
  ],
  ["runs: [{ name: a, drive: [{ neurons: relay, pulse_mv: 10 }] }]", /period_ms: expected the time from one pulse/],
  ["runs: [{ name: a, drive: [{ neurons: relay, period_ms: 1, rate_hz: 5 }] }]", /rate_hz: .* got both/],
  ["runs: [{ name: a, null_seed: 1 }]", /null_seed: would change nothing/],
  ["screen: { silence: relay, rate_hz: 5 }", /screen.rate_hz: would change nothing/],
  ["screen: { silence: relay, by: tipe }", /screen.by: .*did you mean "type"/],
  ["screen: { activate: left }", /screen.activate: expected some neuron outside the readout/],
])("%s is refused", (line, message) =>
  expect(
    runExperiment(
      fileWith("x.yaml", `circuit: ${JSON.stringify(circuit)}\nsteps: 100\ndrive: [{ neurons: taste_left }]\n${line}`),
    ),
  ).rejects.toThrow(message),
);

test("a file of FlyBrain's runs on its folder of tables, and the data set must be the one that it names", async () => {
  const folder = scratch();
  mkdirSync(join(folder, "graph"));
  const write = (name, columns) => {
    const table = Object.entries(columns).map(([own, data]) => ({
      name: own,
      type: typeof data[0] === "string" ? "text" : "whole",
      data,
    }));
    writeFileSync(join(folder, "graph", name), encodeTable(table));
  };
  write("neurons.parquet", {
    neuron_id: [4, 5, 6],
    cell_type: ["a", "b", "c"],
    role: ["sensory", "interneuron", "motor"],
  });
  write("edges.parquet", { pre_id: [4, 5], post_id: [5, 6], synapse_count: [3, 3], sign: [1, 1] });
  fileWith("metadata.json", '{"dataset_id": "three"}', join(folder, "graph"));
  const constants = { steps: 4, dt_ms: 2, tau_ms: 2, rest_mv: 0, reset_mv: 0, threshold_mv: 2, synaptic_scale: 1 };
  const config = {
    snapshot_path: "graph",
    seed: 9,
    ...constants,
    stimuli: [{ step: 1, neuron_id: 4, current: 5 }],
    lesion_cell_types: ["b"],
  };
  const [run, out] = [
    (dataset_id, options) =>
      runExperiment(fileWith("x.json", JSON.stringify({ dataset_id, ...config }), folder), options),
    scratch(),
  ];
  expect(await run("three", { out })).toMatchObject({
    runs: [{ lesion_effect: 1 }, {}],
    provenance: { seed: 9, graph: { dataset: "three" } },
  });
  expect((await verify(out)).problems).toEqual([]);
  await expect(run("four")).rejects.toThrow(/dataset_id: expected the graph's, which is "three"/);
});

test("the worm's neurons fall into their classes", () => {
  const names = "VA1 VA12 AVAL AVAR AVL IL1DL IL1DR IL1L IL1R IL1VL IL1VR RID RIVL RIVR I5 M2L M2R DVA".split(" ");
  expect([...new Set(names.map(wormClasses(names)))].join(" ")).toBe("VA AVA AVL IL1 RID RIV I5 M2 DVA");
});
