import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import * as fc from "fast-check";
import { Hexapod, report, runAssay, testClaim, verify } from "salticid";
import { afterAll, describe, expect, test } from "vitest";
import { parse } from "yaml";
import { Body } from "../dist/hexapod/body.js";
import { madeUpMaleCns } from "./fixtures/male-cns.js";
import { check, fileWith, scratch } from "./support";

const shipped = (name) => parse(readFileSync(`data/assays/${name}.yaml`, "utf8"));
const verdictsOf = ({ claims }) => claims.map(({ verdict }) => verdict);
const anyTorques = fc.array(
  fc.array(
    fc.integer({ min: -40, max: 40 }).map((own) => own / 1e4),
    { minLength: 18, maxLength: 18 },
  ),
  { minLength: 3, maxLength: 8 },
);

describe("the body", () => {
  test("rests with each foot a centimetre under the ground", () => {
    const body = new Hexapod();
    for (let step = 0; step < 50; step++) body.step(Array(18).fill(0));
    expect(body.state()).toMatchObject({
      x: 0,
      y: 0,
      yaw: 0,
      energy: 0,
      fallen: false,
      margin: expect.closeTo(0.399, 3),
    });
    expect(body.state().feet[1]).toEqual({
      x: 0.45,
      y: -0.37,
      z: expect.closeTo(-0.01, 12),
      load: expect.closeTo(2e-4, 12),
    });
    expect(() => body.step([1])).toThrow(/torques: expected a list of 18/);
  });

  test("under mirrored torques is its own mirror image, keeps to its limits, and has the margin of its feet's hull", () => {
    const mirror = (values) =>
      values.map((_, at) => values[3 * (Math.floor(at / 3) ^ 1) + (at % 3)] * (at % 3 ? 1 : -1));
    return check(
      fc.property(anyTorques, fc.constantFrom(1, 10), (commands, step_ms) => {
        const [body, image] = [new Hexapod({ step_ms }), new Hexapod({ step_ms })];
        for (const torques of commands) {
          for (let step = 0; step < 25; step++)
            for (const [own, given] of [
              [body, torques],
              [image, mirror(torques)],
            ])
              own.step(given);
          const [a, b] = [body.state(), image.state()];
          const gaps = [
            a.x - b.x,
            a.y + b.y,
            a.yaw + b.yaw,
            a.margin - b.margin,
            ...mirror(a.angles).map((own, at) => own - b.angles[at]),
          ];
          expect(Math.max(...gaps.map(Math.abs))).toBeLessThan(1e-12);
          expect(
            a.angles.every((angle, at) => angle >= [-0.8, -1.2, -1.6][at % 3] && angle <= [0.8, 1.2, 0.3][at % 3]),
          ).toBe(true);
          // A convex shape's signed distance is its least reach over all directions.
          const down = a.feet.filter(({ z }) => z < 0);
          const reaches = Array.from({ length: 4000 }, (_, at) =>
            Math.max(...down.map(({ x, y }) => x * Math.cos(at / 636) + y * Math.sin(at / 636))),
          );
          expect(a.margin).toBeCloseTo(down.length < 3 ? -1 : Math.min(...reaches), 2);
        }
      }),
      12,
    );
  });

  test("is biased by descending neurons, and smells and sees a point on its own side", () => {
    const body = new Body();
    body.reset({ mass: 1, friction: 1, damping: 1, step_ms: 10 }, [0.002, 0.0002, 0.0002]);
    for (const group of [0, 6, 3]) body.motor.set(group, { rate: 50 });
    body.descending.set(4, { rate: 100 });
    body.kernel.contract(body.address);
    const pull = 1.25 * 0.5 * (1 - Math.exp(-0.5));
    expect([0, 3, 1].map((joint) => body.joints.get(joint, "command"))).toEqual(
      [0.002 * 1.125 * pull, -0.002 * 0.875 * pull, -0.0002 * pull].map((own) => expect.closeTo(own, 15)),
    );
    body.points.set(0, { x: 0, y: 0.5 });
    body.points.set(1, { x: 0, y: -10, phase: Math.PI / 2 });
    body.kernel.senseArena(body.address);
    body.kernel.senseLegs(body.address, 0);
    const smells = [0, 1].flatMap((point) => ["smellLeft", "smellRight"].map((name) => body.points.get(point, name)));
    expect([
      ...smells,
      body.thorax.get(0, "eyeLeft"),
      body.thorax.get(0, "eyeRight"),
      body.legs.get(0, "drive"),
    ]).toEqual(
      [
        Math.exp(-0.48),
        Math.exp(-0.52),
        1.25 * Math.exp(-10.02),
        1.25 * Math.exp(-9.98),
        (2 * Math.atan(0.1)) / Math.PI,
        (2 * Math.atan(0.005)) / Math.PI,
        (2.5 + 1.6 / 1.9 + 1.2) / 8,
      ].map((own) => expect.closeTo(own, 12)),
    );
  });
});

describe("without a connectome", () => {
  test("all 36 direct claims are positive, unless a group is cut off or crossed with its antagonist", async () => {
    const { verdicts, claims } = await runAssay("hexapod_direct");
    expect([verdicts.positive, claims[0].conditions[0].means["angle.left_fore_coxa"]]).toEqual([36, 0.8]);
    const direct = shipped("hexapod_direct");
    const populations = {
      left_fore_anterior: { type: "left_fore_posterior" },
      left_fore_posterior: { type: "left_fore_anterior" },
      left_fore_tibia_flexor: "spare",
    };
    direct.claims[0].each[0].length = 1;
    expect(verdictsOf(await runAssay({ ...direct, circuit: { ...direct.circuit, spare: {} }, populations }))).toEqual([
      "wrong_direction",
      "wrong_direction",
      "positive",
      "positive",
      "positive",
      "null",
    ]);
  });

  test("the gait goes 0.435 mm with all feet down, which is null, and its report draws the legs and the path", async () => {
    const out = scratch();
    const [gait] = (await runAssay("hexapod_gait", { out })).claims;
    expect([gait.verdict, gait.conditions[0].means.x]).toEqual(["null", expect.closeTo(0.435e-3, 6)]);
    expect(gait.track.feet.flat().every(([, , z]) => z < 0)).toBe(true);
    expect((await verify(out)).problems).toEqual([]);
    const page = readFileSync(await report(out), "utf8");
    expect(page).toMatch(/Forward \(m\).*Forward \(mm\)/s);
    expect(page + readFileSync("docs/bodies.md", "utf8")).not.toMatch(/walk/i);
  });

  test("a gait that lifts each tripod in turn is positive, and wrong when its strokes are crossed", async () => {
    const {
      claims: [claim],
      circuit,
      populations,
    } = shipped("hexapod_gait");
    const lifters = (tripod) =>
      populations[`${tripod}_anterior`].map((name) => name.replace("anterior", "tibia_extensor"));
    const pulses = (neurons, start_ms, end_ms) => ({ neurons, period_ms: 1, start_ms, end_ms });
    const run = (stroke) => {
      const drive = [
        pulses(lifters("b"), 0, 30),
        pulses(`a_${stroke}`, 0, 60),
        pulses(lifters("a"), 700, 730),
        pulses(`b_${stroke}`, 700, 760),
      ];
      const more = Object.fromEntries([...lifters("a"), ...lifters("b")].map((name) => [name, {}]));
      return runAssay({ circuit: { ...circuit, ...more }, populations, steps: 8000, claims: [{ ...claim, drive }] });
    };
    // Friction limits the push, so the springs' slow return moves the thorax more than the quick stroke does.
    expect([verdictsOf(await run("posterior")), verdictsOf(await run("anterior"))]).toEqual([
      ["positive"],
      ["wrong_direction"],
    ]);
  });
});

describe("on a made-up graph with MaleCNS's labels", async () => {
  const folder = mkdtempSync(join(tmpdir(), "salticid-"));
  afterAll(() => rmSync(folder, { recursive: true }));
  const graphs = {};
  for (const wiring of ["planted", "absent", "crossed", "inverted"])
    graphs[wiring] = await madeUpMaleCns(folder, wiring);
  const initials = async (name, wiring) =>
    verdictsOf(await runAssay({ ...shipped(name), snapshot: graphs[wiring] }))
      .map(([first]) => first)
      .join("");

  // p is positive, n null, and w the wrong direction. Steering's first five claims kick their own cells.
  test.each([
    ["descending_to_motor", "pppppp", "nnnnnn", "wwwwww"],
    ["sensory_to_motor", "pppppp", "nnnnnn", "wpwpwp"],
    ["closed_loop", "p", "n", "w"],
    ["foreleg_subtypes", "pppppppp", "nnnnnnnn", "wwwwwppp"],
    ["steering", "pppppppp", "pppppnnn", "pppppwpw"],
  ])("%s gives %s when planted, %s when absent, and %s when the left is crossed", async (name, ...expected) => {
    expect(await Promise.all(["planted", "absent", "crossed"].map((wiring) => initials(name, wiring)))).toEqual(
      expected,
    );
  });

  test("edge_localisation is positive, null without the edges, and wrong when they inhibit", async () => {
    expect(
      await Promise.all(["planted", "absent", "inverted"].map((wiring) => initials("edge_localisation", wiring))),
    ).toEqual(["p", "n", "w"]);
  });

  test("the closed loop's swapped run mirrors to 1e-12, though the run itself is lopsided", async () => {
    const assay = shipped("closed_loop");
    assay.claims[0].conditions.same = {};
    const { conditions } = (await runAssay({ ...assay, snapshot: graphs.planted })).claims[0];
    const errorOf = (name) => conditions.find((own) => own.name === name).means.mirror_error;
    expect([errorOf("swapped") <= 1e-12, errorOf("same") > 1e-3]).toEqual([true, true]);
  });

  test("a population of another size is refused", () =>
    expect(runAssay({ ...shipped("closed_loop"), snapshot: "test/samples/graph-v2.connectome" })).rejects.toThrow(
      /populations.left_fore_anterior/,
    ));

  test("the mapping for it goes through the claim test", async () => {
    const text = readFileSync("examples/bodies/hexapod-malecns.yaml", "utf8").replaceAll(
      "malecns-1.0.connectome",
      graphs.planted,
    );
    const short = (food) => [{ food, threat: [10, 10], steps: 3 }];
    const study = {
      seeds: 0,
      training_episodes: 1,
      holdout_episodes: 1,
      training: short([0, 0]),
      food: short([1, 0]),
      threat: short([2, 0]),
    };
    expect((await testClaim(fileWith("m.yaml", text), study, { threads: 1 })).lives[0]).toMatchObject({
      replayed: true,
    });
  });
});

test("the autonomous loop learns from contact alone, and its claim needs what the spider's does", async () => {
  const study = { seeds: "0..2", training_episodes: 2, holdout_episodes: 1 };
  const { lives, effects, failures } = await testClaim("examples/bodies/hexapod.yaml", study, { threads: 1 });
  expect(lives.slice(0, 4).map(({ mean_multiplier }) => mean_multiplier)).toEqual([
    expect.toSatisfy((own) => own < 0.5),
    1,
    1,
    0,
  ]);
  expect(effects[0].mean).not.toBe(0);
  expect(failures.filter((name) => !name.includes("against"))).toEqual([]);
  const text = readFileSync("examples/bodies/hexapod.yaml", "utf8");
  await expect(testClaim(fileWith("m.yaml", `${text}populations: { left_fore_bnak: kenyon_food }`))).rejects.toThrow(
    /did you mean "left_fore_bank"/,
  );
});
