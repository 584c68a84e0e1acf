import { once } from "node:events";
import { cpSync, existsSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { asyncBufferFromFile, parquetReadObjects } from "hyparquet";
import { merge, registry, replay, report, scenarios, sweep, verify } from "salticid";
import { describe, expect, test, vi } from "vitest";
import { cli, contentsOf, fileWith, MAIN, open, scratch, signal, startNode } from "./support";

const RULE = `export const params = { hungry: 0.3 };
export default ({ params }) => {
  let steps = 0;
  return ({ hunger, food_smell_dx: dx, food_smell_dy: dy }) => {
    if (++steps % 7 === 0) return "ORIENT_LEFT";
    if (hunger < params.hungry) return 4;
    return Math.abs(dx) > Math.abs(dy) ? (dx < 0 ? 2 : 3) : dy < 0 ? "MOVE_UP" : "MOVE_DOWN";
  };
};
`;
const TUMBLE = "examples/policies/run-and-tumble.js";

const tableIn = async (folder, table = "episodes") =>
  (
    await Promise.all(
      readdirSync(join(folder, table)).map(async (name) =>
        parquetReadObjects({ file: await asyncBufferFromFile(join(folder, table, name)) }),
      ),
    )
  ).flat();
const resultsIn = (folder) => ({ ...contentsOf(folder), "manifest.json": "differs by the time" });

async function lastFrame(...parameters) {
  let last = null;
  for await (last of replay(...parameters));
  return last;
}

test("a module gives the returns of the same rule stepped by hand", async () => {
  const out = scratch();
  await sweep({ seeds: "0..19", noise: "low", policy: fileWith("rule.js", RULE) }, { out });
  const env = await open({ world: { noise: "low" }, autoreset: "disabled" });
  const make = (await import(fileWith("rule.mjs", RULE))).default;
  for (const { seed, return: wanted } of await tableIn(out)) {
    const choose = make({ params: { hungry: 0.3 } });
    for (env.reset({ seed }); !env.terminated[0] && !env.truncated[0];) {
      const action = choose(Object.fromEntries(env.signals.map((name) => [name, signal(env, name)])));
      env.step([typeof action === "number" ? action : registry.actions.indexOf(action)]);
    }
    expect(env.episodeReturns[0]).toBe(wanted);
  }
});

test("its files are the same for any threads and shards, and across kill -9", async () => {
  const plan = fileWith(
    "plan.json",
    JSON.stringify({
      seeds: "0..9999",
      policy: join(process.cwd(), TUMBLE),
      occupancy: true,
      measures: { out: { sum: "not sheltered" } },
    }),
  );
  const [whole, merged, killed, shards] = [scratch(), scratch(), scratch(), [scratch(), scratch()]];
  await sweep(plan, { out: whole, threads: 2 });
  for (const [at, out] of shards.entries()) await sweep(plan, { out, threads: 1, shard: `${at + 1}/2` });
  await merge(shards, { out: merged });
  const child = startNode(MAIN, "sweep", plan, "--threads", "1", "--out", killed);
  await vi.waitUntil(() => existsSync(join(killed, "episodes/part-00000000000.parquet")), {
    timeout: 30_000,
    interval: 2,
  });
  child.kill("SIGKILL");
  await once(child, "exit");
  expect((await sweep(plan, { out: killed })).resumed_episodes).toBeGreaterThan(0);
  expect([resultsIn(merged), resultsIn(killed)]).toEqual([resultsIn(whole), resultsIn(whole)]);
});

test("parameters go into grids and conditions, pass over a baseline, and are checked", async () => {
  const plan = { seeds: "0..29", policy: TUMBLE };
  const { conditions } = await sweep({
    ...plan,
    grid: { "params.tumble": [0.5, 1] },
    conditions: { mine: {}, still: { policy: "stay" } },
  });
  const [usual] = (await sweep(plan)).conditions;
  const [half, still, always, stillAgain] = conditions.map(({ mean_return }) => mean_return);
  expect([half, stillAgain, always === half]).toEqual([usual.mean_return, still, false]);
  await expect(sweep({ ...plan, params: { tumbel: 1 } })).rejects.toThrow(
    /params.tumbel: .*no such parameter; did you mean "tumble"/,
  );
  await expect(sweep({ ...plan, params: { tumble: "often" } })).rejects.toThrow(/expected a number/);
  await expect(sweep({ params: { tumble: 1 } })).rejects.toThrow(/forager has no such parameter/);
  await expect(sweep({ ...plan, conditions: { a: {}, b: { policy: "stay", "params.tumble": 1 } } })).rejects.toThrow(
    /conditions.b.*stay has no such/,
  );
  expect(cli("sweep", "--policy", TUMBLE, "--seeds", "0..29", "--set", "params.tumble=1").stdout).toContain(
    always.toFixed(2),
  );
});

test("random() is the episode's own stream, and a module is made once for each life", async () => {
  const actionsOf = async (plan, options) => {
    const actions = [];
    for await (const { action } of replay({ max_ticks: 12, ...plan }, options)) actions.push(action);
    return actions.join();
  };
  const policy = fileWith("draws.js", "export default ({ random }) => () => Math.floor(9 * random());");
  const [first, again, other] = await Promise.all([1, 1, 2].map((seed) => actionsOf({ policy }, { seed })));
  expect([again === first, other === first]).toEqual([true, false]);
  const counter = fileWith("counts.js", "export default () => { let n = 0; return () => Math.floor(n++ / 12); };");
  const lives = { policy: counter, extensions: { aversion: {}, lifetime: 3 } };
  const lastOf = async (episode) => (await actionsOf(lives, { seed: 0, episode })).split(",").at(-1);
  expect(await Promise.all([0, 2, 3].map(lastOf))).toEqual(["MOVE_UP", "MOVE_LEFT", "MOVE_UP"]);
});

test("TypeScript, imports beside it, lesions and extensions all work, in scenarios too", async () => {
  const folder = scratch();
  fileWith("limit.json", '{"least": 0.001}', folder);
  fileWith(
    "helper.ts",
    'import limit from "./limit.json";\nexport const isOver = (value: number): boolean => value > limit.least;',
    folder,
  );
  const source = `\uFEFFimport type { PolicyFactory } from "salticid";\r\nimport { isOver } from "./helper.js";\r\nexport const extensions = ["control"];\r
const policy: PolicyFactory = () => (s) => (isOver(s.appetite) && isOver(s.food_smell_strength) ? "MOVE_UP" : "STAY");\r\nexport default policy;`;
  const policy = fileWith("typed.ts", source, folder);
  const returnOf = async (plan) => (await sweep({ seeds: "0..9", ...plan })).conditions[0].mean_return;
  const still = await returnOf({ policy: "stay" });
  expect(await returnOf({ policy })).not.toBe(still);
  for (const lesion of ["smell", "interoception"]) expect(await returnOf({ policy, lesion })).toBe(still);
  const scored = await scenarios({ policy, lesion: "smell", scenarios: ["core"], episodes: 3 });
  expect(scored.suites).toEqual(scored.baselines.stay.suites);
});

describe("a policy that fails ends the run with one message", () => {
  test.each([
    [
      'export default () => (s) => {\n  if (s.night) throw new Error("dark");\n  return 4;\n};',
      /^bad.js:2: dark \(at seed 1, episode 0, tick 3\d\)$/,
    ],
    [
      "export default () => (s) =>\n  s.hungr;",
      /^bad.js:2: there is no signal "hungr"; did you mean "hunger"\? \(at seed 0/,
    ],
    ["export default () => (s) => s.threat;", /expected the module to export const extensions = \["control"\]/],
    ['export default () => () => "up";', /^bad.js: expected an action's name.*got "up"; did you mean "MOVE_UP"/],
    ["export default () => () => {};", /got nothing/],
    ["export default () => () => 1.5;", /got 1.5/],
    ["export default () => async () => 4;", /got a promise/],
    ["export default () => 4;", /expected its default export to give a function/],
    ["export const act = () => 4;", /expected a function as the default export/],
    ["export default function () {\n  return (;\n}", /^bad.js:2: not valid/],
    ['import "./none.js";', /^bad.js:1: expected a file to import/],
    [
      "export default () => () =>\n  Math.floor(4 * Math.random());",
      /^bad.js:2: Math.random would give other episodes/,
    ],
    [
      "let n = 0;\nexport default () => { const own = n++; return () => own % 4; };",
      /bad.js is not a pure function: seed \d+/,
    ],
    [
      "let n = 0;\nexport default () => { const own = n++; return () => (own < 1032 ? 4 : 0); };",
      /not a pure function/,
    ],
    ["export default ({ params }) => () => { params.n = 1; };", /^bad.js:1: Cannot add property/],
    ["export default () => (s) => { while (s.night); return 4; };", /^bad.js: expected an answer within 5 s.*tick 3\d/],
  ])("%s", async (source, message) => {
    const failure = await sweep({ seeds: "0..999", policy: fileWith("bad.js", source) }).catch((error) => error);
    expect([failure.code, failure.message]).toEqual(["POLICY_FAILED", expect.stringMatching(message)]);
  });

  test("from a thread too, and finished work stays", async () => {
    const late = fileWith(
      "late.js",
      'export default ({ random }) => { if (random() < 0.00005) throw new Error("rare"); return () => 0; };',
    );
    const out = scratch();
    const { status, stderr } = cli("sweep", "--policy", late, "--seeds", "0..99999", "--threads", "2", "--out", out);
    expect([status, stderr]).toEqual([
      2,
      expect.stringMatching(/^salticid: late.js:1: rare \(at seed \d+, episode 0, tick 0\)\n$/),
    ]);
    expect(readdirSync(join(out, "episodes")).filter((name) => name.endsWith(".parquet")).length).toBeGreaterThan(0);
  });
});

test("a bundle keeps the code to read and the actions to replay, and opening it runs nothing", async () => {
  const [folder, made, out] = [scratch(), scratch(), scratch()];
  const sign = join(folder, "it ran");
  const policy = fileWith(
    "rule.js",
    `import { writeFileSync } from "node:fs";\nwriteFileSync(${JSON.stringify(sign)}, "");\n${RULE}`,
    folder,
  );
  const plan = {
    seeds: "0..9",
    episodes: 2,
    policy,
    extensions: { aversion: {}, lifetime: 2 },
    conditions: { mine: {}, forager: { policy: "forager" } },
  };
  const {
    conditions: [{ worst }],
  } = await sweep(plan, { out: made, transitions: true });
  cpSync(made, out, { recursive: true });
  for (const path of [sign, policy]) rmSync(path);
  const code = readdirSync(out).find((name) => name.endsWith(".txt"));
  expect(readFileSync(join(out, code), "utf8")).toContain(RULE);
  expect(await verify(out, { sample: "all" })).toMatchObject({ ok: true, rerun_episodes: 40 });
  expect((await lastFrame(out, { seed: worst.seed, episode: worst.episode, condition: "mine" })).return).toBe(
    worst.return,
  );
  await expect(lastFrame(out, { seed: 10, condition: "mine" })).rejects.toThrow(/stored code is never run/);
  await expect(sweep({ policy: join(out, code) })).rejects.toThrow(/not a usable brain/);
  await report(out);
  expect(existsSync(sign)).toBe(false);
  const steps = (await tableIn(out, "transitions")).filter(
    (row) => row.condition === "mine" && row.seed === worst.seed && row.episode === worst.episode,
  );
  const last = await lastFrame(out, { seed: worst.seed, episode: worst.episode, condition: "mine" });
  expect([steps.length, steps.at(-1).x, steps.at(-1).y]).toEqual([last.tick + 1, ...last.state.cell]);
});
