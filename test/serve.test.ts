import { spawnSync } from "node:child_process";
import { connect } from "node:net";
import * as fc from "fast-check";
import { expect, onTestFinished, test } from "vitest";
import { FrameReader, Reply, Request } from "../dist/serve/protocol.js";
import { serveSocket } from "../dist/serve/socket.js";
import { check, cli, MAIN, open } from "./support";

function frame(type, payload = "", length = undefined) {
  const body = Buffer.from(payload.constructor === Object ? JSON.stringify(payload) : payload);
  return Buffer.concat([Buffer.from(Uint32Array.of(type, length ?? body.length).buffer), body]);
}

function framesIn(bytes) {
  const reader = new FrameReader(() => 2 ** 30);
  reader.push(bytes);
  const frames = [];
  for (let next = reader.next(); next; next = reader.next()) frames.push(next);
  return frames.map(({ type, payload }) => ({
    type,
    payload,
    ...((type === Reply.json || type === Reply.error) && { json: JSON.parse(payload) }),
  }));
}

async function listening(token = undefined) {
  const server = await serveSocket("127.0.0.1", 0, token);
  onTestFinished(() => void server.close());
  return async (...frames) =>
    framesIn(Buffer.concat(await connect(server.address().port, "127.0.0.1").end(Buffer.concat(frames)).toArray()));
}

const HELLO = frame(Request.hello, { protocol: 1 });
const OPEN = frame(Request.open, { envs: 3, autoreset: "same_step", world: { max_ticks: 1 } });
const RESET = frame(Request.reset, { seed: 7 });

test("a client that follows docs/protocol.md reads the library's values, over pipes", async () => {
  const { stdout, status } = spawnSync(process.execPath, [MAIN, "serve"], {
    input: Buffer.concat([HELLO, OPEN, RESET, frame(Request.step, [0, 4, 8])]),
  });
  const [, { json }, , { type, payload }] = framesIn(stdout);
  expect([status, type, payload.readUInt32LE(0)]).toEqual([0, Reply.results, 3]);

  const env = await open({ envs: 3, autoreset: "same_step", world: { max_ticks: 1 } });
  env.reset({ seed: 7 });
  env.step([0, 4, 8]);
  const block = new Uint8Array(payload.subarray(4)).buffer;
  const { arrays, endings_offset, ending_bytes } = json.block;
  expect(new Float32Array(block, arrays.observations.offset, 3 * 75)).toEqual(env.observations);
  expect(new Float32Array(block, arrays.rewards.offset, 3)).toEqual(env.rewards);
  const last = endings_offset + 2 * ending_bytes;
  expect([new Float64Array(block, last, 1)[0], ...new Int32Array(block, last + 8, 2)]).toEqual([
    env.episodeReturns[2],
    1,
    2,
  ]);
  expect(new Float32Array(block, last + 16, 75)).toEqual(env.finalObservations.subarray(150));
});

test("a refused request leaves the conversation usable", async () => {
  const talk = await listening();
  const refused = [
    frame(Request.step, [0, 0, 9]),
    frame(Request.step, [0]),
    frame(Request.reset, "{"),
    frame(Request.inspect, { what: "close", slot: 0 }),
    OPEN,
  ];
  const replies = await talk(HELLO, RESET, OPEN, RESET, ...refused, frame(Request.step, [0, 0, 0]));
  expect(replies.map(({ type, json }) => json?.code ?? type)).toEqual([
    Reply.json,
    "BAD_CALL_ORDER",
    Reply.json,
    Reply.results,
    "BAD_ARGUMENT",
    "BAD_ARGUMENT",
    "BAD_ARGUMENT",
    "BAD_CONFIG",
    "BAD_CALL_ORDER",
    Reply.results,
  ]);
});

test.each([
  [[OPEN], /expected a hello first/],
  [[Buffer.from("GET / HTTP/1.1\r\n\r\n")], /expected a hello first/],
  [[frame(Request.hello, { protocol: 2 })], /speaks protocol 1, got 2/],
  [[frame(Request.hello, "", 2 ** 32 - 1)], /expected at most 4096 bytes/],
  [[HELLO, frame(99)], /expected a type from 1 to 13, got 99/],
  [[HELLO, OPEN, frame(Request.step, "", 1e6)], /expected at most 4099 bytes/],
])("a broken frame gets an error, and ends only that conversation (%#)", async (frames, message) => {
  const talk = await listening();
  expect((await talk(...frames, HELLO)).at(-1).json.message).toMatch(message);
  expect((await talk(HELLO))[0].json.protocol).toBe(1);
  const { stdout, stderr, status } = spawnSync(process.execPath, [MAIN, "serve"], { input: Buffer.concat(frames) });
  expect([status, `${stderr}`, framesIn(stdout).at(-1).json.message]).toEqual([2, "", expect.stringMatching(message)]);
});

test("any frames are answered or cleanly refused", async () => {
  const talk = await listening();
  const payload = fc.oneof(
    fc.uint8Array({ maxLength: 6 }),
    fc.json(),
    fc
      .dictionary(fc.constantFrom("seed", "seeds", "mask", "episodes", "what", "slot", "world"), fc.jsonValue())
      .map((value) => JSON.stringify(value)),
  );
  const anyFrame = fc.tuple(fc.integer({ min: 2, max: 9 }), payload).map(([type, body]) => frame(type, body));
  await check(
    fc.property(fc.boolean(), fc.array(anyFrame, { maxLength: 8 }), async (opened, frames) => {
      const sent = [HELLO, ...(opened ? [OPEN, RESET] : []), ...frames];
      const replies = await talk(...sent);
      expect(replies).toHaveLength(sent.length);
      expect(replies.filter(({ json }) => json?.code === "INTERNAL")).toEqual([]);
    }),
    100,
  );
});

test("a token is checked, and is required beyond loopback", async () => {
  const talk = await listening("open sesame");
  expect((await talk(HELLO, OPEN)).map(({ json }) => json.message)).toEqual(["the token is wrong or missing"]);
  expect(await talk(frame(Request.hello, { protocol: 1, token: "open sesame" }), OPEN)).toHaveLength(2);
  expect(cli("serve", "--port", "0", "--host", "0.0.0.0")).toMatchObject({
    status: 2,
    stderr: expect.stringContaining("needs a token"),
  });
});

test("a batch that outgrows the kernel's first memory is sent whole", async () => {
  const envs = 12_288;
  const talk = await listening();
  const [, { json }, { payload }] = await talk(HELLO, frame(Request.open, { envs }), RESET);
  const env = await open({ envs });
  env.reset({ seed: 7 });
  const { buffer, byteOffset, byteLength } = env.observations;
  expect(payload.length).toBe(4 + json.block.endings_offset);
  expect(payload.subarray(4, 4 + byteLength).equals(new Uint8Array(buffer, byteOffset, byteLength))).toBe(true);
});

test("a closed descriptor and a busy port are refused by their flags", async () => {
  expect(cli("serve", "--shared-fd", "77")).toMatchObject({
    status: 2,
    stderr: expect.stringContaining("--shared-fd: expected an open file, got 77"),
  });
  const server = await serveSocket("127.0.0.1", 0, undefined);
  onTestFinished(() => void server.close());
  await expect(serveSocket("127.0.0.1", server.address().port, undefined)).rejects.toThrow(/--port: .* already in use/);
});
