import { cpSync, readFileSync } from "node:fs";
import { join } from "node:path";
import * as fc from "fast-check";
import { evaluate, replay, sweep, train } from "salticid";
import { describe, expect, test } from "vitest";
import { blocksOf, countWeights, modulesOf } from "../dist/brain/architecture.js";
import { VARIANTS } from "../dist/brain/design.js";
import { decodeBrain } from "../dist/brain/file.js";
import { Learner, Trainer } from "../dist/engine/generated/layout.js";
import { prepareRound } from "../dist/train/ppo.js";
import { trainedModules } from "../dist/train/rollout-buffer.js";
import { loadRun } from "../dist/train/train.js";
import { check, cli, contentsOf, fileWith, scratch } from "./support";

const TINY = { ppo: { envs: 96, horizon: 16, minibatch: 768 }, validation_episodes: 24, steps: 6 * 96 * 16 };
const brainIn = (folder, name = "latest") => decodeBrain(readFileSync(join(folder, `${name}.safetensors`)), name);

async function trained(recipe = {}, options = {}) {
  const out = scratch();
  await train({ ...TINY, ...recipe }, { out, threads: 1, ...options });
  return out;
}

test.each([
  ["modular_full", null],
  ["true_monolithic_matched", null],
  ["modular_recurrent", null],
  ["fixed_arbitration_baseline", null],
  ["modular_recurrent", "gru"],
  ["true_monolithic_matched", "lstm"],
])("the gradient of %s with memory %s is that of its loss, in every layer", async (variant, memory) => {
  // Clipping has corners, where differences are no guide to gradients.
  const ppo = { envs: 48, horizon: 16, minibatch: 768, clip: 10, critic_memory: memory };
  const { buffer, recipe, architecture } = await loadRun({ variant, ppo, brain: { multipliers: [0.5, 1], memory } });
  const { heap, kernel } = buffer.arena;
  prepareRound(buffer, recipe, 0);
  kernel.rollOut(buffer.address, 0);
  heap.fill(buffer.address, Trainer, { advantageMean: 0, advantageScale: 1 });
  buffer.order.set([...buffer.order.keys()]);
  const loss = () =>
    buffer.learners.reduce((sum, learner, index) => {
      kernel.learn(buffer.address, index);
      return sum + heap.read(learner, Learner.loss);
    }, 0);
  loss();
  kernel.adamStep(buffer.address, 0, 1);
  const [gradient, weights] = [buffer.gradient.slice(), buffer.weights.slice()];

  for (const { name, first, end } of blocksOf(trainedModules(architecture, recipe.ppo.critic, memory))) {
    const length = Math.hypot(...gradient.subarray(first, end));
    const lossAlong = (distance) => {
      buffer.weights.set(
        weights.map((w, at) => (at >= first && at < end ? w + (distance * gradient[at]) / length : w)),
      );
      return loss();
    };
    expect((lossAlong(0.004) - lossAlong(-0.004)) / 0.008 / length, name).toBeCloseTo(1, 1);
  }
});

test("every variant trains, and matched monoliths have about as many weights as A4", async () => {
  const sizes = {};
  const ppo = { envs: 48, horizon: 16, minibatch: 768, epochs: 1 };
  for (const variant of Object.keys(VARIANTS)) {
    const { architecture } = brainIn(await trained({ variant, ppo, steps: 1, validation_episodes: 1 }));
    sizes[variant] = countWeights(modulesOf(architecture));
  }
  expect(sizes.modular_full).toBe(8852);
  expect(sizes.monolithic_matched / 8852).toBeCloseTo(1, 1);
  expect(sizes.true_monolithic_matched / 8852).toBeCloseTo(1, 1);
});

describe("training", () => {
  test("gives the same files on any threads and after an interruption, and other weights from another seed", async () => {
    const recipe = { ...TINY, variant: "modular_recurrent", world: { noise: "low", map: { pool: "0..3" } } };
    const [whole, out] = [await trained(recipe), scratch()];
    const controller = new AbortController();
    const onProgress = ({ steps }) => steps >= recipe.steps / 2 && controller.abort();
    await expect(train(recipe, { out, threads: 2, signal: controller.signal, onProgress })).rejects.toThrow(/abort/);
    expect(await train(recipe, { out, threads: 3 })).toMatchObject({ resumed_steps: recipe.steps / 2 });
    expect(contentsOf(out)).toEqual(contentsOf(whole));
    expect(brainIn(await trained({ ...recipe, seed: 1 })).weights).not.toEqual(brainIn(whole).weights);
    expect(brainIn(whole).history.holdout_worlds[0].map.pool).toBe("2000000000..2000000003");

    await expect(train({ ...recipe, seed: 1 }, { out })).rejects.toThrow(/holds a different run: .*seed/);
    expect(contentsOf(out)).toEqual(contentsOf(whole));
  });

  test("learns, and evaluating changes nothing", async () => {
    const out = scratch();
    const { curve, best } = await train({ steps: 5e5, validation_episodes: 96, ppo: { envs: 384 } }, { out });
    expect(best.return).toBe(Math.max(...curve.map((point) => point.return)));
    const before = contentsOf(out);
    const { conditions } = await evaluate(out, { seeds: "0..499" });
    const returnOf = (wanted) => conditions.find(({ name }) => name === wanted).mean_return;
    expect(returnOf("brain")).toBeGreaterThan(returnOf("stay") + 15);
    expect(contentsOf(out)).toEqual(before);
    await expect(evaluate(out, { seeds: "1000000000" })).rejects.toThrow(/expected holdout seeds/);
  });

  test("can start from chosen modules of another brain", async () => {
    const donor = await trained();
    const own = brainIn(await trained({ seed: 1, steps: 0, init: { file: donor, modules: ["sleep_center"] } }));
    const given = brainIn(donor, "best").weights;
    const copied = blocksOf(modulesOf(own.architecture)).filter(({ first, end }) =>
      own.weights.subarray(first, end).every((weight, at) => weight === given[first + at]),
    );
    expect(copied.map(({ name }) => name)).toEqual(["sleep_center.0", "sleep_center.1"]);
  });

  test("carries on from a checkpoint of format 1", async () => {
    const out = scratch();
    cpSync("test/samples/training-v1", out, { recursive: true });
    const recipe = JSON.parse(readFileSync("test/samples/training-v1.json", "utf8"));
    expect(await train(recipe, { out })).toMatchObject({ resumed_steps: 768, steps: 1536 });
  });
});

describe("a brain as a policy", () => {
  test("plays the same alone in a replay as among others in a sweep, with its diagnostics", async () => {
    const plan = { policy: await trained({ variant: "modular_recurrent" }), reflexes: 1, seeds: "0..199" };
    const { best } = (await sweep(plan)).conditions[0];
    let last = null;
    for await (last of replay(plan, { seed: best.seed })) {
      if (!last.brain) continue;
      const { logits, proposers } = last.brain;
      expect(Object.values(proposers).reduce((sum, { share }) => sum + share, 0)).toBeCloseTo(1);
      expect(logits).toHaveLength(9);
    }
    expect(last.return).toBe(best.return);
  });

  test("a proposer reads only its own interface", async () => {
    const ungated = async (lesion) => {
      for await (const { brain } of replay({ policy: "trained", lesion }, { seed: 1 }))
        if (brain)
          return ["visual_cortex", "sensory_cortex"].map((name) => {
            const { gated_logits, gate } = brain.proposers[name];
            return gated_logits[0] / gate;
          });
    };
    const [intact, anosmic] = [await ungated([]), await ungated(["smell"])];
    expect(anosmic[0]).toBeCloseTo(intact[0], 4);
    expect(anosmic[1]).not.toBeCloseTo(intact[1], 4);
  });

  test("the shipped one outscores the forager", async () => {
    const [brain, forager] = (await evaluate("trained", { seeds: "0..999" })).conditions;
    expect(brain.survival_rate).toBeGreaterThan(0.9);
    expect(brain.mean_return).toBeGreaterThan(forager.mean_return);
  });

  test("a damaged file is refused, or differs only in its notes", async () => {
    const sample = readFileSync("test/samples/training-v1/best.safetensors");
    const { weights } = decodeBrain(sample, "sample");
    await check(
      fc.property(fc.nat(sample.length - 1), fc.integer({ min: 1, max: 255 }), fc.boolean(), (at, flip, cut) => {
        const bytes = new Uint8Array(sample);
        bytes[at] ^= flip;
        let outcome = null;
        try {
          outcome = decodeBrain(cut ? bytes.subarray(0, at) : bytes, "sample").weights;
        } catch (error) {
          expect(["BAD_FILE", "INCOMPATIBLE"]).toContain(error.code);
          return;
        }
        expect(outcome).toEqual(weights);
      }),
      300,
    );
    const { status, stderr } = cli("sweep", "--policy", fileWith("notes.txt", "hello"));
    expect([status, stderr]).toEqual([2, expect.stringMatching(/notes.txt is not a usable/)]);
  });
});
