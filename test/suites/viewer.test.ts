import { once } from "node:events";
import { appendFileSync, existsSync, readFileSync } from "node:fs";
import { createServer, request } from "node:http";
import { join } from "node:path";
import { sweep } from "salticid";
import { expect, onTestFinished, test } from "vitest";
import { cli, cliJson, contentsOf, fileWith, open, scratch } from "../support";
import { returnIn, serve, soon, visit } from "./browser";

async function exportAndHost(...args) {
  const site = scratch();
  cliJson("view", ...args, "--export", site);
  const host = createServer(({ url }, response) => {
    const path = join(site, url.replace("/paper/", "") || "index.html");
    response.writeHead(existsSync(path) ? 200 : 404, {
      "Content-Type":
        { js: "text/javascript", css: "text/css", html: "text/html" }[path.split(".").at(-1)] ?? "text/plain",
    });
    response.end(existsSync(path) ? readFileSync(path) : "");
  });
  onTestFinished(() => host.close());
  await once(host.listen(0, "127.0.0.1"), "listening");
  return `http://127.0.0.1:${host.address().port}/paper/`;
}

test("a task plays as in Node under its reference brain, and its gaps, plume and retina are drawn", async () => {
  const flags = ["--set=task=life", "--policy=reference"];
  const page = await visit(`${await serve(...flags)}`);
  const frames = cli("replay", ...flags, "--jsonl")
    .stdout.trim()
    .split("\n")
    .map((line) => JSON.parse(line));
  const picture = () => page.$eval("#a canvas", (canvas) => canvas.toDataURL());
  for (let step = 0; step < 6; step++) await page.keyboard.press("ArrowRight");
  await soon(() => returnIn(page)).toBe(frames[6].return);
  for (const overlay of ["retina", "food smell"]) {
    const before = await picture();
    await page.click(`[name="${overlay}"]`);
    await soon(picture).not.toBe(before);
  }
  const hasGapColour = await page.$eval("#a canvas", (canvas) => {
    const { data } = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height);
    return new Uint32Array(data.buffer).includes(0xffe3cba9);
  });
  expect(hasGapColour).toBe(true);
});

test("an episode played in the browser ends with the same return as in Node", async () => {
  const page = await visit(`${await serve()}#seed=7&speed=60&a.noise=low`);
  await page.click("#play");
  await page.waitForSelector("#a:not([data-outcome=running])");
  expect(await returnIn(page)).toBe(cliJson("replay", "--seed=7", "--set=noise=low").return);
  await page.click("#back");
  expect([await page.getAttribute("#a", "data-outcome"), page.url()]).toEqual([
    "running",
    expect.stringContaining("step=119"),
  ]);
});

test.each([
  ["trained", "brain", /is in charge.*visual_cortex/s],
  ["circuit (arbitrary-mapping)", "spikes", /\d+ spikes/],
  ["driven", "inner", /the drive is to.*appetite/s],
])("exported to a plain host, %s plays as in Node and shows its insides", async (policy, panel, text) => {
  const page = await visit(`${await exportAndHost()}#seed=3&episode=1&step=999&a.policy=${policy}`);
  expect(await page.evaluate(() => crossOriginIsolated)).toBe(false);
  expect(await returnIn(page)).toBe(
    cliJson("replay", "--seed=3", "--episode=1", "--policy", policy.split(" ")[0]).return,
  );
  expect(await page.textContent(`#a .${panel}`)).toMatch(text);
});

test("the keyboard drives the spider, and the link brings it all back", async () => {
  const page = await visit(`${await serve()}#seed=2`);
  await page.selectOption("#a select[name=policy]", "you, by keyboard");
  await page.waitForSelector("text=Arrows move");
  for (const key of ["ArrowUp", "ArrowUp", "Shift+ArrowLeft", "Space", "ArrowUp"]) await page.keyboard.press(key);
  const env = await open({ world: { max_ticks: 5 } });
  env.reset({ seed: 2 });
  for (const action of [0, 0, 7, 4, 0]) env.step([action]);
  await soon(() => returnIn(page)).toBe(env.episodeReturns[0]);
  expect(await returnIn(await visit(page.url()))).toBe(env.episodeReturns[0]);
});

test("two conditions are marked where they part, and overlays change the board", async () => {
  const page = await visit(`${await serve()}#seed=5`);
  await page.check("#compare");
  await soon(() => page.textContent("#parting")).toBe("they never part");
  await page.selectOption("#b select[name=lesion]", "smell");
  const [a, b] = [[], ["--lesion=smell"]].map((flags) => cliJson("replay", "--seed=5", ...flags).frames);
  const parting = a.findIndex(({ action }, step) => action !== b[step].action);
  await soon(() => page.textContent("#parting")).toBe(`they part at step ${parting}`);
  await page.click("#parting");
  expect([await returnIn(page), await returnIn(page, "b")]).toEqual([a[parting].return, b[parting].return]);
  const picture = () => page.$eval("#a .board", (canvas) => canvas.toDataURL());
  for (const overlay of ["cones", "food smell", "beliefs"]) {
    const before = await picture();
    await page.click(`input[name="${overlay}"]`);
    await soon(picture).not.toBe(before);
  }
});

test("a bundle's episodes can be jumped to, and its names stay text", async () => {
  const [out, name] = [scratch(), '<img src=x onerror="document.title=1">'];
  const plan = {
    title: name,
    seeds: "10..29",
    episodes: 2,
    policy: "trained",
    conditions: { [name]: { noise: "high" }, calm: {} },
  };
  const { best } = (await sweep(plan, { out })).conditions[0];
  const page = await visit(await serve(out));
  await page.click("text=best episode");
  await soon(() => page.url()).toContain(`seed=${best.seed}`);
  await page.$eval("#step", (slider) =>
    Object.assign(slider, { max: 999, value: 999 }).dispatchEvent(new Event("input")),
  );
  expect(await returnIn(page)).toBe(best.return);
  expect([await page.locator("img").count(), await page.textContent("#subject")]).toEqual([
    0,
    `${name} · seeds 10..29`,
  ]);
  expect(await (await visit(`${page.url()}&b.world=x&compare=on`)).textContent("#problem")).toMatch(
    /expected one from the menu/,
  );
});

test("the server gives out only the viewer, and only under its own name", async () => {
  const out = scratch();
  await sweep({ seeds: 0 }, { out });
  const { port, hostname } = new URL(await serve(out));
  const statusOf = async (path, host = "localhost") =>
    (await once(request({ hostname, port, path, headers: { host } }).end(), "response"))[0].resume().statusCode;
  const paths = ["/", "/main.js", "/../package.json", "/%2e%2e/package.json", "/plan.json", "/constructor"];
  expect([hostname, ...(await Promise.all(paths.map((path) => statusOf(path))))]).toEqual([
    "127.0.0.1",
    200,
    200,
    404,
    404,
    404,
    404,
  ]);
  expect(await statusOf("/", "elsewhere.example")).toBe(403);
});

test("an export leaves other files alone", () => {
  const folder = scratch();
  fileWith("index.html", "mine", folder);
  const before = contentsOf(folder);
  expect([cli("view", "--export", folder).status, contentsOf(folder)]).toEqual([2, before]);
});

const TUMBLE = "examples/policies/run-and-tumble";
const go = (page, hash) => page.evaluate((hash) => Object.assign(location, { hash }) && undefined, hash);
const problemIn = (page) => soon(() => page.textContent("#problem"));
const HOSTS = [
  ["served", serve],
  ["exported", exportAndHost],
];

test.each(HOSTS)(
  "%s, a bundle replays its code's actions, shows its measures, and shows no other episode",
  async (_, host) => {
    const [folder, out] = [scratch(), scratch()];
    const policy = fileWith("mine.js", `${readFileSync(`${TUMBLE}.js`)}\nconst SECRET = 1;`, folder);
    const measures = { time_outside: { sum: "not sheltered" } };
    const conditions = { plain: { policy: "forager" }, mine: {} };
    await sweep({ seeds: "5..2999, 4000..7000", episodes: 2, policy, conditions, measures }, { out, csv: true });
    const url = await host(out);
    const page = await visit(url);
    const fetched = [];
    page.on("request", (request) => fetched.push(request.url()));
    const [header, ...rows] = readFileSync(join(out, "episodes.csv"), "utf8")
      .trim()
      .split(/\r?\n/)
      .map((line) => line.split(","));
    const table = rows.map((row) => Object.fromEntries(header.map((name, at) => [name, row[at]])));
    for (const [condition, seed] of [
      ["plain", "4500"],
      ["mine", "5"],
      ["mine", "7000"],
    ]) {
      const row = table.find((own) => own.condition === condition && own.seed === seed && own.episode === "1");
      await go(page, `seed=${seed}&episode=1&step=999&a.world=condition:${condition}`);
      await soon(() => returnIn(page)).toBe(Number(row.return));
      await soon(() => page.locator("#a .measures td").allTextContents()).toEqual(["time_outside", row.time_outside]);
    }
    expect(fetched.filter((name) => name.includes("actions-"))).toHaveLength(2);
    const models = fetched.filter((name) => name.includes("policy-"));
    expect(
      await Promise.all(models.map(async (name) => (await (await fetch(name)).text()).includes("SECRET"))),
    ).toEqual([false]);
    for (const [hash, message] of [
      ["seed=3500", /no actions for seed 3500, episode 0/],
      ["seed=4", /no actions for seed 4,/],
      ["seed=5&episode=2", /no actions for seed 5, episode 2/],
      ["seed=5&a.lesion=smell", /only the actions that mine.js took.*lesion/],
      ["seed=5&a.noise=high", /Put noise back/],
    ]) {
      await go(page, `${hash}&a.world=condition:mine`);
      await problemIn(page).toMatch(message);
      expect([await page.getAttribute("#a", "data-return"), await page.textContent("#a .status")]).toEqual([null, ""]);
    }
    await go(page, "seed=3500&step=999&a.world=condition:mine&a.policy=forager");
    await soon(() => returnIn(page)).toBe(cliJson("replay", "--seed=3500").return);
  },
);

test("a bundle's actions are read only when wanted, and damaged ones are neither served nor exported", async () => {
  const [out, site] = [scratch(), join(scratch(), "site")];
  await sweep({ seeds: "0..9", policy: `${TUMBLE}.js` }, { out });
  appendFileSync(join(out, "actions/part-00000000000.bin"), "x");
  const url = await serve(out);
  const { parts } = await (await fetch(`${url}catalogue.json`)).json();
  expect((await fetch(url + parts[0].file)).statusText).toMatch(/damaged/);
  expect([cli("view", out, "--export", site).stderr, existsSync(site)]).toEqual([
    expect.stringContaining("part-0"),
    false,
  ]);
});

test.each(HOSTS)(
  "%s, a module that the user names runs as in Node, with its imports, params and lives",
  async (_, host) => {
    const folder = scratch();
    fileWith("rule.js", readFileSync(`${TUMBLE}.js`), folder);
    const policy = fileWith(
      "mine.ts",
      'import rule from "./rule.js";\nexport const params: object = { tumble: 0.5 };\nexport default rule;',
      folder,
    );
    const page = await visit(`${await host("--policy", policy)}#seed=3&step=999&a.policy=mine.ts&a.lesion=smell`);
    expect(await returnIn(page)).toBe(cliJson("replay", "--seed=3", "--policy", policy, "--lesion=smell").return);
    const plan = fileWith(
      "plan.yaml",
      "policy: mine.ts\nworld: { extensions: { lifetime: 3 } }\nconditions: { low: { params: { tumble: 0.1 } } }",
      folder,
    );
    const planned = await visit(`${await host(plan)}#seed=3&episode=2&step=999&a.world=condition:low`);
    expect(await returnIn(planned)).toBe(cliJson("replay", plan, "--seed=3", "--episode=2").return);
  },
);

test.each([
  ["throws", "", "throw new Error('oops')", /^my rule.js:3: oops \(at seed 1, episode 0, tick 4\)/],
  ["loops for ever", "", "for (;;);", /^my rule.js: expected an answer within 5 s.*tick 4/],
  ["imports a package", 'import "node:os";', "", /^my rule.js:1: a browser cannot load the package "node:os"/],
])("a module that %s gives a message, and the page carries on", async (_, head, fault, message) => {
  const policy = fileWith(
    "my rule.js",
    `${head}\nexport default () => { let tick = 0; return () => {\nif (tick++ === 4) { ${fault} }\nreturn 4; }; };`,
  );
  const page = await visit(`${await serve("--policy", policy)}#seed=1&step=999&a.policy=my rule.js`);
  await problemIn(page).toMatch(message);
  await page.selectOption("#a select[name=policy]", "stay");
  await soon(() => returnIn(page)).toBe(cliJson("replay", "--seed=1", "--policy=stay").return);
  await problemIn(page).toBe("");
});

test("a condition's interventions play as in Node, and are marked on the timeline", async () => {
  const interventions =
    "[{ when: night, silence: sleep_center }, { when: steps == 2, force: MOVE_LEFT, set: { cell: [1, 1] } }]";
  const plan = fileWith("plan.yaml", `policy: trained\nconditions: { changed: { interventions: ${interventions} } }`);
  const page = await visit(`${await serve(plan)}#seed=3&step=999&a.world=condition:changed`);
  await soon(() => returnIn(page)).toBe(cliJson("replay", plan, "--seed=3").return);
  expect(await page.textContent("#a .interventions")).toContain("on 49 steps");
  expect(await page.textContent("#a .status")).toContain("intervention silence sleep_center");
});
