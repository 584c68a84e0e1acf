import { spawn, spawnSync } from "node:child_process";
import { createHash } from "node:crypto";
import { mkdtempSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import * as fc from "fast-check";
import { registry, VectorEnv } from "salticid";
import { onTestFinished } from "vitest";

export const MAIN = resolve("dist/cli/main.js");
export const MAPS = [
  "central_burrow",
  "side_burrow",
  "corridor_escape",
  "two_shelters",
  "exposed_feeding_ground",
  "entrance_funnel",
];
export const NOISY = { noise: "medium", predators: ["visual_hunter", "olfactory_hunter"] };
export const [UP, DOWN, LEFT, RIGHT, STAY, FACE_UP, FACE_DOWN, FACE_LEFT, FACE_RIGHT] = registry.actions.keys();

export function scratch() {
  const folder = mkdtempSync(join(tmpdir(), "salticid-"));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
  return folder;
}

export function fileWith(name, contents, folder = scratch()) {
  writeFileSync(join(folder, name), contents);
  return join(folder, name);
}

export const cli = (...args) => spawnSync(process.execPath, [MAIN, ...args], { encoding: "utf8", maxBuffer: 2 ** 28 });

export function cliJson(...args) {
  const { status, stdout, stderr } = cli(...args, "--json");
  if (status !== 0) throw new Error(stderr);
  return JSON.parse(stdout);
}

export function startNode(...args) {
  const child = spawn(process.execPath, args);
  onTestFinished(() => child.kill("SIGKILL"));
  return child;
}

export async function open(options) {
  const env = await VectorEnv.create(options);
  onTestFinished(() => env.close());
  return env;
}

export const signal = (env, name, slot = 0) => env.observations[slot * env.signals.length + env.signals.indexOf(name)];

/** An arbitrary action that depends only on its arguments. */
export const actionFor = (episode, tick) =>
  (Math.imul(Math.imul(episode + 1, 0x9e3779b1) ^ (tick * 7919), 0x85ebca6b) >>> 8) % 9;

export const actionsAt = (env, tick) => Array.from({ length: env.envs }, (_, slot) => actionFor(slot, tick));

/** A hash of everything that the steps from `first` to `end` return. */
export function play(env, first, end) {
  const hash = createHash("sha256");
  for (let tick = first; tick < end; tick++) {
    env.step(actionsAt(env, tick));
    for (const name of ["observations", "rewards", "terminated", "truncated", "finalObservations", "episodeReturns"])
      hash.update(env[name]);
  }
  return hash.digest("hex").slice(0, 16);
}

/** A hash of each file under a folder. */
export function contentsOf(folder) {
  const files = readdirSync(folder, { recursive: true }).filter((name) => statSync(join(folder, name)).isFile());
  return Object.fromEntries(
    files.sort().map((name) => [
      name,
      createHash("sha256")
        .update(readFileSync(join(folder, name)))
        .digest("hex"),
    ]),
  );
}

const profile = fc.record({
  name: fc.constant("custom"),
  vision_range: fc.nat(9),
  smell_range: fc.nat(9),
  detection_style: fc.constantFrom("visual", "olfactory"),
  move_interval: fc.integer({ min: 1, max: 3 }),
  detection_threshold: fc.constantFrom(0, 0.2, 0.45, 1),
});

export const anyWorld = fc.record({
  rules: fc.constantFrom("grounded", "biong"),
  map: fc.constantFrom(...MAPS),
  max_ticks: fc.integer({ min: 1, max: 60 }),
  food_count: fc.integer({ min: 1, max: 20 }),
  day_length: fc.nat(20),
  night_length: fc.integer({ min: 1, max: 20 }),
  vision_range: fc.nat(12),
  food_smell_range: fc.nat(15),
  predator_smell_range: fc.nat(15),
  predators: fc.array(fc.oneof(fc.constantFrom("lizard", "visual_hunter", "olfactory_hunter"), profile), {
    minLength: 1,
    maxLength: 4,
  }),
  reward: fc.constantFrom("classic", "ecological", "survival_balance", "austere"),
  noise: fc.constantFrom("none", "none", "low", "medium", "high"),
  perception: fc.record({
    perceptual_delay_ticks: fc.constantFrom(0, 1, 1, 2, 5, 16),
    fov_half_angle: fc.constantFrom(0, 20, 45, 90),
    peripheral_half_angle: fc.constantFrom(45, 70, 180),
    percept_trace_ttl: fc.nat(9),
    percept_trace_decay: fc.constantFrom(0, 0.65, 1),
    visibility_binary_threshold: fc.constantFrom(0, 0.45, 0.45),
  }),
});

export const anyMap = fc.record({
  pool: fc.nat(1e6).map((seed) => `${seed}..${seed}`),
  width: fc.integer({ min: 10, max: 14 }),
  height: fc.integer({ min: 10, max: 14 }),
  walls: fc.constantFrom(0, 0.1, 0.2),
  gaps: fc.constantFrom(0.05, 0.1),
  home: fc.constantFrom("burrow", "patch"),
});

export const check = (property, numRuns = 40) => fc.assert(property, { seed: 20270102, numRuns });
