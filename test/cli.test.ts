import { readdirSync, readFileSync } from "node:fs";
import { registry } from "salticid";
import { expect, onTestFinished, test, vi } from "vitest";
import { timeSteps } from "../dist/engine/node/timing.js";
import { VectorEnv } from "../dist/engine/node/vector-env.js";
import { cli, cliJson } from "./support";

/** Every command that the help lists, with those of a group in place of the group. */
const commandsUnder = (...group) =>
  [...cli(...group, "--help").stdout.matchAll(/^ {2}([a-z]+)( \[options\])?/gm)]
    .filter(([, name]) => name !== "help")
    .flatMap(([, name, hasOptions]) => (hasOptions ? [...group, name].join(" ") : commandsUnder(...group, name)));
const commands = commandsUnder();

test("the help lists every command that has a file", () => {
  const files = readdirSync("src/cli").filter((name) =>
    /function run\(|const run\b|\{ run \} from/.test(readFileSync(`src/cli/${name}`, "utf8")),
  );
  expect(commands.map((command) => `${command.replace(" ", "-")}.ts`).sort()).toEqual(files.sort());
  expect(commands).toContain("connectome import");
});

test.each(commands)("%s --help has an example and --json", (command) => {
  expect(cli(...command.split(" "), "--help")).toMatchObject({
    status: 0,
    stdout: expect.stringMatching(`--json[^]*Example:\n  salticid ${command}`),
  });
});

test.each([
  ["swep", /Did you mean sweep/],
  ["sweep --seed 1", /Did you mean --seeds/],
  ["sweep --seeds 5..1", /--seeds: expected a seed/],
  ["sweep --episodes 0", /--episodes: expected a whole number from 1/],
  ["sweep --threads many", /--threads: expected a whole number from 1 to 1024, got "many"/],
  ["sweep --policy forage", /--policy: .*did you mean "forager"/],
  ["sweep --shard 0/4", /expected K\/N with K from 1/],
  ["sweep --csv", /expected out as well/],
  ["sweep nowhere.yaml", /nowhere.yaml: no such file/],
  ["sweep examples/studies/delay-under-noise.yaml --set noise=low", /--set noise: is also a key of the grid/],
  ["verify nowhere --all --sample 5", /'--all' cannot be used with option '--sample/],
  ["verify nowhere", /nowhere: no such folder/],
  ["replay examples/studies/which-sense.yaml --condition blnd", /did you mean "blind"/],
  ["interfaces alert", /did you mean "alert_/],
])("`%s` exits 2 with one plain message", (line, message) => {
  const { status, stdout, stderr } = cli(...line.split(" "));
  expect([status, stdout, stderr]).toEqual([2, "", expect.stringMatching(message)]);
  expect(stderr).toMatch(/^salticid: .*\n$/);
});

test("interfaces prints the registry", () => {
  expect(cliJson("interfaces")).toMatchObject({ fingerprint: registry.fingerprint, interfaces: registry.interfaces });
  expect(cli("interfaces", "--audit").stdout).toMatch(/predator_motion_salience.*privileged/);
});

test("replay prints a line of JSON for each tick", () => {
  const frames = cli("replay", "--set", "max_ticks=3", "--jsonl")
    .stdout.trimEnd()
    .split("\n")
    .map((line) => JSON.parse(line));
  expect(frames.map(({ tick }) => tick)).toEqual([0, 1, 2, 3]);
  expect(frames[3]).toMatchObject({
    events: expect.arrayContaining([{ type: "survived" }]),
    reward_components: { action_cost: expect.any(Number) },
  });
});

test("bench counts real steps: with a clock that gains 1 ms in each call, 4096 environments make 4,096,000 a second", async () => {
  const step = vi.spyOn(VectorEnv.prototype, "step");
  vi.spyOn(performance, "now").mockImplementation(() => step.mock.calls.length);
  onTestFinished(() => void vi.restoreAllMocks());
  const timing = await timeSteps({ envs: 4096, threads: 1 }, 0.1);
  expect(timing).toMatchObject({ steps_per_second: 4_096_000, mean_steps_per_second: 4_096_000 });
  expect(timing.ns_per_step).toBeCloseTo(244.14, 2);
});

test("bench measures the batch that its flags ask for", () =>
  expect(cliJson("bench", "--envs=8", "--threads=1", "--seconds=0.1").timings).toMatchObject([
    { envs: 8, threads: 1 },
  ]));

test.each(readdirSync("examples/studies"))("the study %s runs", (name) => {
  expect(
    cliJson("sweep", `examples/studies/${name}`, "--episodes=1", "--seeds", "0..4").conditions.at(-1).effects.return.n,
  ).toBe(5);
});
