import { once } from "node:events";
import { expect, onTestFinished, test } from "vitest";
import { WorkerGroup } from "../dist/engine/node/worker-group.js";
import { startNode } from "./support";

/** The caller holds its own slice until the helper has claimed the other. */
async function workersWith(fault) {
  const claimed = new Int32Array(new SharedArrayBuffer(4));
  const workers = await WorkerGroup.start(
    new URL("./fixtures/faulty-helper.js", import.meta.url),
    { threads: 2, slices: 2 },
    { fault, claimed },
  );
  onTestFinished(() => workers.close());
  return { claimed, round: (before = claimed[0]) => workers.run(0, () => Atomics.wait(claimed, 0, before, 5000)) };
}

test.each([
  ["trap", /a worker thread failed: WebAssembly.Table.get/],
  ["exit", /a worker thread failed: it exited with code 3/],
  ["hang", /a worker thread failed: it died or hung/],
])("a helper's %s fails the call with the cause", async (fault, message) => {
  const { round } = await workersWith(fault);
  expect(round).toThrow(expect.objectContaining({ code: "WORKER_FAILED", message: expect.stringMatching(message) }));
});

test("a helper that left while idle comes back, though the caller never yields", async () => {
  const { claimed, round } = await workersWith("none");
  for (let rounds = 1; rounds <= 3; rounds++) {
    const before = claimed[0];
    round();
    expect(claimed[0]).toBeGreaterThan(before);
    Atomics.wait(claimed, 0, claimed[0], 400);
  }
});

const script = (ending) => [
  "--input-type=module",
  "-e",
  `import { VectorEnv } from "salticid";
   const env = await VectorEnv.create({ envs: 1024, threads: 3 });
   const step = () => env.step(new Uint8Array(1024));
   env.reset();
   step();
   console.log("stepping");
   ${ending}`,
];

test.each([
  ["a forgotten close()", "", 0],
  ["an uncaught error", "throw new Error('boom')", 1],
])("%s leaves no process", async (_, ending, code) => {
  expect(await once(startNode(...script(ending)), "exit")).toEqual([code, null]);
});

test("Ctrl-C leaves no process", async () => {
  const child = startNode(...script("setTimeout(() => { for (;;) step(); }, 10)"));
  await once(child.stdout, "data");
  setTimeout(() => child.kill("SIGINT"), 100);
  expect(await once(child, "exit")).toEqual([null, "SIGINT"]);
});
