// Puts worlds into the kernel's memory. Each table is built once for all the worlds that can share it.

import { singleWorldsOf } from "../config/drawn-worlds.js";
import { extensionsIn } from "../config/extensions.js";
import { resolveWithin } from "../config/lesions.js";
import { type GameMap, TERRAIN } from "../config/map.js";
import { poolOf } from "../config/map-pool.js";
import { keysOf } from "../config/parsing.js";
import { PREDATOR_PRESETS } from "../config/presets.js";
import type { SingleWorld, World } from "../config/world.js";
import { ConfigError } from "../errors.js";
import { bitsOf, installExtensions } from "./extensions.js";
import * as layout from "./generated/layout.js";
import type { Heap } from "./heap.js";
import type { Kernel } from "./kernel.js";
import { installLesion } from "./lesion.js";
import { installStart } from "./start.js";

const { food, predator, spider } = layout.Spawn;
const SPAWN_CODES: Record<string, number> = { f: food, p: predator, b: food | predator, S: spider };
const TERRAIN_CODES = Object.fromEntries(keysOf(TERRAIN).map((name) => [TERRAIN[name], layout.Terrain[name]]));

type TableName = Exclude<keyof typeof layout.World, keyof typeof layout.Settings>;

export interface Room {
  slotBytes: number;
  reserveBytes: number;
}

export interface InstalledWorld extends Room {
  config: SingleWorld;
  address: number;
  /** With a pool of maps or of drawn settings, each world that an episode may get. This one is the first. */
  pool?: InstalledWorld[];
}

export const kindsOf = (predators: World["predators"]) => [...new Set(predators.map(({ name }) => name))];

function flatten(world: SingleWorld): Record<string, number | boolean> {
  const {
    rules,
    map,
    predators,
    reward,
    noise,
    perception,
    thresholds,
    memory_ttl,
    start: _start,
    extensions: _extensions,
    goal,
    plume,
    withhold: _withhold,
    randomise: _randomise,
    ...sizes
  } = world;
  // Deep sleep only comes at night, so the rules never read the daytime rate.
  const { sleep_debt_deep_day: _, ...rates } = reward;
  const sections = { ...noise, goal, plume: plume && { ...plume, wind_to: layout.Wind[plume.wind_to] } };
  const prefixed = Object.entries(sections).flatMap(([section, values]) =>
    Object.entries(values ?? {}).map(([key, value]) => [`${section}_${key}`, value]),
  );
  return {
    biong_rules: rules === "biong",
    width: map.terrain[0]?.length ?? 0,
    height: map.terrain.length,
    predator_count: predators.length,
    kindCount: kindsOf(predators).length,
    goal: goal !== undefined,
    plume: plume !== undefined,
    ...sizes,
    ...rates,
    ...perception,
    ...thresholds,
    ...Object.fromEntries(prefixed),
    ...Object.fromEntries(Object.entries(memory_ttl).map(([target, ttl]) => [`${target}_ttl`, ttl])),
  };
}

/** A byte per cell, by x and then y. */
function inCellOrder(rows: readonly string[], codes: Record<string, number>): Uint8Array {
  const cells = rows.length * (rows[0]?.length ?? 0);
  return Uint8Array.from(
    { length: cells },
    (_, index) => codes[rows[index % rows.length]?.[Math.floor(index / rows.length)] ?? ""] ?? 0,
  );
}

const valuesMatching = (section: Record<string, number>, pattern: RegExp) =>
  Object.keys(section).flatMap((key) => (pattern.test(key) ? section[key] : []));

/** What a slot needs in order to be in any of these worlds. */
export const roomFor = (worlds: readonly Room[]): Room => ({
  slotBytes: worlds.reduce((most, { slotBytes }) => Math.max(most, slotBytes), 0),
  reserveBytes: worlds.reduce((most, { reserveBytes }) => Math.max(most, reserveBytes), 0),
});

export class WorldInstaller {
  readonly #built = new Map<string, number>();

  constructor(
    private readonly heap: Heap,
    public kernel: Kernel,
  ) {}

  install(config: World): InstalledWorld {
    const { heap } = this;
    const pool = singleWorldsOf(config).map((single) => this.#installWithStart(single));
    const first = pool[0] as InstalledWorld;
    if (pool.length === 1) return first;
    const addresses = heap.store(Uint32Array.from(pool, ({ address }) => address));
    const sizes = { poolSize: pool.length, mapCount: poolOf(config)?.size ?? 1 };
    const innerOffset = pool.reduce(
      (most, { address }) => Math.max(most, heap.read(address, layout.World.innerOffset)),
      0,
    );
    for (const world of pool) {
      heap.fill(world.address, layout.World, { pool: addresses, ...sizes });
      this.kernel.layOutSlots(world.address, innerOffset);
      world.reserveBytes = Math.max(world.reserveBytes, heap.read(world.address, layout.World.reserveBytes));
    }
    return { ...first, ...roomFor(pool), pool };
  }

  #installWithStart(config: SingleWorld): InstalledWorld {
    const { heap, kernel } = this;
    const { start } = config;
    if (!start) return this.#requireRoomForPredators(this.#installPlain(config));
    // Predators that the start replaces are not placed first. As in BIONG, one lizard is.
    const placed = start.predators ? [PREDATOR_PRESETS.lizard] : config.predators;
    const prelude = this.#requireRoomForPredators(this.#installPlain({ ...config, predators: placed }));
    const world = this.#installPlain({ ...config, food_count: start.food?.length ?? config.food_count });
    heap.write(world.address, layout.World.startState, installStart({ heap, kernel, world }, start, prelude.address));
    return { ...world, ...roomFor([world, prelude]) };
  }

  #installPlain(config: SingleWorld): InstalledWorld {
    const { heap, kernel } = this;
    const address = heap.create(layout.World, flatten(config));
    const { predators, extensions, perception } = config;
    heap.fill(address, layout.World, {
      extensions: bitsOf(extensionsIn([config])),
      inner: this.#once(["inner", extensions, predators], () => installExtensions(heap, config)),
      profiles: this.#once(["profiles", predators, perception], () => this.#installProfiles(address, config)),
    });
    kernel.deriveNumbers(address);
    this.#installTables(address, config);
    if (config.withhold) {
      const signals = resolveWithin(config.withhold, extensionsIn([config]));
      heap.write(
        address,
        layout.World.withheld,
        this.#once(["withheld", signals], () => installLesion(heap, signals)),
      );
    }
    return {
      config,
      address,
      slotBytes: kernel.slotBytes(address),
      reserveBytes: heap.read(address, layout.World.reserveBytes),
    };
  }

  #once(key: unknown[], build: () => number): number {
    const name = JSON.stringify(key);
    const address = this.#built.get(name) ?? build() >>> 0;
    this.#built.set(name, address);
    return address;
  }

  #scent(range: number): number {
    return this.#once(["scent", range], () => this.kernel.buildScent(range));
  }

  #installProfiles(world: number, { predators, perception }: World): number {
    const { heap, kernel } = this;
    const detection = valuesMatching(perception, /^lizard_|^visibility_/);
    const profiles = heap.allocate(predators.length * layout.Profile.$bytes);
    predators.forEach(({ name, detection_style, ...numbers }, index) => {
      const profile = profiles + index * layout.Profile.$bytes;
      const senseRange = detection_style === "olfactory" ? numbers.smell_range : numbers.vision_range;
      heap.fill(profile, layout.Profile, {
        ...numbers,
        olfactory: detection_style === "olfactory",
        kind: kindsOf(predators).indexOf(name),
      });
      heap.fill(profile, layout.Profile, {
        nearness: this.#once(["nearness", senseRange], () => kernel.buildNearness(senseRange)),
        scent: this.#scent(numbers.smell_range),
        detectionRanges: this.#once(["detection", detection_style, numbers, detection], () =>
          kernel.buildDetectionRanges(world, profile),
        ),
      });
    });
    return profiles;
  }

  #buildGrid(world: number, { terrain, spawn }: GameMap): number {
    const { heap, kernel } = this;
    return kernel.buildGrid(
      world,
      heap.store(inCellOrder(terrain, TERRAIN_CODES)),
      heap.store(inCellOrder(spawn, SPAWN_CODES)),
    );
  }

  /** Each table is listed with all that it depends on; an earlier table's address stands for what that does. */
  #installTables(world: number, config: SingleWorld): void {
    const { heap, kernel } = this;
    const { map, perception, reward } = config;
    const table = (name: TableName, dependencies: unknown[], build: (world: number) => number): number => {
      const address = this.#once([name, dependencies], () => build(world));
      heap.fill(world, layout.World, { [name]: address });
      return address;
    };
    const size = [map.terrain[0]?.length, map.terrain.length];
    const lineRadius = heap.read(world, layout.World.lineRadius);
    const radii = [lineRadius, config.vision_range, valuesMatching(perception, /^night_vision_/)];

    const grid = table("grid", [map], () => this.#buildGrid(world, map));
    table("offsets", [size, lineRadius], kernel.buildOffsets);
    table("neighbours", [size], kernel.buildNeighbours);
    table("exits", [grid], kernel.buildExits);
    table("start", [grid], kernel.findStart);
    table("foodCells", [grid], kernel.listFoodCells);
    table("foodWeights", [size], kernel.buildFoodWeights);
    table("foodWeightSums", [grid], kernel.buildFoodWeightSums);
    table("lairs", [grid], () => kernel.buildPredatorStarts(world, 1));
    table("predatorGround", [grid], () => kernel.buildPredatorStarts(world, 0));
    table("patrolCells", [grid, config.predators.length], kernel.buildPatrolCells);

    heap.fill(world, layout.World, {
      foodScent: this.#scent(config.food_smell_range),
      predatorScent: this.#scent(config.predator_smell_range),
    });
    table("traceFading", valuesMatching(perception, /^percept_trace_/), kernel.buildTraceFading);
    const lines = table("lines", [grid, lineRadius], kernel.buildLines);
    const cones = table("cones", [radii, valuesMatching(perception, /_half_angle$/)], kernel.buildCones);
    const views = table(
      "views",
      [size, radii, valuesMatching(perception, /^visibility_|certainty/)],
      kernel.buildViews,
    );
    table("vantages", [lines, cones, views], kernel.buildVantages);
    if (config.extensions.retina) {
      table("retinaBits", [], kernel.buildRetinaBits);
      table("retinaCones", [cones, views], kernel.buildRetinaCones);
      table("surrounds", [lines], kernel.buildSurrounds);
    }

    table("motions", [size, valuesMatching(reward, /^action_cost_|(hunger|fatigue)_cost$/)], kernel.buildMotions);
    table(
      "places",
      [reward, config.predator_smell_range, config.thresholds.predator_threat_smell_threshold],
      kernel.buildPlaces,
    );
    table("rests", [reward], kernel.buildRests);
    table("gusts", [config.gust_depth, config.gust_period], kernel.buildGusts);
  }

  #requireRoomForPredators(world: InstalledWorld): InstalledWorld {
    const [room, wanted] = [this.kernel.countPredatorStarts(world.address), world.config.predators.length];
    if (wanted <= room) return world;
    throw new ConfigError(
      ["predators"],
      `the map has no room for ${wanted}: expected at most ${room}, ` +
        "one for each cell outside the shelter that is far enough from the spider's start",
    );
  }
}
