// The kernel's shortcuts: two ways of stepping, and edges that threads share.

import { readFileSync } from "node:fs";
import * as fc from "fast-check";
import { expect, test } from "vitest";
import { resolveExperiment } from "../dist/connectome/experiment/experiment.js";
import { sharedAmong } from "../dist/connectome/experiment/sharing.js";
import { Trial } from "../dist/connectome/experiment/trial.js";

const [NEURONS, STEPS] = [61, 900];

/** Quiet, then a storm of kicks, and then quiet again, so that the kernel changes its way of stepping and back. */
const configs = fc
  .record({
    edges: fc.uniqueArray(
      fc.tuple(fc.integer({ min: 0, max: NEURONS - 1 }), fc.nat(NEURONS - 1), fc.integer({ min: -90, max: 90 })),
      { minLength: 200, maxLength: 400, selector: ([pre, post]) => pre * NEURONS + post },
    ),
    delay_ms: fc.constantFrom(0, 0.1, 1.8),
    refractory_ms: fc.constantFrom(0, 2.2, 15),
    reset_mv: fc.constantFrom(-52, -60, -46),
    tau_synapse_ms: fc.constantFrom(5, 30),
  })
  .map(({ edges, ...parameters }) => {
    const step = [3, 40, ...Array.from({ length: 600 }, (_, at) => 200 + (at >> 1)), 800];
    const all = [[0, 1, 70], ...edges.filter(([pre, post]) => pre !== 0 || post !== 1)] as typeof edges;
    return {
      neurons: NEURONS,
      edges: {
        pre: all.map(([pre]) => pre),
        post: all.map(([, post]) => post),
        count: all.map(([, , signed]) => Math.abs(signed) || 1),
        sign: all.map(([, , signed]) => Math.sign(signed)),
      },
      parameters,
      steps: STEPS,
      kicks: { step, neuron: step.map((_, at) => (7 * at) % NEURONS) },
      runs: [{ name: "lesioned", ablate: [5], silence: [6] }],
    };
  });
type Config = typeof configs extends fc.Arbitrary<infer Value> ? Value : never;

/** Every neuron on every step, as docs/connectomes.md has it. */
function plainSpikes({ edges, parameters, kicks }: Config): string[] {
  const { tau_synapse_ms: tau, reset_mv } = parameters;
  const [a, b] = [Math.exp(-0.1 / 20), Math.exp(-0.1 / tau)];
  const c = ((a - b) * tau) / (20 - tau);
  const [delay, pause] = [Math.round(parameters.delay_ms / 0.1), Math.round(parameters.refractory_ms / 0.1)];
  const cells = Array.from({ length: NEURONS }, () => ({ v: 0, g: 0, opensAt: 0 }));
  const volleys: number[][] = [];
  for (let step = 0; step < STEPS; step++) {
    const ifOpen = (neuron = 0) => cells.slice(neuron, neuron + 1).filter(({ opensAt }) => step >= opensAt);
    volleys.push(
      cells.flatMap((cell, neuron) => {
        if (step < cell.opensAt) return [];
        [cell.v, cell.g] = [cell.v * a + cell.g * c, cell.g * b];
        if (cell.v <= 7 || neuron === 5) return [];
        Object.assign(cell, { v: reset_mv + 52, g: 0, opensAt: step + Math.max(1, pause) });
        return [neuron];
      }),
    );
    const senders = new Set(volleys[step - delay]);
    edges.pre.forEach((pre, edge) => {
      if (senders.has(pre) && pre !== 6)
        for (const cell of ifOpen(edges.post[edge]))
          cell.g += (edges.sign[edge] ?? 0) * (edges.count[edge] ?? 0) * 0.275;
    });
    kicks.step.forEach((due, at) => {
      if (due === step) for (const cell of ifOpen(kicks.neuron[at])) cell.v += 68.75;
    });
  }
  return volleys.flatMap((volley, step) => volley.map((neuron) => `${step}:${neuron}`));
}

function spikesOf(trial: Trial): string[] {
  const spikes: string[] = [];
  while (!trial.finished)
    for (const { step, neuron } of trial.playStretch())
      for (const [at, own] of step.entries()) spikes.push(`${own}:${neuron[at]}`);
  return spikes;
}

function begun(experiment: ConstructorParameters<typeof Trial>[0]): Trial {
  const trial = new Trial(experiment);
  trial.begin(
    experiment.runs.findIndex(({ name }) => name === "lesioned"),
    0,
  );
  return trial;
}

test("spikes are those of the plain rules, as activity rises and falls", async () => {
  await fc.assert(
    fc.property(configs, (config) => {
      expect(spikesOf(begun(resolveExperiment(config, ".")))).toEqual(plainSpikes(config));
    }),
    { seed: 1, numRuns: 25 },
  );
});

test("a checkpoint in the midst of a storm resumes bit for bit", async () => {
  const ways = new Set<boolean>();
  for (const config of await fc.sample(configs, { seed: 2, numRuns: 8 })) {
    const experiment = resolveExperiment({ ...config, checkpoint_steps: 333 }, ".");
    const [stopped, resumed] = [begun(experiment), new Trial(experiment)];
    Array.from(stopped.playStretch());
    ways.add(stopped.simulator.save().eager);
    resumed.resume(stopped.checkpoint());
    const whole = begun(resolveExperiment(config, "."));
    expect(spikesOf(resumed)).toEqual(spikesOf(whole).filter((spike) => Number.parseInt(spike, 10) >= 333));
    expect(resumed.simulator.voltages()).toEqual(whole.simulator.voltages());
  }
  expect(ways).toEqual(new Set([false, true]));
});

test("a checkpoint of format 3 resumes", () => {
  const circuit = { noise: { size: 8, to: { relay: 30 } }, relay: { size: 4 } };
  const drive = [{ neurons: "noise", rate_hz: 900 }];
  const experiment = resolveExperiment({ circuit, drive, steps: 200, checkpoint_steps: 100 }, ".");
  const [whole, resumed] = [new Trial(experiment), new Trial(experiment)];
  whole.begin(0, 0);
  Array.from(whole.playStretch());
  resumed.resume(readFileSync("test/samples/checkpoint-v3.bin"));
  expect(resumed.simulator.save()).toMatchObject({ step: 100, eager: true });
  expect(spikesOf(resumed)).toEqual(spikesOf(whole));
});

test("networks that share their edges keep their own state, and one too many gets a copy", async () => {
  const [config] = await fc.sample(configs, { seed: 3, numRuns: 1 });
  const learning = { kenyon_cells: [0], output_neurons: [1], reward: [2], routes: [{ from: [2], to: [1] }] };
  const alone = resolveExperiment({ ...config, learning, window_ms: 10, reinforce: "reward" }, ".");
  const shared = sharedAmong(2, alone);
  const trials = [begun(shared), begun(shared), begun(shared)];
  expect(trials.map(({ simulator }) => simulator.heap.memory === shared.shared?.memory)).toEqual([true, true, false]);
  const lone = begun(alone);
  const expected = [spikesOf(lone), lone.meanMultiplier, lone.simulator.voltages()];
  expect(lone.meanMultiplier).toBeLessThan(1);
  for (const trial of trials)
    expect([spikesOf(trial), trial.meanMultiplier, trial.simulator.voltages()]).toEqual(expected);
});
