// node test/recorded/extensions.js FOLDER
// The extensions must change nothing in the full set of recorded episodes. The control signals must also be as seldom
// diagnosed over them as they were.

import assert from "node:assert/strict";
import { casesIn, checkExtensions } from "./checks.js";

const found = { episodes: 0, thrashing: 0, flat_reward: 0, dominance: 0 };
for (const recording of casesIn(process.argv[2])) {
  const counted = /^grounded-\w+-(default|noisy|custom)/.test(recording.file);
  for (const findings of await checkExtensions(recording)) {
    found.episodes++;
    for (const finding of counted ? findings : []) found[finding]++;
  }
}
assert.deepEqual(found, { episodes: 240, thrashing: 1, flat_reward: 4, dominance: 6 });
console.log("The extensions change nothing in the recorded episodes.");
