import { spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import * as fc from "fast-check";
import { VectorEnv } from "salticid";
import { expect, test } from "vitest";
import { seal, unseal } from "../dist/store/container.js";
import { anyWorld, check, fileWith, NOISY, open, play } from "./support";

const FORMAT = { kind: "snapshot", version: 2 };
const sample = () => new Uint8Array(readFileSync("test/samples/snapshot-v1.bin"));

function tampered(change) {
  const body = unseal(FORMAT, sample());
  change(body);
  return seal(FORMAT, body);
}

test("restoring and carrying on is the same as never stopping", () =>
  check(
    fc.property(
      anyWorld,
      fc.nat(50),
      fc.constantFrom("next_step", "same_step"),
      fc.constantFrom(undefined, ["sleep_v3"]),
      async (world, pause, autoreset, observe) => {
        const env = await open({ envs: 6, world: [world, {}], autoreset, observe });
        env.reset({ seed: pause });
        play(env, 0, pause);
        const bytes = env.snapshot();
        const twin = await VectorEnv.restore(bytes);
        expect(twin.observations).toEqual(env.observations);
        expect(Buffer.compare(twin.snapshot(), bytes)).toBe(0);
        expect(play(twin, pause, pause + 70)).toBe(play(env, pause, pause + 70));
        expect(twin.state(0)).toEqual(env.state(0));
      },
    ),
  ));

test("another process, with other threads, carries on exactly", async () => {
  const env = await open({ envs: 256, threads: 1, world: NOISY });
  env.reset({ seed: 8 });
  play(env, 0, 33);
  const script = `import { VectorEnv } from "salticid"; import { readFileSync } from "node:fs";
    const env = await VectorEnv.restore(readFileSync(process.argv[1]), { threads: 3 });
    for (let tick = 0; tick < 90; tick++) env.step(Array(256).fill(tick % 9));
    process.stdout.write(env.snapshot());`;
  const { stdout } = spawnSync(process.execPath, [
    "--input-type=module",
    "-e",
    script,
    fileWith("saved", env.snapshot()),
  ]);
  for (let tick = 0; tick < 90; tick++) env.step(Array(256).fill(tick % 9));
  expect(Buffer.compare(stdout, env.snapshot())).toBe(0);
});

test("a snapshot of format 1 opens and carries on as it did", async () => {
  const env = await VectorEnv.restore(sample());
  expect(env.state(1)).toMatchObject({ seed: 11, episode: 1, tick: 17 });
  expect(play(env, 17, 150)).toMatchInlineSnapshot(`"59a3a03a3eda66f8"`);
});

test("any changed byte or cut is refused", () =>
  check(
    fc.property(fc.nat(sample().length - 1), fc.boolean(), async (at, cut) => {
      const bytes = sample();
      bytes[at] ^= 1;
      await expect(VectorEnv.restore(cut ? bytes.subarray(0, at) : bytes)).rejects.toMatchObject({ code: "BAD_FILE" });
    }),
  ));

test.each([
  [(body) => body.contract.interfaces[3].version++, /exact match is required: in interface sleep_center, its version/],
  [(body) => body.columns["spider.cell"].data.fill(99), /spider.cell of slot 0 is .*expected a cell of the map/],
  [(body) => body.columns["predators.mode"].data.fill(77), /predators.mode of slot 0/],
  [(body) => body.columns.food.data.set([3, 0, 0, 0, 5]), /slot 0 has 3 of food, expected 4/],
  [(body) => Object.assign(body, { envs: 5 }), /expected a column episode of 5/],
  [(body) => Object.assign(body.worlds[0], { food_count: 0 }), /damaged: world\[0\].food_count/],
])("a sealed but impossible snapshot is refused (%#)", (change, message) =>
  expect(VectorEnv.restore(tampered(change))).rejects.toThrow(message),
);

test("a later format is refused by its version", () =>
  expect(VectorEnv.restore(seal({ ...FORMAT, version: 3 }, {}))).rejects.toThrow(/format version 3/));

test("food reappears on a state's respawn cells", async () => {
  const cells = (values) => ({ type: "i16", data: new Uint8Array(Int16Array.from(values).buffer) });
  const env = await VectorEnv.restore(
    tampered(({ columns }) => {
      const [x, y] = new Int16Array(new Uint8Array(columns["spider.cell"].data).buffer);
      columns["food.cell"].data.set(cells([x, y]).data);
      columns.respawn_cells.data.set([1]);
      columns["respawn_cells.cell"] = cells([6, 7]);
    }),
  );
  env.step([4, 4, 4]);
  expect(env.state(0).food.at(-1)).toEqual([6, 7]);
});
