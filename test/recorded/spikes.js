// node test/recorded/spikes.js FOLDER
// Checks every case recorded from Brian2 in a folder.

import { casesIn, checkSpikes } from "./checks.js";

const cases = casesIn(process.argv[2]);
for (const recording of cases) checkSpikes(recording);
console.log(`All spikes of ${cases.length} recorded cases match.`);
