import { inspect } from "node:util";
import * as fc from "fast-check";
import { expect, test } from "vitest";
import { parseAddress } from "../dist/jobs/queue/address.js";
import { check } from "./support";

const PLAIN = { host: "db.test", port: 6379, db: 0, username: "", password: "" };

test.each([
  ["redis://db.test", "redis://db.test", {}],
  [" Redis://db.test:7/\r\n", "redis://db.test:7", { port: 7 }],
  ["REDISS://:secret@db.test", "rediss://db.test", { password: "secret", tls: { servername: "db.test" } }],
  ["rediss://[::1]/3", "rediss://[::1]/3", { host: "::1", db: 3, tls: {} }],
  ["redis://lab:a@b:c%25@db.test/0", "redis://db.test", { username: "lab", password: "a@b:c%" }],
])("%j is read as %s", (address, place, options) =>
  expect(parseAddress(address)).toEqual({ place, options: { ...PLAIN, ...options } }),
);

test("any password survives percent-encoding", () =>
  check(
    fc.property(fc.string({ unit: "grapheme" }), (password) => {
      expect(parseAddress(`redis://:${encodeURIComponent(password)}@db.test`).options).toEqual({ ...PLAIN, password });
    }),
  ));

test.each([
  ["redis://:secret%@db.test", /bare %/],
  ["redis://:secret@db.test/jobs", /database's number.*"jobs"/],
  ["redis://:secret@db.test/1x", /database's number/],
  ["redis://:secret@db.test/-1", /database's number/],
  ["redis://db.test?password=secret", /nothing after "\?"/],
  ["redis://lab:12/secret@db.test", /%2F/],
  ["redis://lab:12#secret@db.test", /%23/],
  ["redis://:secret\t@db.test", /expected an address/],
  ["redis://:secret@db.test:99999", /expected an address/],
  ["http://:secret@db.test", /expected an address/],
  [":secret@db.test", /expected an address/],
  ["", /expected an address/],
])("%j is refused without its password", async (address, message) => {
  const error = await (async () => parseAddress(address))().catch((error) => error);
  expect(error.message).toMatch(message);
  expect(inspect(error)).not.toContain("secret");
});
