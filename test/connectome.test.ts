import { cpSync, existsSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import * as fc from "fast-check";
import { replay, report, runExperiment, scenarios, sweep, testClaim, verify } from "salticid";
import { describe, expect, test } from "vitest";
import { resolveExperiment } from "../dist/connectome/experiment/experiment.js";
import { Trial } from "../dist/connectome/experiment/trial.js";
import { rewire } from "../dist/connectome/null-models.js";
import { sourceOf } from "../dist/spiking/graph.js";
import { CHANNELS } from "../dist/spiking/policy-file.js";
import { check, cli, cliJson, contentsOf, fileWith, MAIN, scratch, startNode } from "./support";

/** Every neuron on every step, stage by stage: the plain meaning of what the kernel does lazily. */
function simulate({ neurons, edges, driven, kicks, steps, parameters: p }) {
  const [a, b] = [Math.exp(-0.1 / p.tau_membrane_ms), Math.exp(-0.1 / p.tau_synapse_ms)];
  const c = ((a - b) * p.tau_synapse_ms) / (p.tau_membrane_ms - p.tau_synapse_ms);
  const [v, g, last] = [-52, 0, -1e9].map((value) => Array(neurons).fill(value));
  const fired = [];
  for (let t = 0; t < steps; t++) {
    const open = v.map((_, i) => t - last[i] >= (driven.includes(i) ? 0 : Math.round(p.refractory_ms / 0.1)));
    for (const i of v.keys()) if (open[i]) [v[i], g[i]] = [-52 + (v[i] + 52) * a + g[i] * c, g[i] * b];
    fired.push([...v.keys()].filter((i) => open[i] && v[i] > p.threshold_mv));
    for (const i of fired[t]) [last[i], open[i], v[i], g[i]] = [t, false, p.reset_mv, 0];
    for (const [e, post] of edges.post.entries())
      if (open[post] && fired[t - Math.round(p.delay_ms / 0.1)]?.includes(edges.pre[e]))
        g[post] += edges.sign[e] * edges.count[e] * 0.275;
    for (const [k, i] of kicks.neuron.entries()) if (kicks.step[k] === t && open[i]) v[i] += p.kick_mv;
  }
  return { spikes: { step: fired.flatMap((all, t) => all.map(() => t)), neuron: fired.flat() }, v };
}

const columns = (rows, ...keys) => Object.fromEntries(keys.map((key, at) => [key, rows.map((row) => row[at])]));
const anyNeuron = fc.nat(5).map((n) => n * 13);
const anyCase = fc.record({
  neurons: fc.constant(70),
  steps: fc.constant(400),
  edges: fc
    .uniqueArray(fc.tuple(anyNeuron, anyNeuron, fc.integer({ min: 1, max: 400 }), fc.constantFrom(1, 1, 0, -1)), {
      selector: ([a, b]) => `${a} ${b}`,
      minLength: 8,
      maxLength: 24,
    })
    .map((rows) => columns(rows, "pre", "post", "count", "sign")),
  driven: fc.uniqueArray(anyNeuron, { maxLength: 2 }),
  kicks: fc
    .array(fc.tuple(fc.nat(399), anyNeuron), { minLength: 10, maxLength: 40 })
    .map((rows) => columns(rows, "step", "neuron")),
  parameters: fc.record({
    tau_membrane_ms: fc.constantFrom(20, 2, 0.2),
    tau_synapse_ms: fc.constantFrom(5, 30, 0.15),
    reset_mv: fc.constantFrom(-52, -60, -44),
    threshold_mv: fc.constantFrom(-45, -45, -51.3, -53),
    refractory_ms: fc.constantFrom(2.2, 0, 0.1),
    delay_ms: fc.constantFrom(1.8, 0, 7),
    kick_mv: fc.constantFrom(68.75, 4.1, -9),
  }),
});

const NOISY = {
  circuit: {
    input: { size: 6, to: { hub: 40, side: 40 } },
    hub: { size: 2, to: { out: 150, idle: 140 } },
    side: { size: 2, to: { idle: 150 } },
    weak: { size: 5, to: { idle: 3 } },
    idle: { size: 2 },
    out: { size: 2, role: "motor" },
  },
  drive: [{ neurons: "input" }],
  steps: 2000,
};

describe("dynamics", () => {
  test("skipping idle neurons changes no spike and no voltage", () =>
    check(
      fc.property(anyCase, async (given) => {
        const [run] = (await runExperiment(given, { spikes: true })).runs;
        const { spikes, v } = simulate(given);
        expect(run.spikes).toEqual(spikes);
        expect(run.final.v_mv).toEqual(v.map((value) => expect.closeTo(value, 7)));
      }),
      80,
    ));

  test("resuming from a checkpoint is bit-identical, and one of another experiment is refused", () =>
    check(
      fc.property(anyCase, fc.integer({ min: 1, max: 399 }), (given, checkpoint_steps) => {
        const config = { ...given, checkpoint_steps, drive: [{ neurons: [0], rate_hz: 300 }] };
        const [first, second, other] = [0, 0, 1].map((seed) => new Trial(resolveExperiment({ ...config, seed }, ".")));
        first.begin(0, 5);
        Array.from(first.playStretch());
        second.resume(first.checkpoint());
        expect(() => other.resume(first.checkpoint())).toThrow(/another experiment/);
        for (const trial of [first, second]) while (!trial.finished) Array.from(trial.playStretch());
        expect(second.checkpoint()).toEqual(first.checkpoint());
      }),
    ));

  test("the tiny experiment spikes at 1, 62 and 123, and its relay is needed", () => {
    const { runs } = cliJson("connectome", "run", "examples/connectome/tiny.yaml", "--spikes");
    expect(runs[0].spikes).toEqual({ step: [1, 62, 123], neuron: [0, 1, 2] });
    expect(runs.map(({ lesion_effect, spikes }) => [lesion_effect, spikes.step.length])).toEqual([
      [0, 3],
      [1, 2],
      [1, 1],
    ]);
  });

  test("drawn kicks come at their rate, are shared by paired runs, and differ between seeds and trials", async () => {
    const config = { ...NOISY, trials: 20, runs: [{ name: "intact" }, { name: "lesioned", silence: "hub" }] };
    const { runs, digest } = await runExperiment(config, { spikes: true });
    const [intact, lesioned] = runs.map(({ spikes }) => spikes.step.filter((_, at) => spikes.neuron[at] < 6));
    expect(lesioned).toEqual(intact);
    expect(intact.length / (6 * 20 * 0.2) / 150).toBeCloseTo(1, 1);
    expect(new Set(runs[0].digests).size).toBe(20);
    expect((await runExperiment({ ...config, seed: 1 })).digest).not.toBe(digest);
  });

  test("a control lesion takes other neurons or edges of the same weight", async () => {
    const runs = [
      { name: "hub", ablate: { type: "hub" }, matched_control: true },
      { name: "edges", cut: { from: "hub", to: { role: "motor" } }, matched_control: true },
    ];
    const { runs: resolved, graph } = resolveExperiment({ ...NOISY, runs }, ".");
    expect([...resolved[3].lesion.ablate].sort()).toEqual([8, 9]);
    expect([...resolved[4].lesion.edges].map((edge) => sourceOf(graph, edge)).sort()).toEqual([6, 6, 7, 7]);
    const result = await runExperiment({ ...NOISY, runs, trials: 3 });
    const whole = result.runs[2].readout_spikes.mean;
    expect(whole).toBeGreaterThan(5);
    expect(result.runs.map(({ lesion_effect }) => lesion_effect)).toEqual([whole, whole, 0, 0, 0]);
  });

  test("FlyBrain's simple model runs from its own keys", async () => {
    const circuit = { sensor: { to: { relay: 4 } }, relay: { to: { motor: 4 } }, motor: { role: "motor" } };
    const constants = { dt_ms: 1, tau_ms: 2, rest_mv: 0, reset_mv: 0, threshold_mv: 1, synaptic_scale: 0.5 };
    const stimuli = [2, 3].map((step) => ({ step, neuron_id: 0, current: 1.5 }));
    const { runs } = await runExperiment(
      { circuit, steps: 9, ...constants, stimuli, lesion_cell_types: ["relay"] },
      { spikes: true },
    );
    expect(runs.map(({ spikes, lesion_effect }) => [spikes.step, lesion_effect])).toEqual([
      [[3], 1],
      [[3, 4, 5], 0],
    ]);
  });

  test.each([
    ["parameters: { tau_synapse_ms: 20 }", /:3: parameters.tau_synapse_ms: expected another value/],
    ["parameters: { delay_ms: 1.85 }", /:3: parameters.delay_ms: expected a whole number of steps/],
    ["runs: [{ name: x, silence: relai }]", /:3: runs\[0\].silence: .*did you mean "relay"/],
    ["driven: [720575940624963786]", /got "720575940624963786"/],
  ])("%s is refused with its line", (line, message) => {
    const { status, stderr } = cli(
      "connectome",
      "run",
      fileWith("x.yaml", `circuit: { relay: {} }\nsteps: 5\n${line}`),
    );
    expect([status, stderr]).toEqual([2, expect.stringMatching(message)]);
  });
});

describe("learning", () => {
  function learned(phases, learning = {}) {
    const circuit = { kc: { to: { mbon: 1 } }, mbon: {}, dan: { to: { mbon: 1 } } };
    const anatomy = { kenyon_cells: "kc", output_neurons: "mbon", reward: "dan", ...learning };
    const trial = new Trial(resolveExperiment({ circuit, learning: anatomy, steps: 500, phases }, "."));
    for (trial.begin(0, 0); !trial.finished;) Array.from(trial.playStretch());
    return trial.mushroom;
  }
  const cue = { name: "cue", kicks: { step: [0], neuron: ["kc"] } };
  const reward = { name: "reward", reinforce: "reward" };

  test("a Kenyon cell's spike and then dopamine give the reference multiplier, unless frozen or unrecruited", () => {
    expect(learned([cue, reward]).multipliers[0]).toBeCloseTo(0.952439, 6);
    expect(learned([cue, { ...reward, learn: false }]).multipliers).toEqual([1]);
    expect(learned([cue, { name: "idle", drive: [{ neurons: "dan" }] }]).multipliers).toEqual([1]);
  });

  test("the slow traces follow pairing, and nitric oxide opposes them", () => {
    const paired = [{ ...cue, reinforce: "reward" }];
    const x = (1 - Math.exp((-4.3 * 0.05) / 60)) * (1 - Math.exp(-0.05 / 30));
    const y = (1 - Math.exp((-0.96 * 0.05) / 60)) * (1 - Math.exp(-0.05 / 600));
    expect(learned(paired).multipliers[0]).toBeCloseTo(0.95 * (1 - x), 14);
    expect(learned(paired, { nitric_oxide: "dan" }).multipliers[0]).toBeCloseTo(0.95 * (1 - x) * (1 + y), 14);
  });

  test("pairing one cue changes the response to it alone", async () => {
    const { runs } = await runExperiment("examples/connectome/conditioning.yaml");
    const [intact, lesioned] = runs.map(({ phases }) => phases.map(({ readout_spikes }) => readout_spikes.mean));
    expect(intact[3]).toBeLessThan(intact[0] / 2);
    expect([intact[4], lesioned[3]]).toEqual([intact[1], intact[0]]);
  });

  test("rewiring keeps every degree, and makes no pair twice", () => {
    const pairs = Array.from({ length: 60 }, (_, edge) => [edge >> 1, 30 + ((edge * 7) % 10), 1, 1]);
    const { graph } = resolveExperiment(
      { neurons: 40, steps: 1, edges: columns(pairs, "pre", "post", "count", "sign") },
      ".",
    );
    const { graph: copy, changed } = rewire(graph, [...pairs.keys()], 1);
    expect(copy.targets.toSorted()).toEqual(graph.targets.toSorted());
    expect(new Set(Array.from(copy.targets, (target, edge) => `${edge >> 1} ${target}`)).size).toBe(60);
    expect(changed).toBeGreaterThan(0.8);
  });
});

describe("a folder of results", () => {
  test("is the same after a kill and on any threads, verifies, is drawn, and is never overwritten", async () => {
    const file = fileWith(
      "long.json",
      JSON.stringify({ ...NOISY, steps: 200_000, checkpoint_steps: 20_000, trials: 3 }),
    );
    const [whole, out] = [scratch(), scratch()];
    await runExperiment(file, { out: whole, threads: 2 });
    const child = startNode(MAIN, "connectome", "run", file, "--out", out, "--threads=1");
    while (!existsSync(join(out, "spikes")) || readdirSync(join(out, "spikes")).length < 3) await setTimeout(2);
    child.kill("SIGKILL");
    await new Promise((resolve) => child.on("exit", resolve));
    expect(existsSync(join(out, "manifest.json"))).toBe(false);
    await runExperiment(file, { out });
    expect({ ...contentsOf(out), "manifest.json": "" }).toEqual({ ...contentsOf(whole), "manifest.json": "" });
    await expect(runExperiment(NOISY, { out })).rejects.toThrow(/holds a different experiment/);
    expect(await verify(out)).toMatchObject({ ok: true, rerun_episodes: 1 });
    expect(readFileSync(await report(out), "utf8")).toContain("Active neuron");
    writeFileSync(join(out, "rates.parquet"), "");
    expect((await verify(out)).problems).toEqual([expect.stringContaining("rates.parquet")]);
  });

  test("of format 1 opens, and so do a snapshot, a checkpoint and a policy", async () => {
    const samples = "test/samples";
    expect(await verify(`${samples}/experiment-v1`)).toMatchObject({ ok: true });
    const config = {
      snapshot: `${samples}/graph-v1.connectome`,
      steps: 300,
      driven: "sensor",
      kicks: { step: [0], neuron: ["sensor"] },
    };
    expect((await runExperiment(config, { spikes: true })).runs[0].spikes.id.at(-1)).toBe("720575940624963789");
    const out = scratch();
    cpSync(`${samples}/unfinished-experiment-v1`, out, { recursive: true });
    const held = JSON.parse(readFileSync(join(out, "experiment.json"), "utf8")).config;
    expect((await runExperiment(held, { out })).digest).toBe((await runExperiment(held)).digest);
    expect(await verify(`${samples}/spiking-bundle-v1`, { sample: "all" })).toMatchObject({ ok: true });
  });
});

describe("the shipped circuit", () => {
  test("forages by smell and sight, and flees", async () => {
    const unwary = ["predator_dx", "predator_dy", "predator_smell_dx", "predator_smell_dy"];
    const conditions = { control: {}, senseless: { lesion: ["smell", "vision"] }, unwary: { lesion: unwary } };
    const plan = { policy: "circuit", seeds: "0..49", max_ticks: 60, predators: ["olfactory_hunter"], conditions };
    const [intact, senseless, bold] = (await sweep(plan)).conditions;
    expect(CHANNELS.size).toBe(17 * 4 + 41);
    expect(intact.metrics.meals.mean).toBeGreaterThan(2 * senseless.metrics.meals.mean);
    expect(bold.effects.bites.low).toBeGreaterThan(0);
  });

  test("carries its learning through a seed, in sweeps and replays alike, and is labelled", async () => {
    const [plan, out] = [{ policy: "circuit", seeds: "0..2", episodes: 4, max_ticks: 50 }, scratch()];
    const [{ name, best, worst }] = (await sweep(plan, { out })).conditions;
    expect(name).toBe("circuit (arbitrary-mapping)");
    expect(await verify(out, { sample: 3 })).toMatchObject({ ok: true });
    for (const { seed, episode, return: expected } of [best, worst]) {
      let last = null;
      for await (last of replay(out, { seed, episode }));
      expect([last.return, last.activity.spikes.step.length > 0]).toEqual([expected, true]);
    }
    const { scenarios: scores } = await scenarios({
      policy: "circuit",
      scenarios: ["open_field_foraging_to_meal"],
      episodes: 8,
    });
    expect(scores[0].success).toBeGreaterThan(0);
  });

  test("is run beside its four controls, and a claim needs every condition", async () => {
    const short = { max_ticks: 40 };
    const study = {
      seeds: "0..1",
      training_episodes: 3,
      holdout_episodes: 1,
      training: [short],
      food: [short],
      threat: [short],
    };
    const { behavioral_claim_allowed, failures, lives } = await testClaim("circuit", study);
    expect(behavioral_claim_allowed).toBe(false);
    expect(failures).toEqual(
      expect.arrayContaining(["seeds", "food worlds that were trained in", "worlds without gusts of smell"]),
    );
    expect(failures.filter((failure) => failure.startsWith("lives"))).toEqual([]);
    const multipliers = lives.slice(0, 4).map(({ mean_multiplier }) => mean_multiplier);
    expect(multipliers).toEqual([expect.toSatisfy((value) => value > 0.1 && value < 1), 1, 1, 0]);
  });
});
