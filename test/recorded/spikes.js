// node test/recorded/spikes.js FOLDER
// Every spike and final voltage of the cases recorded from Brian2: through the command, and resumed from checkpoints.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { gunzipSync } from "node:zlib";
import { resolveExperiment } from "../../dist/connectome/experiment/experiment.js";
import { Trial } from "../../dist/connectome/experiment/trial.js";

const folder = process.argv[2];
const files = readdirSync(folder).filter((name) => name.endsWith(".json.gz"));
assert.ok(files.length > 0);

for (const file of files) {
  const recorded = JSON.parse(gunzipSync(readFileSync(join(folder, file))));
  const command = ["dist/cli/main.js", "connectome", "run", join(folder, file), "--json", "--spikes"];
  const { runs } = JSON.parse(execFileSync(process.execPath, command, { maxBuffer: 2 ** 30 }));
  const experiment = resolveExperiment({ ...recorded, checkpoint_steps: 37 }, ".");
  for (const [index, { name, spikes, final }] of recorded.runs.entries()) {
    assert.deepEqual([runs[index].name, runs[index].spikes], [name, spikes], `${file}, ${name}`);
    for (const key of ["v_mv", "g_mv"])
      assert.ok(
        final[key].every((value, neuron) => Math.abs(value - runs[index].final[key][neuron]) < 1e-6),
        `${file}, ${name}, ${key}`,
      );

    const resumed = { step: [], neuron: [] };
    let [trial, other] = [new Trial(experiment), new Trial(experiment)];
    for (trial.begin(index, 0); !trial.finished; [trial, other] = [other, trial]) {
      for (const { step, neuron } of trial.playStretch()) {
        resumed.step.push(...step);
        resumed.neuron.push(...neuron);
      }
      other.resume(trial.checkpoint());
    }
    assert.deepEqual([resumed, trial.network.voltages()], [spikes, runs[index].final], `${file}, ${name}, resumed`);
  }
}
console.log(`All spikes of ${files.length} recorded cases match.`);
