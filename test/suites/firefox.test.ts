// Playwright can drive only its own build of Firefox. Puppeteer drives Debian's.

import { pathToFileURL } from "node:url";
import puppeteer from "puppeteer-core";
import { report, sweep } from "salticid";
import { afterAll, expect, test } from "vitest";
import { cliJson, scratch } from "../support";
import { faultsOfText, pathOf, serve, soon } from "./browser";

const browser = await puppeteer.launch({ browser: "firefox", executablePath: pathOf("firefox-esr") });
afterAll(() => browser.close());

async function openNarrow(url) {
  const page = await browser.newPage();
  await page.setViewport({ width: 375, height: 700 });
  await page.goto(url);
  return page;
}

test.each(["trained", "circuit (arbitrary-mapping)"])(
  "%s plays as in Node, by keyboard and at 375 px",
  async (policy) => {
    const page = await openNarrow(`${await serve()}#seed=3&speed=60&a.policy=${policy}`);
    await page.waitForSelector("#a[data-return]");
    await page.keyboard.press("Space");
    const { return: total } = cliJson("replay", "--seed=3", "--policy", policy.split(" ")[0]);
    await soon(() => page.$eval("#a", ({ dataset }) => Number(dataset.return))).toBe(total);
    expect(await faultsOfText(page)).toEqual([]);
  },
);

test("a report's text is whole", async () => {
  const out = scratch();
  const conditions = { 視覚を遮断した条件: { lesion: ["vision"] }, [`a ${"very ".repeat(20)}long name`]: {} };
  await sweep({ seeds: "0..19", conditions, grid: { food_count: [1, 2, 3] } }, { out });
  const page = await openNarrow(pathToFileURL(await report(out)).href);
  expect(await page.$$eval("svg", (all) => all.length)).toBeGreaterThan(3);
  expect(await faultsOfText(page, { mayScroll: true })).toEqual([]);
});
