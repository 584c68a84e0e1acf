import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { chromium } from "playwright-core";
import { expect, onTestFinished } from "vitest";
import { MAIN, startNode } from "../support";

export const pathOf = (program) => execFileSync("which", [program], { encoding: "utf8" }).trim();

/** The test fails if the page logs an error. */
export async function openPage(url, options = {}) {
  const browser = await chromium.launch({ executablePath: pathOf("chromium") });
  const page = await browser.newPage(options);
  const errors = [];
  page.on("pageerror", (error) => errors.push(error.message));
  page.on("console", (message) => message.type() === "error" && errors.push(message.text()));
  onTestFinished(async () => {
    await browser.close();
    expect(errors).toEqual([]);
  });
  await page.goto(url);
  return page;
}

export async function serve(...args) {
  const [line] = await once(startNode(MAIN, "view", ...args, "--json").stdout, "data");
  return JSON.parse(line).url;
}

export async function visit(url, options) {
  const page = await openPage(url, options);
  await page.waitForSelector("#a[data-return], #problem:not(:empty)");
  return page;
}

export const returnIn = async (page, side = "a") => Number(await page.getAttribute(`#${side}`, "data-return"));
export const soon = (read) => expect.poll(read, { timeout: 20_000 });

/** Text under 9 px, text cut off by its figure, its box or the page, and text over other text. */
export const faultsOfText = (page, { mayScroll = false } = {}) =>
  page.evaluate((mayScroll) => {
    const [faults, boxes] = [[], []];
    const walker = document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT);
    for (let node = walker.nextNode(); node; node = walker.nextNode()) {
      const [element, text, range] = [node.parentElement, node.data.trim(), new Range()];
      if (!text || !element.checkVisibility({ opacityProperty: true })) continue;
      const svg = element.closest("svg");
      const scale = svg ? Math.hypot(element.getScreenCTM().a, element.getScreenCTM().b) : 1;
      if (scale * Number.parseFloat(getComputedStyle(element).fontSize) < 9) faults.push(`small: ${text}`);
      const isCutShort =
        !svg && getComputedStyle(element).overflowX !== "visible" && element.scrollWidth > element.clientWidth;
      const scrolls = mayScroll && element.closest(".scroll");
      range.selectNode(node);
      for (const box of range.getClientRects()) {
        // A line's box has room above and below its letters.
        const [top, bottom] = [box.top + box.height / 6, box.bottom - box.height / 6];
        const frame = svg?.getBoundingClientRect() ?? box;
        const isOutside =
          box.left < frame.left - 1 || box.right > frame.right + 1 || top < frame.top || bottom > frame.bottom;
        if (isCutShort || isOutside || (!scrolls && box.right > innerWidth + 1)) faults.push(`clipped: ${text}`);
        if (box.width > 0) boxes.push({ node, text, top, bottom, left: box.left, right: box.right });
      }
    }
    boxes.sort((a, b) => a.top - b.top);
    for (const [at, a] of boxes.entries())
      for (let next = at + 1; boxes[next]?.top < a.bottom; next++) {
        const b = boxes[next];
        if (a.node !== b.node && Math.min(a.right, b.right) - Math.max(a.left, b.left) > 1)
          faults.push(`overlap: ${a.text} | ${b.text}`);
      }
    return faults.slice(0, 8);
  }, mayScroll);
