import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { fetchConnectome } from "salticid";
import { expect, onTestFinished, test } from "vitest";
import { recordOf } from "../dist/store/files.js";
import { cli, cliJson, fileWith, scratch } from "./support";

const EDGES = Buffer.from(
  `pre,post,count,sign\n${Array.from({ length: 9000 }, (_, at) => `${at},${at + 1},2,1\n`).join("")}`,
);
const RECORD = recordOf(EDGES);

function sendFrom({ headers }, response, end = EDGES.length) {
  const first = Number(/\d+/.exec(headers.range ?? "")?.[0] ?? 0);
  const range = headers.range && { "content-range": `bytes ${first}-${EDGES.length - 1}/${EDGES.length}` };
  response.writeHead(range ? 206 : 200, { "content-length": EDGES.length - first, ...range });
  if (end >= EDGES.length) response.end(EDGES.subarray(first));
  else response.write(EDGES.subarray(first, end), () => setTimeout(() => response.destroy(), 20));
}

/** `answer` is given each request, its response, and its number. */
async function setUp(answer = (request, response) => sendFrom(request, response), changes = {}) {
  const [folder, requests] = [scratch(), []];
  const server = createServer((request, response) =>
    answer(request, response, requests.push(request.headers.range ?? request.url) - 1),
  );
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close().closeAllConnections());
  const under = `http://127.0.0.1:${server.address().port}/data`;
  const chain = { licence: "CC0", cite: "Nobody", under, edges: { file: "edges.csv", ...RECORD }, ...changes };
  const options = {
    registry: fileWith("own.json", JSON.stringify({ chain }), folder),
    cache: join(folder, "cache"),
    out: join(folder, "chain.connectome"),
  };
  mkdirSync(options.cache);
  const partial = join(options.cache, `${RECORD.sha256}.partial`);
  const kept = () => [...readdirSync(options.cache), ...(existsSync(options.out) ? ["the snapshot"] : [])];
  return { fetch: () => fetchConnectome("chain", options), options, requests, partial, kept };
}

test("gives a checked graph with its licence, and then uses the cache, unless that is damaged", async () => {
  const { fetch, options, requests } = await setUp(undefined, { expect: { neurons: 9001, edges: 9000 } });
  const result = await fetch();
  expect(result).toMatchObject({
    edges: 9000,
    cite: "Nobody",
    provenance: { dataset: "chain", licence: "CC0", sources: [RECORD] },
  });
  await expect(fetch()).rejects.toThrow(/expected a new file/);
  for (const damage of [() => {}, () => writeFileSync(result.files[0].path, "x")]) {
    rmSync(options.out);
    damage();
    expect((await fetch()).digest).toBe(result.digest);
  }
  expect(requests).toEqual(["/data/edges.csv", "/data/edges.csv"]);
});

test("a cut connection is resumed where it stopped, through a redirect", async () => {
  const { fetch, requests } = await setUp((request, response, number) =>
    request.url === "/moved"
      ? sendFrom(request, response, 25_000 * (number + 1))
      : response.writeHead(302, { location: "/moved" }).end(),
  );
  expect(readFileSync((await fetch()).files[0].path)).toEqual(EDGES);
  expect(requests).toEqual([
    "/data/edges.csv",
    "/moved",
    "bytes=50000-",
    "bytes=50000-",
    "bytes=100000-",
    "bytes=100000-",
  ]);
});

test("a server that ignores ranges, or refuses them, is read from the start", async () => {
  for (const status of [200, 416]) {
    const { fetch, partial } = await setUp(({ headers }, response) =>
      response.writeHead(headers.range ? status : 200).end(EDGES),
    );
    writeFileSync(partial, EDGES.subarray(0, 500));
    expect((await fetch()).edges).toBe(9000);
  }
});

test("a server that goes on failing ends in one error, and the next run carries on", async () => {
  let isDown = true;
  const { fetch, requests, kept } = await setUp((request, response) =>
    sendFrom(request, response, isDown ? 700 : undefined),
  );
  await expect(fetch()).rejects.toMatchObject({
    code: "DOWNLOAD_FAILED",
    message: expect.stringMatching(/700 of \d+ bytes here; run the same command/),
  });
  expect(kept()).toEqual([`${RECORD.sha256}.partial`]);
  isDown = false;
  expect([(await fetch()).edges, requests.at(-1)]).toEqual([9000, "bytes=700-"]);
});

test("a damaged part from an earlier run is thrown away", async () => {
  const { fetch, partial } = await setUp();
  writeFileSync(partial, randomBytes(500));
  expect((await fetch()).edges).toBe(9000);
});

test.each([
  [
    "other bytes",
    (_, response) => response.end(Buffer.from(EDGES).fill(57, 40, 41)),
    /expected the SHA-256 \w+, got \w+; nothing of it was kept/,
  ],
  ["a file without end", (_, response) => response.write(Buffer.alloc(3e6)), /expected \d+ bytes, got more/],
  ["no such file", (_, response) => response.writeHead(404).end(), /edges.csv: the server answered 404 Not Found/],
  [
    "redirects without end",
    (_, response) => response.writeHead(302, { location: "/again" }).end(),
    /redirect count exceeded/,
  ],
])("%s: one error, and nothing is kept", async (_, answer, message) => {
  const { fetch, kept } = await setUp(answer);
  await expect(fetch()).rejects.toThrow(message);
  expect(kept()).toEqual([]);
});

test("too little disk is refused before any request, and a disk that fills is named", async () => {
  const huge = await setUp(undefined, { edges: { file: "edges.csv", ...RECORD, bytes: 2 ** 52 } });
  await expect(huge.fetch()).rejects.toThrow(/cache: expected [\d.]+ MB free on its disk/);
  expect(huge.requests).toEqual([]);
  const { fetch, partial, kept } = await setUp();
  symlinkSync("/dev/full", partial);
  await expect(fetch()).rejects.toThrow(/could not write .*partial: no space left on device/);
  expect(kept()).toEqual([`${RECORD.sha256}.partial`]);
});

test("a graph of another size than expected is not written", async () => {
  const { fetch, kept } = await setUp(undefined, { expect: { neurons: 9001, edges: 8999 } });
  await expect(fetch()).rejects.toThrow(/expected 9001 neurons and 8999 edges, got 9001 and 9000/);
  expect(kept()).toEqual([RECORD.sha256]);
});

test("a registry may not name a file outside the cache", async () => {
  const { fetch } = await setUp(undefined, { edges: { file: "../../edges.csv", ...RECORD } });
  await expect(fetch()).rejects.toThrow(/own.json:1: chain.edges.file: expected a file's name/);
});

test("the command lists the data sets, and names the nearest to a mistyped one", () => {
  expect(
    cliJson("connectome", "fetch")
      .datasets.slice(0, 3)
      .map(({ name, bytes }) => [name, bytes]),
  ).toEqual([
    ["shiu-630", 89_688_555],
    ["flywire-783", 53_805_297],
    ["malecns-1.0", 1_109_008_094],
  ]);
  expect(cli("connectome", "fetch", "shiu630")).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('did you mean "shiu-630"'),
  });
});
