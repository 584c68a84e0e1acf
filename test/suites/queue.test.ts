import { spawn } from "node:child_process";
import { once } from "node:events";
import { appendFileSync, cpSync, existsSync, readdirSync, readFileSync, rmSync, symlinkSync } from "node:fs";
import { createServer } from "node:net";
import { join, resolve } from "node:path";
import { setTimeout } from "node:timers/promises";
import { Redis } from "ioredis";
import { ablate, sweep } from "salticid";
import { expect, onTestFinished, test } from "vitest";
import { cli, contentsOf, MAIN, scratch, startNode } from "../support";

const PASSWORD = "hunter2-is-secret";
const PLAN = { seeds: "0..149999" };

async function freePort() {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address();
  await once(server.close(), "close");
  return port;
}

async function startRedis(port) {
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
  ]);
  onTestFinished(() => server.kill("SIGKILL"));
  for (let log = ""; !log.includes("Ready to accept"); ) log += (await once(server.stdout, "data"))[0];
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
  const redis = new Redis(queue);
  onTestFinished(() => redis.disconnect());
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

test("a worker with another kernel refuses, says why, and leaves the job for others", async () => {
  const [{ queue }, copy, notices] = [await startRedis(), scratch(), []];
  for (const name of ["dist", "package.json"]) cpSync(name, join(copy, name), { recursive: true });
  symlinkSync(resolve("node_modules"), join(copy, "node_modules"));
  // An empty custom section: the same code, with another hash.
  appendFileSync(join(copy, "dist/engine/kernel-lone.wasm"), Uint8Array.of(0, 1, 0));
  const odd = startWorker(queue, join(copy, "dist/cli/main.js"));
  const done = sweep({ seeds: "0..99" }, { queue, onNotice: (notice) => notices.push(notice) });
  const [log, [status]] = await Promise.all([odd.stderr.toArray(), once(odd, "exit")]);
  expect([status, log.join("")]).toEqual([2, expect.stringMatching(/refused a job, whose kernel is/)]);
  startWorker(queue);
  expect((await done).digest).toBe((await sweep({ seeds: "0..99" })).digest);
  expect(notices[0]).toMatch(/a worker refused this work: the kernel is/);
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
      /could not reach Redis at redis:\/\/127.0.0.1:\d+: .*ECONNREFUSED/,
    ],
    [["worker", "--queue", queue.replace(PASSWORD, `${PASSWORD}x`)], /could not reach Redis .*WRONGPASS/],
    [["sweep", "--queue", `redis://:${PASSWORD}/#@127.0.0.1`], /expected an address/],
    [["sweep", `--queu=${queue}`], /unknown option/],
  ];
  for (const [args, message] of cases) {
    const { status, stderr } = cli(...args);
    expect([status, stderr, stderr.includes(PASSWORD)]).toEqual([2, expect.stringMatching(message), false]);
  }
  expect(existsSync(out)).toBe(false);
});
