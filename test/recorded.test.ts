import { describe, expect, test } from "vitest";
import { casesIn, checkEpisodes, checkExtensions, checkSpikes } from "./recorded/checks.js";

const worlds = casesIn("test/recorded/world");
const networks = casesIn("test/recorded/connectome");
const named = (cases, name) => cases.find(({ file }) => file === `${name}.json.gz`);

describe.each(worlds)("BIONG's $file", (recording) => {
  test("replays alone, on two threads and across a snapshot", () => checkEpisodes(recording.recorded));
  test("is unchanged by the extensions", () => checkExtensions(recording));
});

test.each(networks)("Brian2's $file has the same spikes, also when resumed", (recording) => checkSpikes(recording));

describe("the recordings notice a changed constant", () => {
  test.each([
    [{ food_smell_range: 2 }, /tick \d+: food_smell_\w+ is /],
    [{ reward: { preset: "ecological_easy_v1", death_penalty: 1 } }, /tick \d+: death_penalty is -1,/],
  ])("of the world: %j", async (change, difference) => {
    const { recorded } = named(worlds, "biong-crowded");
    await expect(checkEpisodes({ ...recorded, world: { ...recorded.world, ...change } })).rejects.toThrow(difference);
  });

  test("of the neurons", () => {
    const changed = structuredClone(named(networks, "small-20"));
    changed.recorded.parameters.tau_membrane_ms *= 1.001;
    expect(() => checkSpikes(changed)).toThrow("the resumed run differs");
  });
});
