import { readdirSync } from "node:fs";
import { registry } from "salticid";
import { expect, test } from "vitest";
import { cli, cliJson } from "./support";

const commands = [...cli("--help").stdout.matchAll(/^ {2}(\w+) \[options\]/gm)].map(([, name]) => name);

test("the help lists the commands", () =>
  expect(commands).toEqual(expect.arrayContaining(["sweep", "verify", "interfaces", "bench"])));

test.each(commands)("%s --help has an example and --json", (command) => {
  expect(cli(command, "--help")).toMatchObject({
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
  ["sweep examples/studies/delay-under-noise.yaml --set noise=low", /--set noise: is varied by the plan's grid/],
  ["verify nowhere", /nowhere: no such folder/],
  ["replay examples/studies/which-sense.yaml --condition blnd", /did you mean "blind"/],
  ["interfaces alert", /did you mean "alert_/],
])("`%s` exits 2 with one plain message", (line, message) => {
  const { status, stdout, stderr } = cli(...line.split(" "));
  expect([status, stdout, stderr]).toEqual([2, "", expect.stringMatching(message)]);
  expect(stderr).not.toMatch(/^\s+at /m);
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

test("bench times real steps", () => {
  const { steps_per_second, ns_per_step, envs } = cliJson("bench", "--envs", "8", "--threads", "1", "--seconds", "0.1");
  expect([envs, steps_per_second * ns_per_step]).toEqual([8, expect.closeTo(1e9, 0)]);
});

test.each(readdirSync("examples/studies"))("the study %s runs", (name) => {
  expect(
    cliJson("sweep", `examples/studies/${name}`, "--episodes=1", "--seeds", "0..4").conditions.at(-1).effects.return.n,
  ).toBe(5);
});
