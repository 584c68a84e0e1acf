// Holds the built package to recordings of other simulators. Each check takes one case, and throws at a difference.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { gunzipSync } from "node:zlib";
import { registry, VectorEnv } from "salticid";
import { resolveExperiment } from "../../dist/connectome/experiment/experiment.js";
import { Trial } from "../../dist/connectome/experiment/trial.js";
import { Diagnostician } from "../../dist/rollout/diagnoses.js";
import { feelingsOf } from "../../dist/rollout/felt.js";

const SIGNAL_TOLERANCE = 1e-6;
const REWARD_TOLERANCE = 1e-5;
const VOLTAGE_TOLERANCE_MV = 1e-6;
/** Slots per episode in a batch; odd, so that threads get unequal shares. */
const COPIES = 11;
/** Before the shortest recorded episode ends. */
const SNAPSHOT_TICK = 17;
const STAY = registry.actions.indexOf("STAY");

/** Every recording in a folder, with its `file` name and `path`. */
export function casesIn(folder) {
  const files = readdirSync(folder).filter((name) => name.endsWith(".json.gz"));
  assert.ok(files.length > 0, `no recordings in ${folder}`);
  return files.map((file) => {
    const path = join(folder, file);
    return { file, path, recorded: JSON.parse(gunzipSync(readFileSync(path))) };
  });
}

/** Compares one row of a flat table with its recording. NaN is never close. */
function assertRow(table, row, recorded, tolerance, nameOf) {
  for (let column = 0; column < recorded.length; column++) {
    const value = table[row * recorded.length + column];
    if (!(Math.abs(value - recorded[column]) <= tolerance))
      assert.fail(`${nameOf(column)} is ${value}, but was recorded as ${recorded[column]}`);
  }
}

function assertTick(env, options, slot, { episode, actions, observations, rewards, components, terminated }, tick) {
  const assertValues = (table, names, recorded, tolerance) => {
    assert.equal(recorded.length, names.length);
    assertRow(table, slot, recorded, tolerance, (at) => `episode ${episode}, slot ${slot}, tick ${tick}: ${names[at]}`);
  };
  const ended = tick === actions.length;
  const seen = ended && options.autoreset === "same_step" ? env.finalObservations : env.observations;
  assertValues(seen, registry.signals, observations[tick], SIGNAL_TOLERANCE);
  if (tick === 0) return;
  if (options.rewardComponents) {
    const recorded = registry.rewardComponents.map((name) => components[tick - 1][name] ?? 0);
    assertValues(env.rewardComponents, registry.rewardComponents, recorded, REWARD_TOLERANCE);
  }
  assertValues(env.rewards, ["reward"], [rewards[tick - 1]], REWARD_TOLERANCE);
  assertValues(env.terminated, ["terminated"], [Number(ended && terminated)], 0);
  assertValues(env.truncated, ["truncated"], [Number(ended && !terminated)], 0);
}

/** Replays `episodes` side by side, moving to a restored snapshot after `snapshotTick` if that is given. */
async function replayBatch({ world, seed }, episodes, { snapshotTick, ...options }) {
  let env = await VectorEnv.create({ ...options, world, envs: episodes.length });
  try {
    env.reset({ seed, episodes: episodes.map(({ episode }) => episode) });
    for (let tick = 0; ; tick++) {
      for (const [slot, episode] of episodes.entries())
        if (tick <= episode.actions.length) assertTick(env, options, slot, episode, tick);
      if (episodes.every(({ actions }) => tick >= actions.length)) return;
      if (tick === snapshotTick) {
        const original = env;
        env = await VectorEnv.restore(original.snapshot(), { threads: 1 });
        await original.close();
      }
      env.step(episodes.map(({ actions }) => actions[tick] ?? STAY));
    }
  } finally {
    await env.close();
  }
}

/** Every signal, reward and ending of a BIONG case: alone, in a batch on two threads, and across a snapshot. */
export async function checkEpisodes(recorded) {
  assert.ok(recorded.episodes.length > 0);
  for (const episode of recorded.episodes)
    await replayBatch(recorded, [episode], { autoreset: "disabled", rewardComponents: true });
  const batch = Array.from({ length: COPIES }, () => recorded.episodes).flat();
  await replayBatch(recorded, batch, { autoreset: "same_step", threads: 2 });
  await replayBatch(recorded, batch, { autoreset: "next_step", threads: 1, snapshotTick: SNAPSHOT_TICK });
}

/**
 * With every extension on, a BIONG case must keep its signals and rewards to the bit.
 * Returns, for each episode, the set of findings in its control signals.
 */
export async function checkExtensions({ file, recorded: { world, seed, episodes } }) {
  const names = registry.signalsOf(["control"]);
  const settings = [{}, { aversion: {}, control: {}, a5: {}, lifetime: 0 }, { control: {}, lifetime: 0 }];
  const envs = await Promise.all(settings.map((extensions) => VectorEnv.create({ world: { ...world, extensions } })));
  const [plain, all, controlled] = envs;
  try {
    return episodes.map(({ episode, actions }, index) => {
      const diagnostician = new Diagnostician();
      for (const env of envs) env.reset({ ...(index === 0 && { seed }), episodes: [episode] });
      for (let tick = 0; tick <= actions.length; tick++) {
        for (const env of tick > 0 ? envs : []) env.step([actions[tick - 1]]);
        assert.deepEqual([all.observations, all.rewards], [plain.observations, plain.rewards], `${file}, tick ${tick}`);
        const signals = Object.fromEntries(names.map((name, at) => [name, controlled.extensions.control[at]]));
        const [leading] = feelingsOf(controlled.state(0).control, controlled.worlds[0].extensions.control.setpoints);
        diagnostician.watch({ tick, signals, leading: leading?.pressure });
      }
      return new Set(diagnostician.diagnoses.map(({ finding }) => finding));
    });
  } finally {
    await Promise.all(envs.map((env) => env.close()));
  }
}

/** Plays a run in stretches, each resumed by another trial from the checkpoint of the one before. */
function playResumed(experiment, run) {
  const spikes = { step: [], neuron: [] };
  let [trial, other] = [new Trial(experiment), new Trial(experiment)];
  for (trial.begin(run, 0); !trial.finished; [trial, other] = [other, trial]) {
    for (const { step, neuron } of trial.playStretch()) {
      spikes.step.push(...step);
      spikes.neuron.push(...neuron);
    }
    other.resume(trial.checkpoint());
  }
  return [spikes, trial.simulator.voltages()];
}

/** Every spike and final voltage of a Brian2 case: through the command, and resumed from checkpoints. */
export function checkSpikes({ file, path, recorded }) {
  const command = ["dist/cli/main.js", "connectome", "run", path, "--json", "--spikes"];
  const { runs } = JSON.parse(execFileSync(process.execPath, command, { maxBuffer: 2 ** 30 }));
  const experiment = resolveExperiment({ ...recorded, checkpoint_steps: 37 }, ".");
  for (const [index, { name, spikes, final }] of recorded.runs.entries()) {
    const [run, place] = [runs[index], `${file}, ${name}`];
    assert.deepEqual([run.name, run.spikes], [name, spikes], `${place}: the spikes differ`);
    for (const key of ["v_mv", "g_mv"])
      assertRow(run.final[key], 0, final[key], VOLTAGE_TOLERANCE_MV, (at) => `${place}: ${key} of neuron ${at}`);
    assert.deepEqual(playResumed(experiment, index), [spikes, run.final], `${place}: the resumed run differs`);
  }
}
