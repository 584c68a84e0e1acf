// npm run bench -- [--only SECTION] [--baseline PROGRAM] [--release FOLDER]
// Prints CSV. Nothing else should be running. Two sections need `chromium` and `redis-server`.

import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { parseArgs } from "node:util";
import Papa from "papaparse";
import * as salticid from "salticid";
import { browser, library, queue } from "./features.js";
import { againstRelease } from "./releases.js";
import { batches, hexapod, tasks, worlds } from "./steps.js";
import { memory, ownCode, questions, startUp, sweeps } from "./sweeps.js";

const { values } = parseArgs({
  options: { only: { type: "string", multiple: true }, baseline: { type: "string" }, release: { type: "string" } },
});
async function defaultRewards() {
  const env = await salticid.VectorEnv.create();
  await env.close();
  return env.worlds[0]?.reward ?? {};
}

const scratch = mkdtempSync(join(tmpdir(), "salticid-bench-"));
const sections = {
  worlds: worlds(scratch, values.baseline),
  tasks: tasks((await salticid.tasks()).map(({ name }) => name)),
  batches: batches(values.baseline),
  hexapod: hexapod(),
  sweeps: sweeps(scratch, values.baseline),
  release: againstRelease(scratch, values.release),
  "own-code": ownCode(scratch),
  questions: questions(scratch, await defaultRewards()),
  library: library(scratch),
  browser: browser(),
  queue: queue(scratch),
  "start-up": startUp(),
  memory: memory(scratch),
};

try {
  console.log("section,name,value,unit,ratio,of");
  for (const section of values.only ?? Object.keys(sections)) {
    if (!Object.hasOwn(sections, section))
      throw new Error(`expected one of ${Object.keys(sections).join(", ")}, got ${section}`);
    for await (const { name, value, unit, ratio, of } of sections[section as keyof typeof sections]) {
      console.log(Papa.unparse([[section, name, Number(value.toPrecision(3)), unit, ratio?.toFixed(2), of]]));
    }
  }
} finally {
  rmSync(scratch, { recursive: true, force: true });
}
