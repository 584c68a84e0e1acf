import { existsSync } from "node:fs";
import { join } from "node:path";
import { sweep } from "salticid";
import { expect, test } from "vitest";
import { cli, cliJson, MAIN, scratch, startNode } from "../support";
import { faultsOfText, returnIn, serve, soon, visit } from "./browser";

const KEYBOARD = "a.policy=you, by keyboard";
const inAddress = (page, key) => () => new URLSearchParams(new URL(page.url()).hash.slice(1)).get(key);
const focusIn = (page) =>
  page.evaluate(() => document.activeElement.name || document.activeElement.id || document.activeElement.className);
const pictureIn = (page, side = "a") => page.$eval(`#${side} .board`, (canvas) => canvas.toDataURL());
async function press(page, ...keys) {
  for (const key of keys) await page.keyboard.press(key);
}

test("Tab reaches every control, and each keeps its own keys", async () => {
  const page = await visit(await serve());
  const reached = new Set();
  for (let tabs = 0; tabs < 40; tabs++) {
    await press(page, "Tab");
    reached.add(await focusIn(page));
  }
  const controls = await page
    .locator("button, input, select")
    .filter({ visible: true })
    .evaluateAll((all) => all.map((own) => own.name || own.id));
  expect(controls.filter((name) => !reached.has(name))).toEqual([]);

  await page.focus("[name=cones]");
  await press(page, "Space");
  expect([await page.isChecked("[name=cones]"), await page.textContent("#play")]).toEqual([false, "Play"]);
  await page.waitForTimeout(200);
  await page.focus("#forward");
  await press(page, "Space");
  await soon(inAddress(page, "step")).toBe("1");
  await page.focus("#a [name=delay]");
  await press(page, "ArrowDown", "ArrowDown", "ArrowDown");
  expect([await focusIn(page), await page.inputValue("#a [name=delay]")]).toEqual(["delay", "4"]);
  await page.fill("#seed", "12");
  await press(page, "Enter");
  await soon(() => page.textContent("#a .status")).toMatch(/^tick 0/);
  await press(page, "ArrowDown");
  await soon(inAddress(page, "step")).toBe("1");
  expect(await page.inputValue("#seed")).toBe("12");
});

test("no action throws a game away", async () => {
  const moves = "0000222233331111";
  const page = await visit(`${await serve()}#seed=2&${KEYBOARD}&moves=${moves}&step=0&speed=1`);
  await press(page, "Space", "Space");
  expect([await page.textContent("#play"), inAddress(page, "moves")()]).toEqual(["Play", moves]);
  for (const [name, value] of [
    ["noise", "high"],
    ["policy", "random"],
    ["policy", "you, by keyboard"],
  ])
    await page.selectOption(`#a [name=${name}]`, value);
  await soon(inAddress(page, "a.policy")).toBe("you, by keyboard");
  expect(inAddress(page, "moves")()).toBe(moves);
  for (const act of [
    () => press(page, "ArrowLeft"),
    () => page.click("#a >> text=restart"),
    () => page.selectOption("#a [name=world]", "map:side_burrow"),
    () => page.fill("#seed", "3").then(() => press(page, "Enter")),
  ]) {
    await act();
    await soon(inAddress(page, "moves")).not.toBe(moves);
    await page.click("#undo");
    await soon(inAddress(page, "moves")).toBe(moves);
    await soon(() => page.inputValue("#seed")).toBe("2");
  }
});

test("the address follows playback, and a bad seed leaves no episode on the board", async () => {
  const page = await visit(`${await serve()}#seed=1&speed=15`);
  await page.click("#play");
  await page.selectOption("#a [name=noise]", "high");
  await soon(inAddress(page, "a.noise")).toBe("high");
  await soon(() => Number(inAddress(page, "step")())).toBeGreaterThan(10);
  expect(await page.textContent("#play")).toBe("Pause");
  await page.fill("#seed", "12-3");
  await press(page, "Enter");
  await soon(() => page.textContent("#problem")).toMatch(/seed: expected a whole number.*"12-3"/);
  expect([await page.getAttribute("#a", "data-return"), await page.textContent("#play")]).toEqual([null, "Play"]);
});

test("the board is empty while another brain is fetched", async () => {
  const page = await visit(`${await serve()}#step=9`);
  const { promise: isReleased, resolve: release } = Promise.withResolvers();
  await page.route("**/policy-*", (route) => isReleased.then(() => route.continue()));
  await page.selectOption("#a [name=policy]", "trained");
  await page.click("#forward");
  expect([await page.getAttribute("#a", "data-return"), await page.textContent("#a .status")]).toEqual([null, ""]);
  release();
  await soon(() => page.textContent("#a .shown")).toContain("trained");
  expect(await returnIn(page)).toBe(cliJson("replay", "--policy=trained").frames[9].return);
});

test("a bundle keeps its condition, its worst episode is its own, and side B is remembered", async () => {
  const [out, long] = [scratch(), "a name that goes on for a good deal longer than any menu on a telephone is wide"];
  const plan = {
    seeds: "0..29",
    world: { noise: "high" },
    conditions: { [`${long} 1`]: {}, [`${long} 2`]: { food_count: 1 } },
  };
  const { worst } = (await sweep(plan, { out })).conditions[0];
  const page = await visit(`${await serve(out)}#seed=979&a.policy=stay`, { viewport: { width: 375, height: 700 } });
  expect(await page.textContent("#a .shown")).toBe(`${long} 1 · stay`);
  expect(await page.textContent("#a [name=noise] :checked")).toBe("high (as set)");
  await page.click("text=worst episode");
  await soon(() => page.textContent("#a .shown")).toContain("forager");
  await page.focus("#step");
  // End goes as far as the timeline has been filled, which on a busy machine is not yet all of it.
  await soon(() => press(page, "End").then(() => returnIn(page))).toBe(worst.return);
  expect(await page.textContent("#a .status")).toContain("dead: ");
  await page.check("#compare");
  await page.selectOption("#b [name=world]", `condition:${long} 2`);
  await page.uncheck("#compare");
  await page.check("#compare");
  await soon(() => page.textContent("#b .shown")).toBe(`${long} 2 · forager`);
  expect(await faultsOfText(page)).toEqual([]);
});

test("a blinded spider has no cones, and a brain has its panel from the first step", async () => {
  const url = await serve();
  const [page, bare] = [
    await visit(`${url}#a.policy=trained&a.lesion=vision&overlays=cones`),
    await visit(`${url}#a.policy=trained&a.lesion=vision&overlays=none`),
  ];
  expect(await pictureIn(page)).toBe(await pictureIn(bare));
  expect(await pictureIn(page)).not.toBe(await pictureIn(await visit(`${url}#a.policy=trained&overlays=none`)));
  expect(await page.textContent("#a .brain h2")).toContain("about to act");
  const { y, height } = await page.locator("#legend").boundingBox();
  expect(y + height).toBeLessThan(page.viewportSize().height);
});

test("on a telephone, a task is played by touch and scored beside the reference brain", async () => {
  const page = await visit(`${await serve()}#seed=4`, { viewport: { width: 375, height: 700 }, hasTouch: true });
  await page.selectOption("[name='play a task']", "task:detour:1");
  const { frames } = cliJson("replay", "--seed=4", "--set=task=detour", "--policy=reference");
  await page.waitForSelector("#a .scores");
  for (const { action } of frames.slice(1))
    await page.tap(`#a [aria-label="${action.toLowerCase().replace("_", " ")}"]`);
  await soon(() => page.locator("#a .scores tr").allTextContents()).toEqual([
    "you, at the end1.00",
    "the reference brain, at the end1.00",
  ]);
  expect([await returnIn(page), await faultsOfText(page)]).toEqual([frames.at(-1).return, []]);
});

test("a training run is watched as it learns, and ends with its latest brain on the board", async () => {
  const out = scratch();
  const recipe = ["train", "--task=plume", "--steps=1500000", "--threads=1", "--out", out];
  const trainer = startNode(MAIN, ...recipe);
  await soon(() => existsSync(join(out, "checkpoint.bin"))).toBe(true);
  trainer.kill("SIGSTOP");
  const page = await visit(`${await serve(out)}#speed=60`);
  const first = await page.textContent(".learner");
  expect(first).toMatch(/At [\d,]+ of 1,500,000 steps/);
  trainer.kill("SIGCONT");
  await page.click("#play");
  await expect
    .poll(() => page.textContent(".learner"), { timeout: 90_000 })
    .toMatch(/Finished at ([\d,]+) of.*the brain after \1\./);
  await soon(() => page.textContent("#play")).toBe("Play");
  const flags = ["--set=task=plume", "--set=split=train", `--policy=${join(out, "latest.safetensors")}`];
  expect(await returnIn(page)).toBe(cliJson("replay", ...flags).return);
  expect(cli("view", out, "--set=noise=high").stderr).toContain("does not apply to a training run");
});
