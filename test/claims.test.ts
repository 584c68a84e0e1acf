import { uniformInt } from "pure-rand/distribution/uniformInt";
import { mersenne } from "pure-rand/generator/mersenne";
import { testClaim } from "salticid";
import { beforeAll, describe, expect, test } from "vitest";
import { effectRequirements, effectsIn } from "../dist/connectome/claim/claim.js";

const PLANTED = "test/samples/planted-circuit.yaml";
const world = (map, predator) => ({ map, predators: [predator], gust_depth: 0.5, max_ticks: 30 });
const STUDY = {
  training_episodes: 4,
  holdout_episodes: 2,
  training: [world("central_burrow", "olfactory_hunter")],
  food: [world("exposed_feeding_ground", "lizard"), world("two_shelters", "lizard")],
  threat: [world("exposed_feeding_ground", "olfactory_hunter"), world("two_shelters", "olfactory_hunter")],
};
const SEEDS = 32;
const BLOCKS = 1000;

describe("a claim about a circuit that learns to forage and flee", () => {
  let claim = null;
  beforeAll(async () => {
    claim = await testClaim(PLANTED, { ...STUDY, seeds: `1..${SEEDS}` }, { threads: 1 });
  }, 120_000);

  const random = mersenne(1);
  /** Drawn from the lives that were played, so the mean over all of those is the true value. */
  const anySeed = () => claim.lives.slice(5 * uniformInt(random, 0, SEEDS - 1)).slice(0, 5);

  test("is allowed, on intervals over lives", () => {
    expect(claim).toMatchObject({ behavioral_claim_allowed: true, failures: [] });
    expect(claim.effects.map(({ unit, units, p_holm }) => [unit, units, p_holm < 0.05])).toEqual(
      Array(8).fill(["life", SEEDS, true]),
    );
  });

  test("has intervals over eight seeds that miss at most one time in ten", () => {
    const misses = Array(8).fill(0);
    for (let block = 0; block < BLOCKS; block++)
      for (const [at, { low, high }] of effectsIn(Array.from({ length: 8 }, anySeed).flat()).entries())
        if (low === null || low > claim.effects[at].mean || high < claim.effects[at].mean) misses[at]++;
    expect(Math.max(...misses) / BLOCKS).toBeLessThanOrEqual(0.1);
  });

  test("is allowed at most one time in twenty if even one control makes no difference", () => {
    const seed = () => [...anySeed().slice(0, 4), { ...anySeed()[0], condition: "rewired" }];
    const blocks = Array.from({ length: BLOCKS }, () =>
      effectRequirements(effectsIn(Array.from({ length: 8 }, seed).flat())),
    );
    for (const name of ["food against rewired", "threat against rewired"]) {
      const held = blocks.filter((all) => all.find((requirement) => requirement.name === name).holds);
      expect(held.length / BLOCKS).toBeLessThanOrEqual(0.05);
    }
  });
});
