// One bite teaches a spider to notice that kind of predator. This plots the learning, its specificity and its fading.
//
//   npm install vega vega-lite   # a clone of salticid has them already
//   node examples/conditioning.js conditioning.svg

import { writeFileSync } from "node:fs";
import { registry, VectorEnv } from "salticid";
import { parse, View } from "vega";
import { compile } from "vega-lite";

const SPIDERS = 1000;
const BITTEN = [{ identity: "visual_hunter", mode: "strike", value: 0.35 }];
const STAY = registry.actions.indexOf("STAY");
const [SALIENCE, INHERENT, AVERSION] = [0, 1, 2];

let draw = 1;
const randomMove = () => {
  draw = (Math.imul(draw, 1664525) + 1013904223) >>> 0;
  return draw >>> 30;
};
const mean = (values) => values.reduce((sum, value) => sum + value, 0) / values.length;
const strongest = (env, slot) => Math.max(0, ...env.state(slot).aversions.map(({ value }) => value));

async function start(predator, aversion, envs = SPIDERS) {
  const env = await VectorEnv.create({ envs, world: { predators: [predator], extensions: { aversion, lifetime: 0 } } });
  env.reset({ seed: 0 });
  return env;
}

/** What each spider's first, second … bite leaves in its table. */
async function acquisition() {
  const env = await start("visual_hunter", { events: 4 * SPIDERS });
  const values = Array.from({ length: SPIDERS }, () => [0]);
  for (let tick = 0; tick < 600; tick++) {
    env.step(Array.from(values, randomMove));
    for (const { type, slot, value } of env.takeEvents().events)
      if (type === "aversion_write") values[slot].push(value);
  }
  return [0, 1, 2, 3, 4, 5].map((bites) => ({ x: bites, y: mean(values.flatMap((own) => own[bites] ?? [])) }));
}

/** The learned share of salience on meeting a predator, with no new learning. */
async function specificity(predator) {
  const env = await start(predator, { initial: BITTEN, alpha: 0 });
  const visible = registry.signals.indexOf("predator_visible");
  const lifts = [];
  for (let tick = 0; tick < 100; tick++) {
    env.step(Array.from({ length: SPIDERS }, randomMove));
    for (let slot = 0; slot < SPIDERS; slot++) {
      const row = env.extensions.aversion.subarray(3 * slot);
      if (row[AVERSION] > 0 || env.observations[slot * env.signals.length + visible] > 0)
        lifts.push(row[SALIENCE] - row[INHERENT]);
    }
  }
  return { x: predator, y: mean(lifts) };
}

async function extinction() {
  const env = await start("visual_hunter", { initial: BITTEN }, 1);
  return Array.from({ length: 600 }, (_, tick) => {
    const y = strongest(env, 0);
    env.step([STAY]);
    return { x: tick, y };
  });
}

const panel = (title, values, mark, x, y) => ({
  title,
  data: { values },
  width: 220,
  height: 170,
  mark,
  encoding: {
    x: { field: "x", type: mark === "bar" ? "nominal" : "quantitative", title: x, axis: { labelAngle: 0 } },
    y: { field: "y", type: "quantitative", title: y },
  },
});

const lifts = [];
for (const predator of ["visual_hunter", "lizard", "olfactory_hunter"]) lifts.push(await specificity(predator));
const hconcat = [
  panel("Acquisition", await acquisition(), { type: "line", point: true }, "bites", "aversion after the bite"),
  panel("Specificity", lifts, "bar", "predator met, after a visual hunter's bite", "learned salience"),
  panel("Extinction", await extinction(), "line", "ticks, across episodes", "aversion"),
];
const svg = await new View(parse(compile({ hconcat }).spec), { renderer: "none" }).toSVG();
writeFileSync(process.argv[2] ?? "conditioning.svg", svg, { flag: "wx" });
console.log(JSON.stringify(lifts));
