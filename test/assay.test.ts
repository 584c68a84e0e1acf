import { cpSync, readFileSync } from "node:fs";
import { report, runAssay, verify } from "salticid";
import { expect, test } from "vitest";
import { gatedExperiment } from "./fixtures/gates.js";
import { cliJson, fileWith, scratch } from "./support";

const RELAYS = "examples/connectome/relay-assay.yaml";
const TEXT = readFileSync(RELAYS, "utf8");
const verdictsOf = async (text) => (await runAssay(fileWith("assay.yaml", text))).claims.map(({ verdict }) => verdict);

test("a claim is positive on its pathway, null without it, wrong when it is crossed, and underpowered on one trial", async () => {
  expect(await verdictsOf(TEXT)).toEqual(["positive", "positive"]);
  expect(await verdictsOf(TEXT.replaceAll(": 80 }", ": 0 }"))).toEqual(["null", "null"]);
  const crossed = TEXT.replace("{ motor_left: 80", "{ motor_right:  80").replace(
    "{ motor_right: 80",
    "{ motor_left: 80",
  );
  expect(await verdictsOf(crossed)).toEqual(["wrong_direction", "wrong_direction"]);
  expect(await verdictsOf(TEXT.replace("trials: 10", "trials: 1"))).toEqual(["underpowered", "underpowered"]);
  expect(await verdictsOf(TEXT.replace("to: { relay_left: 40", "to: { motor_left: 40, relay_left: 40"))).toEqual([
    "null",
    "positive",
  ]);
});

test("with no real effect, a claim of one is seldom positive", async () => {
  const { circuit, steps, drive } = gatedExperiment(1);
  const claims = [
    { name: "gate", drive, conditions: { off: { silence: "gate0" } }, checks: [{ value: "out - off.out", above: 0 }] },
  ];
  let [positive, larger] = [0, 0];
  for (let seed = 0; seed < 100; seed++) {
    const [claim] = (await runAssay({ circuit, steps, seed, trials: 8, populations: { out: "out*" }, claims })).claims;
    positive += claim.verdict === "positive";
    larger += claim.checks[0].mean > 0;
  }
  expect([positive <= 5, larger > 30]).toEqual([true, true]);
});

test("a folder is kept for the same assay, refused for another, verifies and is drawn", async () => {
  const out = scratch();
  cpSync("test/samples/assay-v1", out, { recursive: true });
  expect(await verify(out)).toMatchObject({ ok: true, rerun_episodes: 80 });
  expect(cliJson("connectome", "assay", RELAYS, "--out", out).claims).toEqual((await runAssay(RELAYS)).claims);
  await expect(runAssay(fileWith("assay.yaml", `${TEXT}seed: 1`), { out })).rejects.toThrow(
    /holds a different assay: config.seed/,
  );
  expect(readFileSync(await report(out), "utf8")).toContain("Of 2 claims: 2 positive");
});

test.each([
  [
    "value: mirror.turn",
    "value: miror.turn",
    /:\d+: claims\[0\].checks\[2\].value: expected a population or a measure, got "miror.turn"/,
  ],
  ["relay_<side>", "relay_<sid>", /:\d+: claims\[0\].conditions.lesion.silence: expected <sid> in every row/],
  ["at_least: 1,", "at_least: 1, at_most: 9,", /checks\[1\]: expected one of at_least, above and at_most/],
  ["lesion: {", "replay: {", /conditions.replay: expected another name/],
  ["the <side> sensor moves the <side> side", "same", /name: expected each name once/],
  [
    "left: motor_left,",
    "left: { type: motor_left, count: 3 },",
    /:10: populations.left.count: expected the labels to choose 3/,
  ],
])("%s as %s is refused", (written, mistaken, message) =>
  expect(verdictsOf(TEXT.replace(written, mistaken))).rejects.toThrow(message),
);
