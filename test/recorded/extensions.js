// node test/recorded/extensions.js FOLDER
// With every extension on, recorded episodes must keep their signals and rewards to the bit. The control signals must
// also be as seldom diagnosed over them as they were.

import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { gunzipSync } from "node:zlib";
import { registry, VectorEnv } from "salticid";
import { Diagnostician } from "../../dist/rollout/diagnoses.js";
import { feelingsOf } from "../../dist/rollout/felt.js";

const folder = process.argv[2];
const names = registry.signalsOf(["control"]);
const found = { episodes: 0, thrashing: 0, flat_reward: 0, dominance: 0 };

for (const file of readdirSync(folder)) {
  const { world, seed, episodes } = JSON.parse(gunzipSync(readFileSync(join(folder, file))));
  const settings = [{}, { aversion: {}, control: {}, a5: {}, lifetime: 0 }, { control: {}, lifetime: 0 }];
  const envs = await Promise.all(settings.map((extensions) => VectorEnv.create({ world: { ...world, extensions } })));
  const [plain, all, controlled] = envs;
  for (const [index, { episode, actions }] of episodes.entries()) {
    const diagnostician = new Diagnostician();
    for (const env of envs) env.reset({ ...(index === 0 && { seed }), episodes: [episode] });
    for (let tick = 0; tick <= actions.length; tick++) {
      for (const env of tick > 0 ? envs : []) env.step([actions[tick - 1]]);
      assert.deepEqual([all.observations, all.rewards], [plain.observations, plain.rewards], `${file}, tick ${tick}`);
      const signals = Object.fromEntries(names.map((name, at) => [name, controlled.extensions.control[at]]));
      const [leading] = feelingsOf(controlled.state(0).control, controlled.worlds[0].extensions.control.setpoints);
      diagnostician.watch({ tick, signals, leading: leading?.pressure });
    }
    found.episodes++;
    const findings = /^grounded-\w+-(default|noisy|custom)/.test(file) ? diagnostician.diagnoses : [];
    for (const finding of new Set(findings.map((diagnosis) => diagnosis.finding))) found[finding]++;
  }
}
assert.deepEqual(found, { episodes: 240, thrashing: 1, flat_reward: 4, dominance: 6 });
console.log("The extensions change nothing in the recorded episodes.");
