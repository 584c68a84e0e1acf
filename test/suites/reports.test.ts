import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { report, sweep } from "salticid";
import { expect, test } from "vitest";
import { cliJson, fileWith, scratch } from "../support";
import { faultsOfText, openPage } from "./browser";

const LONG =
  "a condition whose name goes on and on, as WIDE_AS_MMMMMM ones do, for a hundred and twenty characters or thereabouts";
const NAMES = [LONG, "視覚を遮断した条件", "Широкое жужжание шмеля", "حالة بدون بصر", "बिना दृष्टि की स्थिति", "🕷️ and 🦎"];
const named = (count) => Array.from({ length: count }, (_, at) => `${NAMES[at % 10] ?? "plain"} ${at}`);
const upTo = (count) => Array.from({ length: count }, (_, at) => at + 1);

async function swept(plan) {
  const out = scratch();
  await sweep({ seeds: "0..19", ...plan }, { out });
  return out;
}

function ran(...args) {
  const out = scratch();
  cliJson(...args, "--out", out);
  return out;
}

const FOLDERS = {
  "200 conditions with long names": () =>
    swept({
      title: LONG,
      occupancy: true,
      measures: { a_measure_with_a_name_that_is_much_longer_than_most: { sum: "not sheltered" } },
      conditions: Object.fromEntries(
        named(200).map((name, at) => [name, { food_count: 1 + (at % 7), day_length: 9 + at }]),
      ),
    }),
  "a grid of three keys": () =>
    swept({
      grid: { food_count: upTo(12), noise: ["none", "low", "medium", "high"], map: ["central_burrow", "side_burrow"] },
    }),
  "a wide grid": () => swept({ grid: { day_length: upTo(20), night_length: upTo(18) } }),
  "one condition": () => swept({ world: { noise: "high", food_count: 2 } }),
  "an attribution": () => ran("attribute", "--seeds=0..19"),
  "a score": () => ran("score", "--policy=forager", "--task=scan", "--task=plume", "--seeds=0..19"),
  "the hexapod's assay": () => ran("connectome", "assay", "hexapod_gait"),
  "a learning network": () => ran("connectome", "run", "examples/connectome/conditioning.yaml"),
  "a rate curve": () => {
    const experiment = {
      circuit: { sensor: { role: "sensory", to: { [LONG]: 200 } }, [LONG]: { role: "motor" } },
      steps: 500,
      trials: 3,
      drive: [{ neurons: "sensor" }],
      trace: [LONG],
      grid: { rate_hz: "0..200 by 50" },
      runs: named(11).map((name, at) => ({ name, ...(at > 0 && { silence: "sensor" }) })),
    };
    return ran("connectome", "run", fileWith("curve.json", JSON.stringify(experiment)));
  },
  ...Object.fromEntries(
    ["design-v2", "study-v2", "training-v1", "screen-v3", "assay-v1"].map((name) => [
      name,
      () => `test/samples/${name}`,
    ]),
  ),
};

async function pageOf(folder) {
  const path = await report(await folder, { out: join(scratch(), "report.html") });
  return openPage(pathToFileURL(path).href);
}

/** The width of A4 between the page's margins. */
const PRINTED_PX = 703;

test.each(Object.keys(FOLDERS))("%s: the report opens with its findings, and can be read anywhere", async (name) => {
  const page = await pageOf(FOLDERS[name]());
  expect((await page.locator("p strong").allTextContents()).slice(0, 2)).toEqual(["What was run.", "What was found."]);
  expect(await page.textContent("body")).not.toMatch(
    /undefined|NaN|\b1 (training runs|trials|runs|episodes|seeds|steps)\b/,
  );
  for (const font of ["Liberation Sans", "DejaVu Sans"]) {
    await page.addStyleTag({ content: `body, text { font-family: "${font}" }` });
    for (const [media, width] of [
      ["screen", 375],
      ["print", PRINTED_PX],
    ]) {
      await page.emulateMedia({ media });
      await page.setViewportSize({ width, height: 900 });
      expect(await faultsOfText(page, { mayScroll: media === "screen" }), `${font}, ${media}`).toEqual([]);
    }
  }
  expect(await page.locator("figure a[download]").count()).toBe(await page.locator("svg").count());
});

test("the measuring finds text that is small, overlaps or is cut off", async () => {
  const svg =
    '<svg width="90" height="60"><text y="20" font-size="5">a</text><text y="40">bb</text><text y="44">cc</text><text x="80" y="20">long</text></svg>';
  const page = await openPage(pathToFileURL(fileWith("bad.html", svg)).href);
  expect((await faultsOfText(page)).map((fault) => fault.split(":")[0]).sort()).toEqual([
    "clipped",
    "overlap",
    "small",
  ]);
});

test("a report says what was set, prints its folded tables whole, and gives its figures as files", async () => {
  const plan = { world: { noise: "high" }, grid: { day_length: upTo(40).map((own) => 1000 + own) }, seeds: "0..1" };
  const page = await pageOf(swept(plan));
  expect(await page.textContent("p")).toContain("throughout: noise=high.");
  const pdf = join(scratch(), "report.pdf");
  await page.pdf({ path: pdf, preferCSSPageSize: true });
  const printed = execFileSync("pdftotext", ["-layout", pdf, "-"], { encoding: "utf8" });
  expect(await page.locator("details:not([open])").count()).toBeGreaterThan(1);
  for (const cell of await page.locator("details tr:last-child td:last-child:not(.prose)").allTextContents())
    expect(printed).toMatch(new RegExp(`day_length=1040 .*${RegExp.escape(cell.split(" ")[0])}$`, "m"));
  const [saved] = await Promise.all([page.waitForEvent("download"), page.click("a[download]")]);
  expect(readFileSync(await saved.path(), "utf8")).toMatch(/^<svg xmlns=.*day_length=1040/s);
});
