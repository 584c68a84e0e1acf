import * as fc from "fast-check";
import { registry, sweep, VectorEnv } from "salticid";
import { expect, test } from "vitest";
import { encodeNetwork } from "../dist/brain/network.js";
import { actionFor, actionsAt, anyMap, anyWorld, check, fileWith, open, play, STAY } from "./support";

const sight = fc.record({
  map: anyMap,
  vision_range: fc.nat(12),
  food_count: fc.constant(10),
  day_length: fc.constant(6),
  night_length: fc.constant(6),
  predators: fc.constant(["visual_hunter", "lizard"]),
  perception: fc.record({
    perceptual_delay_ticks: fc.constant(0),
    fov_half_angle: fc.constantFrom(45, 180),
    visibility_binary_threshold: fc.constantFrom(0.051, 0.451),
  }),
});

/** What the retina should show of one cell of the map, from the sight that the rest of the senses have. */
function channelsAt([x, y], { terrain, visibility, certainty }, state, threshold) {
  const seen = visibility[y][x] !== "occluded" && certainty[y][x] >= threshold;
  const holds = (cells) => cells.some((cell) => String(cell) === `${x},${y}`);
  const facts = [true, "#~".includes(terrain[y][x]), holds(state.food), "EID".includes(terrain[y][x])];
  return [...facts, holds(state.predators.map(({ cell }) => cell))].map((fact) => Number(seen && fact));
}

test("it shows just what is visible through the cones, with north up, at every size", async () => {
  const shown = [0, 0, 0, 0, 0];
  let edges = 0;
  await check(
    fc.property(sight, fc.constantFrom(3, 7, 11), fc.nat(), async (world, size, seed) => {
      const env = await open({ world: { ...world, extensions: { retina: { size } } } });
      env.reset({ seed });
      for (let tick = 0; tick < 30; tick++) {
        const [fields, state, reach] = [env.fields(0), env.state(0), (size - 1) / 2];
        const [expected, got] = [[], []];
        for (let at = 0; at < size * size; at++) {
          const [x, y] = [state.cell[0] + (at % size) - reach, state.cell[1] + Math.floor(at / size) - reach];
          const own = shown.map((_, channel) => env.extensions.retina[channel * size * size + at]);
          const isOnMap = fields.terrain[y]?.[x] !== undefined;
          got.push(own);
          expected.push(
            isOnMap
              ? channelsAt([x, y], fields, state, world.perception.visibility_binary_threshold)
              : [own[0], own[0], 0, 0, 0],
          );
          if (!isOnMap) edges += own[0];
          for (const [channel, value] of own.entries()) shown[channel] += value;
        }
        expect(got.join(" ")).toBe(expected.join(" "));
        env.step([actionFor(seed, tick >> 1)]);
      }
    }),
  );
  expect(Math.min(edges, ...shown)).toBeGreaterThan(5);
});

test("the map's edge shows as a wall one cell thick, and nothing shows behind a wall", async () => {
  const map = { terrain: ["E.#.", "S.#.", "..#.", "...."] };
  const perception = { fov_half_angle: 180, visibility_binary_threshold: 0.05 };
  const env = await open({
    world: { map, predators: [], food_count: 1, vision_range: 9, perception, extensions: { retina: {} } },
  });
  env.reset();
  const row = (channel) => [...env.extensions.retina.subarray(channel * 49 + 21, channel * 49 + 28)].join("");
  expect([row(0), row(1)]).toEqual(["0011110", "0010010"]);
});

test("it is as late as the rest of the percept", () =>
  check(
    fc.property(sight, fc.integer({ min: 1, max: 5 }), async (world, delay) => {
      const observe = ["food_visible", "retina"];
      const late = { ...world, perception: { ...world.perception, perceptual_delay_ticks: delay } };
      const envs = [await open({ world, observe }), await open({ world: late, observe })];
      const [prompt, delayed] = envs.map((env) => {
        env.reset();
        // A turn on the spot replaces the percept that is under way, so only moves are compared.
        return Array.from({ length: 14 }, (_, tick) => {
          if (tick > 0) env.step([actionFor(3, tick >> 1) % 5]);
          return env.observations.join("");
        });
      });
      expect(delayed).toEqual(prompt.map((_, tick) => prompt[Math.max(0, tick - delay)]));
    }),
    15,
  ));

test("among the observations it shows what its own array does, at every step", async () => {
  const world = { map: { pool: "0..3" }, extensions: { retina: {} } };
  const [apart, observed] = [await open({ envs: 4, world }), await open({ envs: 4, world, observe: ["retina"] })];
  const pictures = new Set();
  for (const env of [apart, observed]) env.reset();
  for (let tick = 0; tick < 30; tick++) {
    for (const env of [apart, observed]) env.step(actionsAt(env, tick));
    expect(observed.observations.join("")).toBe(apart.extensions.retina.join(""));
    pictures.add(observed.observations.join(""));
  }
  expect(pictures.size).toBeGreaterThan(20);
});

test("noise hides cells as often as it hides food, and never invents one", async () => {
  const start = { cell: [5, 3], heading: [0, -1], food: [[5, 1]] };
  const make = (noise) =>
    open({ envs: 4000, observe: ["food_visible", "retina"], world: { noise, start, predators: [] } });
  const [quiet, noisy] = [await make("none"), await make({ visual: { certainty_jitter: 0.3, dropout_prob: 0.2 } })];
  for (const env of [quiet, noisy]) env.reset();
  expect(noisy.observations.every((value, at) => value <= quiet.observations[at])).toBe(true);
  const [food, cell] = ["food_visible", "retina_food_n2_e0"].map((name) => {
    const column = noisy.signals.indexOf(name);
    return (
      noisy.observations.filter((_, at) => at % noisy.signals.length === column).reduce((sum, value) => sum + value) /
      4000
    );
  });
  expect(cell).toBeCloseTo(food, 1.3);
  expect(cell).toBeLessThan(0.7);
});

test("it changes nothing else in any world, and a snapshot carries it", () =>
  check(
    fc.property(anyWorld, async (world) => {
      const options = { envs: 4, autoreset: "same_step" };
      const [plain, env] = [
        await open({ ...options, world }),
        await open({ ...options, world: { ...world, extensions: { retina: {} } } }),
      ];
      for (const each of [plain, env]) each.reset();
      expect(play(env, 0, 21)).toBe(play(plain, 0, 21));
      const twin = await VectorEnv.restore(env.snapshot());
      for (let tick = 21; tick < 40; tick++) {
        expect(twin.extensions.retina.join("")).toBe(env.extensions.retina.join(""));
        for (const each of [env, twin]) each.step(actionsAt(env, tick));
      }
      await twin.close();
    }),
    25,
  ));

test("a lesion of vision blanks it, one of predators only their channel, and the audit lists it", async () => {
  const start = { cell: [5, 3], heading: [0, -1], predators: [{ cell: [5, 2] }] };
  const sumsUnder = async (lesion) => {
    const env = await open({ world: { start, extensions: { retina: {} } }, lesion });
    env.reset();
    env.step([STAY]);
    return [0, 4].map((channel) => env.extensions.retina.subarray(49 * channel, 49 * channel + 49).includes(1));
  };
  expect(await Promise.all(["none", "predators", "retina", "vision"].map(sumsUnder))).toEqual([
    [true, true],
    [true, false],
    [false, false],
    [false, false],
  ]);
  expect(registry.retina.map(({ source, privileged }) => [source, privileged])).toEqual(
    Array(5).fill(["vision", null]),
  );
});

test("a brain and a module read the same cells", async () => {
  const cells = ["n1_e0", "s1_e0", "n0_w1", "n0_e1"].map((cell) => `retina_blocked_${cell}`);
  // Each move's logit falls if its way is seen to be blocked, and the last is preferred.
  const weights = registry.actions.flatMap((_, action) => [
    ...cells.map((_, at) => (at === action ? -9 : 0)),
    action < 4 ? action : -20,
  ]);
  const network = {
    observe: cells,
    layers: [{ units: 9 }],
    weights: Buffer.from(Float32Array.from(weights).buffer).toString("base64"),
  };
  const module = `export const extensions = ["retina"];
    export default () => (s) => [3, 2, 1, 0].find((move) => !s[${JSON.stringify(cells)}[move]]) ?? 3;`;
  const returnOf = async (policy, lesion) =>
    (
      await sweep(
        { policy, lesion, seeds: "0..59", perception: { fov_half_angle: 180 }, map: { pool: "0..9" } },
        { threads: 1 },
      )
    ).conditions[0].mean_return;
  const brain = fileWith("brain.safetensors", encodeNetwork(network));
  expect(await returnOf(brain)).toBe(await returnOf(fileWith("module.js", module)));
  expect(await returnOf(brain)).not.toBe(await returnOf(brain, "vision"));
});
