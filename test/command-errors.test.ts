import { spawnSync } from "node:child_process";
import { once } from "node:events";
import { appendFileSync, existsSync } from "node:fs";
import { createServer } from "node:net";
import { join } from "node:path";
import { sweep } from "salticid";
import { expect, onTestFinished, test } from "vitest";
import { cli, cliJson, fileWith, MAIN, scratch, startNode } from "./support";

test.each([
  ["swep", "BAD_ARGUMENT"],
  ["sweep --seed 1", "BAD_ARGUMENT"],
  ["connectome import", "BAD_ARGUMENT"],
  ["replay --jsonl", "BAD_ARGUMENT"],
  ["sweep --threads many", "BAD_CONFIG"],
  ["sweep nowhere.yaml", "BAD_FILE"],
])("`%s --json` prints its error as one document, and as one line on stderr", (line, code) => {
  const { status, stdout, stderr } = cli(...line.split(" "), "--json");
  const { error } = JSON.parse(stdout);
  expect([status, error.code, stderr]).toEqual([2, code, `salticid: ${error.message}\n`]);
});

test.each([
  ["sweep", "--queu=:secret@db.test"],
  ["REDISS://:secret and more@db.test"],
  ["sweep", "redis://:secret@db.test"],
  ["sweep", "redis://db.test?password=secret"],
  ["worker", "--queue=x", `--threads=redis://:secret${"x".repeat(80)}@db.test`],
])("an address in the wrong place is printed without its password: %s %s", (...args) => {
  const { status, stdout, stderr } = cli(...args, "--json");
  expect([status, stdout + stderr]).toEqual([2, expect.not.stringContaining("secret")]);
});

async function statusWithoutReader(...args) {
  const child = startNode(MAIN, ...args);
  child.stdout.destroy();
  child.stderr.destroy();
  return (await once(child, "exit"))[0];
}

test("a reader that has left changes no exit code", async () => {
  const out = scratch();
  await sweep({ seeds: "0..9" }, { out });
  appendFileSync(join(out, "summary.json"), "damage");
  expect(await statusWithoutReader("verify", out, "--json")).toBe(2);
  expect(await statusWithoutReader("swep", "--json")).toBe(2);
  expect(await statusWithoutReader("replay")).toBe(0);
});

const inShell = (script) => spawnSync("sh", ["-c", script, process.execPath, MAIN], { encoding: "utf8" });

test.runIf(existsSync("/dev/full")).each(["--help", "interfaces --json", "replay", "view", "serve --port 0"])(
  "`%s` says that its output has no room",
  (line) =>
    expect(inShell(`"$0" "$1" ${line} > /dev/full`)).toMatchObject({
      status: 2,
      stderr: "salticid: could not write to standard output: no space left on device\n",
    }),
);

test("output that only partly fits its file is an error", () =>
  expect(inShell(`ulimit -f 1; "$0" "$1" interfaces --json > ${scratch()}/out`)).toMatchObject({
    status: 2,
    stderr: "salticid: could not write to standard output: file too large\n",
  }));

test.each(["view", "serve"])("%s names a port that is busy", async (command) => {
  const server = createServer().listen(0, "127.0.0.1");
  onTestFinished(() => void server.close());
  await once(server, "listening");
  const { port } = server.address();
  expect(cli(command, `--port=${port}`)).toMatchObject({
    status: 2,
    stderr: expect.stringMatching(`^salticid: (?=.*127.0.0.1)(?=.*${port}).*already in use.*\n$`),
  });
});

test("control characters in a key, a flag or a folder's name are shown as escapes, and JSON keeps their meaning", () => {
  const [name, shown] = ["a\x1b[2J\x9b\r\u202eb", String.raw`a\u001b[2J\u009b\u000d\u202eb`];
  const out = join(scratch(), name);
  for (const args of [
    [fileWith("plan.json", JSON.stringify({ [name]: 1 }))],
    [`--${name}`],
    ["--seeds=0..1", "--out", out],
  ]) {
    const { stdout, stderr } = cli("sweep", ...args);
    expect(stdout + stderr).toContain(shown);
    expect(stdout + stderr).not.toMatch(/[^\P{Cc}\n]/u);
  }
  expect(cliJson("report", out).path).toBe(join(out, "report.html"));
});
