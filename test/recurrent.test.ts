import { readFileSync } from "node:fs";
import { join } from "node:path";
import { replay, sweep, train, verify } from "salticid";
import { describe, expect, test } from "vitest";
import { architectureSchema, countWeights, modulesOf } from "../dist/brain/architecture.js";
import { readDiagnostics } from "../dist/brain/diagnostics.js";
import { decodeBrain } from "../dist/brain/file.js";
import { encodeNetwork } from "../dist/brain/network.js";
import { LANES } from "../dist/brain/wiring.js";
import { Arena } from "../dist/engine/arena.js";
import { Learner, Trainer } from "../dist/engine/generated/layout.js";
import { loadKernel } from "../dist/engine/node/load.js";
import { resolveOptions } from "../dist/engine/options.js";
import { registry } from "../dist/registry/index.js";
import { RolloutBuffer } from "../dist/train/rollout-buffer.js";
import { contentsOf, fileWith, scratch } from "./support";

const TINY = { ppo: { envs: 144, horizon: 8, minibatch: 1152 }, validation_episodes: 12, steps: 4 * 1152 };
const SAMPLE = "test/samples/brain-v2.safetensors";

describe("against PyTorch", () => {
  // The formulas of test/fixtures/record_torch.py.
  const STEPS = 16;
  const scatter = (index) => ((index * index * 31) % 2003) / 1001 - 1;
  const cases = Object.entries(JSON.parse(readFileSync("test/fixtures/torch.json", "utf8")));

  test.each(cases)("%s", (_, { signals, layers, last_logits, every_seventh_gradient }) => {
    const inputs = registry.signals.slice(0, signals);
    const architecture = architectureSchema.parse({ proposers: [{ name: "network", inputs, layers }] });
    const weights = Float32Array.from({ length: countWeights(modulesOf(architecture)) }, (_, at) => scatter(at) / 2);
    const arena = new Arena(loadKernel("lone"), resolveOptions({ envs: LANES }));
    const { heap, kernel } = arena;
    const shape = { horizon: STEPS, minibatch: STEPS * LANES, critic: [] };
    const { wiring, rolloutSteps, address, learners, gradient } = new RolloutBuffer(
      arena,
      architecture,
      shape,
      weights,
    );
    for (let step = 0; step < STEPS; step++) {
      for (let lane = 0; lane < LANES; lane++) {
        const set = (row, value) => rolloutSteps.set([value], (step * wiring.stepBytes + row) / 4 + lane);
        for (let signal = 0; signal < signals; signal++) {
          const value = scatter((step * signals + signal) * LANES + lane);
          set(4 * LANES * signal, Math.abs(value) > 0.6 ? value : 0);
        }
        set(wiring.proposerRows[0].kept, 1);
        set(wiring.rows.action, lane % 9);
        set(heap.read(address, Trainer.rewardThenAdvantage), 1);
        set(heap.read(address, Trainer.continues), (step + lane) % 11 === 0 ? 0 : 1);
      }
    }
    heap.fill(address, Trainer, { advantageScale: 1, clip: 1 });
    kernel.learn(address, 0);
    kernel.adamStep(address, 0, 1);

    const last = heap.read(learners[0], Learner.activations) + (STEPS - 1) * wiring.activationBytes;
    const activations = heap.array(Float32Array, wiring.activationBytes / 4, last);
    const logits = [0, 7, 14, 21, 28, 35, 42].flatMap((lane) => readDiagnostics(wiring, activations, lane).logits);
    expect(logits).toEqual(last_logits.map((logit) => expect.closeTo(logit, 4)));
    // A layer norm is never trained.
    if (layers.some(({ kind }) => kind === "layer_norm")) return;
    const own = wiring.reorder(gradient, "blocks").subarray(0, weights.length);
    expect([...own].filter((_, at) => at % 7 === 0)).toEqual(every_seventh_gradient.map((g) => expect.closeTo(g, 4)));
  });
});

describe("training with memory", () => {
  test.each([
    ["gru", "modular_recurrent"],
    ["lstm", "true_monolithic_matched"],
  ])("a %s in %s gives the same files on any threads and after an interruption", async (memory, variant) => {
    const recipe = { ...TINY, variant, brain: { memory }, ppo: { ...TINY.ppo, critic_memory: memory } };
    const [whole, out] = [scratch(), scratch()];
    await train(recipe, { out: whole, threads: 1 });
    const controller = new AbortController();
    const onProgress = ({ steps }) => steps >= recipe.steps / 2 && controller.abort();
    await expect(train(recipe, { out, threads: 2, signal: controller.signal, onProgress })).rejects.toThrow(/abort/);
    await train(recipe, { out, threads: 1 });
    expect(contentsOf(out)).toEqual(contentsOf(whole));
    expect(await verify(out)).toMatchObject({ ok: true });

    const [child, brainIn] = [scratch(), (folder) => decodeBrain(readFileSync(join(folder, "best.safetensors")), "")];
    await train({ ...recipe, seed: 1, steps: 0, init: { file: out } }, { out: child });
    expect(brainIn(child).weights).toEqual(brainIn(out).weights);
    await expect(train({ ...TINY, variant, init: { file: out }, ppo: {} }, { out: scratch() })).rejects.toThrow(
      `(${memory})`,
    );
  });

  test("learns", async () => {
    const ppo = { envs: 192, horizon: 16, minibatch: 768, critic: [16], critic_memory: "gru" };
    const brain = { rung: "A0", memory: "lstm", capacity: 0.07 };
    const { curve, best } = await train(
      { brain, ppo, steps: 3e5, validation_episodes: 48 },
      { out: scratch(), threads: 1 },
    );
    expect(best.return).toBeGreaterThan(curve[0].return + 15);
    expect(curve.at(-1).explained_variance).toBeGreaterThan(0.3);
  });

  test("a policy that has not moved has no KL and no clipping, and one that has, some", async () => {
    const lastPoint = async (learning_rate) => {
      const recipe = {
        ...TINY,
        steps: 2304,
        brain: { memory: "gru" },
        ppo: { ...TINY.ppo, learning_rate, clip: 0.01 },
      };
      return (await train({ ...recipe, world: { max_ticks: 5 } }, { out: scratch(), threads: 1 })).curve.at(-1);
    };
    expect(await lastPoint(0)).toMatchObject({ kl: expect.closeTo(0, 6), clip_fraction: 0 });
    const moved = await lastPoint(0.02);
    for (const key of ["kl", "clip_fraction", "value_loss"]) expect(moved[key], key).toBeGreaterThan(1e-4);
  });

  test.each([
    [{ brain: { memory: "gru" }, ppo: { minibatch: 768 } }, /minibatch: expected a multiple of 1536 \(whole rollouts/],
    [{ ppo: { critic: [], critic_memory: "gru" } }, /critic: expected a width/],
  ])("refuses %j", (recipe, message) => expect(train(recipe, { out: scratch() })).rejects.toThrow(message));
});

describe("a brain as a policy", () => {
  test.each([false, true])(
    "with memory and sample: %s, an episode is the same alone as after others",
    async (sample) => {
      const plan = { policy: SAMPLE, sample_actions: sample, seeds: "0..149", max_ticks: 40 };
      const { best, worst } = (await sweep(plan, { threads: 1 })).conditions[0];
      for (const episode of [best, worst]) {
        let last = null;
        for await (last of replay(plan, { seed: episode.seed }));
        expect(last.return).toBe(episode.return);
      }
      const meanOf = async (seeds) => (await sweep({ ...plan, seeds }, { threads: 1 })).conditions[0].mean_return;
      const inThirds = (await meanOf("0..47")) + (await meanOf("48..95")) + (await meanOf("96..143"));
      expect(await meanOf("0..143")).toBeCloseTo(inThirds / 3, 9);
    },
  );

  test("a sweep that samples differs from one that takes the best, and its bundle verifies", async () => {
    const out = scratch();
    const plan = { policy: "trained", grid: { sample_actions: [false, true] }, seeds: "0..99" };
    const [best, sampled] = (await sweep(plan, { out, threads: 1 })).conditions;
    expect(sampled.mean_return).not.toBe(best.mean_return);
    expect(await verify(out)).toMatchObject({ ok: true });
  });

  test("actions are drawn in proportion to their probabilities", async () => {
    const odds = [4, 2, 1, 1, 0, 0, 0, 0, 0];
    const weights = Float32Array.from(odds.flatMap((odd) => [0, odd ? Math.log(odd) : -30]));
    const network = {
      observe: ["hunger"],
      layers: [{ units: 9 }],
      weights: Buffer.from(weights.buffer).toString("base64"),
    };
    const policy = fileWith("odds.safetensors", encodeNetwork(network));
    const counts = odds.map(() => 0);
    for (let seed = 0; seed < 12; seed++)
      for await (const { action } of replay({ policy, sample_actions: true }, { seed }))
        if (action) counts[registry.actions.indexOf(action)]++;
    const total = counts.reduce((sum, count) => sum + count);
    expect(counts.map((count) => count / total)).toEqual(odds.map((odd) => expect.closeTo(odd / 8, 1)));
  });

  test("only a brain can sample", () =>
    expect(sweep({ policy: "forager", sample_actions: true })).rejects.toThrow(/sample_actions: expected a brain/));

  test("a file of format 2 opens", () => {
    const { architecture } = decodeBrain(readFileSync(SAMPLE), SAMPLE);
    expect(architecture.proposers[0].layers.map(({ kind }) => kind)).toEqual(["layer_norm", "gru", "lstm", undefined]);
  });

  test.each([
    [{ kind: "layer_norm", units: 5 }, /layers\[0\].units: expected 75/],
    [{ kind: "gru", units: 5, activation: "relu" }, /expected linear after a gru/],
    [{ units: 5, eps: 0.1 }, /eps: expected none/],
  ])("the layer %j is refused", (layer, message) => {
    expect(() => encodeNetwork({ layers: [layer, { units: 9 }], weights: "" })).toThrow(message);
  });
});
