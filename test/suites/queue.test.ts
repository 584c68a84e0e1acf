import { execFileSync, spawn } from "node:child_process";
import { createHash, randomUUID } from "node:crypto";
import { once } from "node:events";
import { appendFileSync, cpSync, existsSync, readdirSync, readFileSync, rmSync, symlinkSync } from "node:fs";
import { createServer } from "node:net";
import { join, resolve } from "node:path";
import { setTimeout } from "node:timers/promises";
import { inspect } from "node:util";
import { Redis } from "ioredis";
import { ablate, attribute, runExperiment, sweep, work } from "salticid";
import { expect, onTestFinished, test, vi } from "vitest";
import { runOnQueue } from "../../dist/jobs/queue/coordinator.js";
import { cli, cliJson, contentsOf, fileWith, MAIN, scratch, startNode } from "../support";

const PASSWORD = "hunter2-is-secret";
const PLAN = { seeds: "0..149999" };

async function freePort() {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address();
  await once(server.close(), "close");
  return port;
}

/** Gives a function that says what the stream has carried so far. */
function textOf(stream) {
  let text = "";
  stream.on("data", (chunk) => {
    text += chunk;
  });
  return () => text;
}

async function startRedis(port, ...settings) {
  port ??= await freePort();
  const server = spawn("redis-server", [
    "--port",
    port,
    "--bind",
    "127.0.0.1",
    "--save",
    "",
    "--requirepass",
    PASSWORD,
    "--dir",
    scratch(),
    ...settings,
  ]);
  onTestFinished(() => server.kill("SIGKILL"));
  const log = textOf(server.stdout);
  await until(() => log().includes("Ready to accept"));
  return { server, port, queue: `redis://:${PASSWORD}@127.0.0.1:${port}` };
}

const startWorker = (queue, main = MAIN) => startNode(main, "worker", "--queue", queue, "--threads=1");
const partsIn = (out) => (existsSync(join(out, "episodes")) ? readdirSync(join(out, "episodes")).length : 0);
const withoutManifest = (folder) => ({ ...contentsOf(folder), "manifest.json": "" });

async function until(holds) {
  while (!(await holds())) await setTimeout(5);
}

async function kill(child) {
  child.kill("SIGKILL");
  await once(child, "exit");
}

async function expectLocalFiles(plan, out, options = {}) {
  const local = scratch();
  await sweep(plan, { out: local, ...options });
  expect(withoutManifest(out)).toEqual(withoutManifest(local));
}

test("workers that join late give a local run's files, with a brain sent by its hash, and no password is kept", async () => {
  const [{ queue }, out, notices] = [await startRedis(), scratch(), []];
  const plan = { seeds: "0..999", grid: { policy: ["trained", "random"] } };
  const options = { csv: true, transitions: true };
  const done = sweep(plan, { queue, out, ...options, onNotice: (notice) => notices.push(notice) });
  await until(() => notices.length > 0);
  const [log] = await once(startWorker(queue).stderr, "data");
  startWorker(queue);
  await done;
  await expectLocalFiles(plan, out, options);
  // Lost transitions are made again by the coordinator itself.
  rmSync(join(out, "transitions"), { recursive: true });
  await sweep(plan, { queue, out, ...options });
  await expectLocalFiles(plan, out, options);
  expect([...notices, String(log)]).toEqual([
    expect.stringContaining("waiting for workers"),
    expect.stringContaining("taking jobs"),
  ]);
  expect(notices + log + readFileSync(join(out, "manifest.json"), "utf8")).not.toContain(PASSWORD);
});

test("a worker killed in the middle of a chunk loses nothing, and Redis is left all but empty", async () => {
  const [{ queue }, out] = [await startRedis(), scratch()];
  const redis = clientOf(queue);
  const doomed = startWorker(queue);
  const done = sweep(PLAN, { queue, out });
  await until(() => partsIn(out) > 3);
  do {
    doomed.kill("SIGCONT");
    await setTimeout(7);
    doomed.kill("SIGSTOP");
    await setTimeout(20);
  } while ((await redis.llen("bull:salticid:active")) === 0);
  expect(await redis.llen("bull:salticid:wait")).toBeLessThanOrEqual(17);
  await kill(doomed);
  startWorker(queue);
  expect((await done).episodes).toBe(150_000);
  await expectLocalFiles(PLAN, out);
  expect(await redis.dbsize()).toBeLessThan(12);
});

test("Redis may restart empty", async () => {
  const [{ queue, server, port }, out] = [await startRedis(), scratch()];
  startWorker(queue);
  const done = sweep(PLAN, { queue, out });
  await until(() => partsIn(out) > 5);
  await kill(server);
  await setTimeout(700);
  expect(existsSync(join(out, "manifest.json"))).toBe(false);
  await startRedis(port);
  await done;
  await expectLocalFiles(PLAN, out);
});

test("a killed coordinator carries on when it is run again", async () => {
  const [{ queue }, out] = [await startRedis(), scratch()];
  const worker = startWorker(queue);
  const first = startNode(MAIN, "sweep", `--seeds=${PLAN.seeds}`, "--queue", queue, "--out", out);
  await until(() => partsIn(out) > 5);
  await kill(first);
  const { resumed_episodes, episodes } = await sweep(PLAN, { queue, out });
  expect([resumed_episodes > 0, resumed_episodes < episodes]).toEqual([true, true]);
  await expectLocalFiles(PLAN, out);
  worker.kill("SIGINT");
  expect(await once(worker, "exit")).toEqual([0, null]);
});

test.each([
  // An empty custom section: the same code, with another hash.
  ["kernel", "engine/kernel-lone.wasm", Uint8Array.of(0, 1, 0)],
  ["code", "errors.js", "// another build"],
])("a worker whose %s differs refuses, says why, and leaves the job for others", async (part, file, addition) => {
  const [{ queue }, copy, notices] = [await startRedis(), scratch(), []];
  for (const name of ["dist", "package.json"]) cpSync(name, join(copy, name), { recursive: true });
  symlinkSync(resolve("node_modules"), join(copy, "node_modules"));
  appendFileSync(join(copy, "dist", file), addition);
  const odd = startWorker(queue, join(copy, "dist/cli/main.js"));
  const done = sweep({ seeds: "0..99" }, { queue, onNotice: (notice) => notices.push(notice) });
  const [log, [status]] = await Promise.all([odd.stderr.toArray(), once(odd, "exit")]);
  expect([status, log.join("")]).toEqual([2, expect.stringMatching(`refused a job, whose ${part} is`)]);
  startWorker(queue);
  expect((await done).digest).toBe((await sweep({ seeds: "0..99" })).digest);
  expect(notices).toContainEqual(expect.stringMatching(`a worker refused this work: the ${part} is`));
});

test("a study's training runs go the same way", async () => {
  const { queue } = await startRedis();
  const ppo = { envs: 48, horizon: 16, minibatch: 768 };
  const study = {
    ppo,
    steps: 2000,
    runs: 2,
    validation_episodes: 4,
    seeds: "0..19",
    scenario_episodes: 1,
    variants: ["drop_sleep_center"],
  };
  const [local, out] = [scratch(), scratch()];
  startWorker(queue);
  expect(await ablate(study, { queue, out })).toEqual(await ablate(study, { out: local }));
  expect(contentsOf(join(out, "runs"))).toEqual(contentsOf(join(local, "runs")));
});

test("an unreachable Redis, a wrong password or a bad address is one clear error, without the password", async () => {
  const { queue, port } = await startRedis();
  const out = join(scratch(), "new");
  const cases = [
    [
      ["sweep", "--out", out, "--queue", queue.replace(port, await freePort())],
      /could not reach Redis at redis:\/\/127.0.0.1:\d+: the connection was refused/,
    ],
    [["worker", "--queue", queue.replace(PASSWORD, `${PASSWORD}x`)], /refused: WRONGPASS/],
    [["sweep", "--queue", `redis://:${PASSWORD}/#@127.0.0.1`], /expected an address/],
    [["sweep", "--out", out, "--queue", `${queue}/99`], /\/99 refused: ERR DB index is out of range/],
    [["worker", "--queue", `${queue}/99`], /DB index is out of range/],
    [["worker", "--queue", queue.replace("redis:", "REDISS:")], /could not reach Redis at rediss:/],
  ];
  for (const [args, message] of cases) {
    const { status, stdout, stderr } = cli(...args, "--json");
    expect([status, stderr]).toEqual([2, expect.stringMatching(message)]);
    expect(stderr).toBe(`salticid: ${JSON.parse(stdout).error.message}\n`);
    expect(stderr).not.toContain(PASSWORD);
  }
  expect(existsSync(out)).toBe(false);
});

const SMALL = { seeds: "0..99" };
const userWith = (rules) => ["--user", "lab", "on", `>${PASSWORD}`, ...rules.split(" ")];
const asUser = (queue) => queue.replace("//:", "//lab:");
const LEAST_RULES = "~salticid:* ~bull:salticid:* +@all -@dangerous";

function clientOf(queue) {
  const redis = new Redis(queue).on("error", () => {});
  onTestFinished(() => redis.disconnect());
  return redis;
}

async function readyWorker(queue) {
  const child = startWorker(queue);
  const [log, closed] = [textOf(child.stderr), once(child, "close")];
  await until(() => log().includes("taking jobs"));
  return { child, log, status: closed.then(([status]) => status) };
}

test("a user without INFO works, in the database that the address names, over IPv6", async () => {
  const { queue, port } = await startRedis(undefined, "--bind", "127.0.0.1", "::1", ...userWith(LEAST_RULES));
  const address = ` Redis://lab:${PASSWORD}@[::1]:${port}/3\n`;
  const { child, log, status } = await readyWorker(address);
  expect((await sweep(SMALL, { queue: address })).digest).toBe((await sweep(SMALL)).digest);
  expect((await clientOf(queue).info("keyspace")).match(/db\d+/g)).toEqual(["db3"]);
  child.kill("SIGTERM");
  expect([await status, log()]).toEqual([0, `salticid: taking jobs from redis://[::1]:${port}/3 on 1 thread\n`]);
});

test("rediss uses TLS in any case, and checks the certificate", async () => {
  const [folder, tlsPort] = [scratch(), await freePort()];
  const [key, certificate] = [join(folder, "key.pem"), join(folder, "certificate.pem")];
  const request = "req -x509 -newkey rsa:2048 -nodes -subj /CN=localhost -addext subjectAltName=DNS:localhost";
  execFileSync("openssl", [...request.split(" "), "-keyout", key, "-out", certificate], { stdio: "ignore" });
  const files = ["--tls-key-file", key, "--tls-cert-file", certificate];
  await startRedis(0, "--tls-port", tlsPort, "--tls-auth-clients", "no", ...files);
  const queue = `REDISS://:${PASSWORD}@localhost:${tlsPort}`;
  await expect(work({ queue })).rejects.toThrow(/self.signed certificate/);
  vi.stubEnv("NODE_EXTRA_CA_CERTS", certificate);
  onTestFinished(() => vi.unstubAllEnvs());
  await readyWorker(queue);
  expect(cliJson("sweep", "--seeds", SMALL.seeds, "--queue", queue).digest).toBe((await sweep(SMALL)).digest);
  expect(cli("worker", "--queue", queue.replace("localhost", "127.0.0.1")).stderr).toMatch(/does not match/);
});

test.each(["-@scripting", "-@blocking", "-@write", "-@stream", "-rpush", "-multi", "resetkeys ~salticid:*"])(
  "a user with %s is refused before any work",
  async (rules) => {
    const { queue } = await startRedis(undefined, ...userWith(`${LEAST_RULES} ${rules}`));
    const out = join(scratch(), "new");
    for (const start of [() => work({ queue: asUser(queue) }), () => sweep(SMALL, { queue: asUser(queue), out })]) {
      const error = await start().catch((error) => error);
      expect(error.message).toMatch(/refused: NOPERM.*expected a user with/);
      expect(inspect(error, { depth: null })).not.toContain(PASSWORD);
    }
    expect([existsSync(out), await clientOf(queue).dbsize()]).toEqual([false, 0]);
  },
);

test("a permission that is taken away later ends a worker and a coordinator, each with one error", async () => {
  const { queue } = await startRedis(undefined, ...userWith(LEAST_RULES));
  const [{ log, status }, out] = [await readyWorker(asUser(queue)), scratch()];
  const failure = sweep(PLAN, { queue: asUser(queue), out }).catch((error) => error);
  await until(() => partsIn(out) > 0);
  await clientOf(queue).call("acl", "setuser", "lab", "-@scripting");
  expect([await status, log()]).toEqual([2, expect.stringMatching(/^.*taking jobs.*\n.*refused: NOPERM.*\n$/)]);
  expect((await failure).message).toMatch(/refused: NOPERM/);
});

test.each(["SIGSTOP", "SIGKILL"])(
  "SIGTERM ends a busy worker and its coordinator after Redis got %s",
  async (signal) => {
    const [{ queue, server }, out] = [await startRedis(), scratch()];
    const { child, status } = await readyWorker(queue);
    const coordinator = startNode(MAIN, "sweep", "--seeds=0..9999999", "--queue", queue, "--out", out);
    const exit = once(coordinator, "exit");
    await until(() => partsIn(out) > 0);
    server.kill(signal);
    await setTimeout(600);
    for (const each of [child, coordinator]) each.kill("SIGTERM");
    expect([await status, await exit]).toEqual([0, [130, null]]);
  },
);

test("a Redis that is slow to load its data after a restart is waited for", async () => {
  const settings = ["--dir", scratch(), "--key-load-delay", 2000, "--loading-process-events-interval-bytes", 1024];
  const [{ queue, server, port }, out] = [await startRedis(undefined, ...settings), scratch()];
  const redis = clientOf(queue);
  await redis.mset(Array.from({ length: 1000 }, (_, index) => [`filler:${index}`, randomUUID()]).flat());
  await readyWorker(queue);
  const done = sweep(PLAN, { queue, out });
  await until(() => partsIn(out) > 0);
  await redis.save();
  await kill(server);
  await startRedis(port, ...settings);
  await done;
  expect(await redis.info("errorstats")).toContain("LOADING");
  await expectLocalFiles(PLAN, out);
});

const startTrusting = (queue) => startNode(MAIN, "worker", "--queue", queue, "--threads=1", "--allow-code");

test.each(["sweep", "record"])(
  "a module's %s, with measures and occupancy, ends with a local run's files",
  async (command) => {
    const [{ queue }, local, out] = [await startRedis(), scratch(), scratch()];
    for (const _ of [1, 2]) startTrusting(queue);
    const args = [command, "examples/policies/run-and-tumble.yaml", `--seeds=0..${command === "sweep" ? 999 : 99}`];
    cliJson(...args, "--queue", queue, "--out", out);
    cliJson(...args, "--out", local);
    expect(readdirSync(out)).toEqual(expect.arrayContaining(["actions", "occupancy"]));
    expect(withoutManifest(out)).toEqual(withoutManifest(local));
  },
);

test("a worker evaluates a module only with --allow-code, whatever the job says", async () => {
  const [{ queue }, marks, out] = [await startRedis(), scratch(), scratch()];
  const policy = fileWith(
    "mark.js",
    `import { writeFileSync } from "node:fs";
    writeFileSync(${JSON.stringify(marks)} + "/" + process.pid, "");
    export default () => () => "STAY";`,
  );
  const plan = { ...SMALL, policy };
  const { child } = await readyWorker(queue);
  await expect(sweep(plan, { queue })).rejects.toThrow(/expected every worker to be started with --allow-code$/);

  await sweep(plan, { out });
  const [setting, name] = [
    readFileSync(join(out, "plan.json"), "utf8"),
    readdirSync(out).find((own) => own.endsWith(".txt")),
  ];
  const bytes = readFileSync(join(out, name));
  const files = { [createHash("sha256").update(bytes).digest("hex")]: bytes };
  const lie = { kind: "chunk", setting, files, hasCode: false };
  const results = runOnQueue(lie, [{ span: { first: 0, end: 1 } }], (task, send) => send(task), { queue });
  await expect(results.next()).rejects.toThrow(/holds code that a worker may not run/);
  expect((await sweep(SMALL, { queue })).episodes).toBe(100);
  expect(readdirSync(marks)).toEqual([String(process.pid)]);

  await kill(child);
  const trusting = startTrusting(queue);
  await sweep(plan, { queue });
  expect(readdirSync(marks)).toContain(String(trusting.pid));
});

test("a module that throws on a worker ends the run with its one message, and the worker carries on", async () => {
  const { queue } = await startRedis();
  startTrusting(queue);
  const policy = fileWith(
    "fussy.js",
    'export default () => () => {\nif (!process.argv.includes("sweep")) throw new Error("not here");\nreturn 4; };',
  );
  const { status, stderr } = cli("sweep", "--seeds=0..99", "--policy", policy, "--queue", queue);
  expect([status, stderr]).toEqual([2, "salticid: fussy.js:2: not here (at seed 0, episode 0, tick 0)\n"]);
  expect((await sweep(SMALL, { queue })).episodes).toBe(100);
});

test("an attribution over modules, with its activity, is the same on a queue", async () => {
  const [{ queue }, out, local] = [await startRedis(), scratch(), scratch()];
  const plan = { policy: "trained", seeds: "0..19", interventions: [{ when: "night", lesion: "smell" }] };
  const options = { over: ["vision", "alert_center"], transitions: true, activity: true };
  startWorker(queue);
  await attribute(plan, { ...options, queue, out });
  await attribute(plan, { ...options, out: local });
  expect(withoutManifest(out)).toEqual(withoutManifest(local));
});

test("a screen's workers give a local run's files, with its graph sent by its hash", async () => {
  const [{ queue }, out, local] = [await startRedis(), scratch(), scratch()];
  const snapshot = "test/samples/graph-v1.connectome";
  const config = { snapshot, steps: 2000, trials: 8, drive: [{ neurons: "sensor" }], screen: { silence: "*" } };
  startWorker(queue);
  const { screen } = await runExperiment(config, { queue, out });
  await runExperiment(config, { out: local });
  expect(withoutManifest(out)).toEqual(withoutManifest(local));
  expect(screen.filter(({ hit }) => hit).length).toBe(2);
});
