// One environment's state.
//
// What every tick touches is packed together: the Slot, then its memories, traces, predators and
// food. What only some ticks touch lies apart, in its reserve: random streams, noisy views and
// percepts waiting out their delay.

import { Extension, Inner, innerBytes } from "../inner/inner";
import { Retina } from "../inner/retina";
import { addressOf, Records, strideOf, Values } from "../support/arrays";
import { SEVERAL_PREDATORS } from "../support/features";
import { Stream, StreamName } from "../support/random";
import { Profile } from "../tables/profiles";
import { Vantage, View } from "../tables/views";
import { Cell, CellList } from "./grid";
import { Costs, costsBytes } from "./paths";
import { PERCEPT_BYTES, Percept } from "./percept";
import { World } from "./world";

/** A tick so long ago that whatever happened then has been forgotten. */
export const NEVER: i32 = -0x40000000;

export enum Outcome {
  running,
  survived,
  predator,
  starvation,
  exhaustion,
  sleep_debt,
}

export enum SleepPhase {
  AWAKE,
  SETTLING,
  RESTING,
  DEEP_SLEEP,
}

export enum Mode {
  PATROL,
  ORIENT,
  CHASE,
  INVESTIGATE,
  WAIT,
  RECOVER,
}

/** What a memory is of. The first three also have a view and a trace. */
export enum Target {
  food,
  shelter,
  predator,
  escape,
  /** Never read. Writing either here or to a real target is cheaper than a branch around the write. */
  nothing,
}

/** Memories and traces hold the tick they were written, so nothing has to age them. */
@unmanaged
export class Memory {
  cell: Cell;
  writtenAt: i32;
}

@unmanaged
export class Trace extends Memory {
  certainty: f32;
  heading: i32;
}

@unmanaged
export class Predator {
  cell: Cell;
  profile: Profile;
  patrol: Cell;
  lastSeen: Cell;
  probe: Cell;
  post: Cell;
  modeTicks: i32;
  streak: i32;
  mode: u8;
  probed: u8;
  ambush: u8;
  recover: u8;
  failures: u8;
  reach: u16;
  /** From the spider; see `surveyPredators`. */
  distance: u16;
  rank: u16;
  /** How the spider last sensed this predator alone. */
  scent: f64;
  view: View;
}

export const FOOD_SMELL = 0;
export const PREDATOR_SMELL = 1;

@unmanaged
export class Smell {
  strength: f32;
  dx: f32;
  dy: f32;
  /** Noise is added to this, since the sum is compared with zero. */
  exactStrength: f64;
}

/** A percept waiting out its delay. Certainties meet a threshold later, so they keep all 64 bits. */
@unmanaged
export class KeptPercept {
  foodCertainty: f64;
  shelterCertainty: f64;
  predatorCertainty: f64;

  @inline get percept(): Percept {
    return changetype<Percept>(changetype<usize>(this) + offsetof<KeptPercept>());
  }
}

/** The smell of the food in a world with a plume. */
@unmanaged
export class Plume {
  wind: i32;
  stepCosts: u32;

  @inline get costs(): Costs {
    return changetype<Costs>(changetype<usize>(this) + offsetof<Plume>());
  }
}

const KEPT_BYTES: usize = (offsetof<KeptPercept>() + PERCEPT_BYTES + 7) & ~7;

@unmanaged
export class Slot {
  world: World;
  reserve: usize;
  // A reset zeroes everything from here to `seed`.
  cell: Cell;
  tick: i32;
  /** Steps since the reset. Unlike `tick`, a start state leaves it at zero. */
  steps: i32;
  /** `tick` modulo the length of a day and night. */
  clock: i32;
  /** Every change of heading is a scan, so only the present heading's can matter. Never, for no heading. */
  scannedAt: i32;
  restStreak: i32;
  /** Bit n is set if the action n steps before the last was an ORIENT. Only for inspection. */
  recentOrients: u16;

  recentPain: f64;
  recentContact: f64;
  health: f64;
  hunger: f64;
  fatigue: f64;
  sleepDebt: f64;
  momentum: f64;
  episodeReturn: f64;

  heading: u8;
  lastMove: u8;
  /** 1 or 0. */
  night: u8;
  sleepPhase: u8;
  alarmed: bool;
  escapeBonusPending: bool;
  outcome: u8;
  /** Whether this tick's percept is already among the kept ones; see delay.ts. */
  perceptKept: bool;
  /** Draws that the predator stream has yet to catch up on; see `pickAmong`. */
  skippedDraws: u64;
  /** Under a motor delay, the latest actions chosen: four bits each, newest lowest. */
  chosenActions: u64;

  // What there is to sense from here; see survey.ts.
  vantage: Vantage;
  foodDistance: i32;
  predatorDistance: i32;
  private foodKeysLow: u64;
  private foodKeysHigh: u64;

  // What the spider last saw.
  foodView: View;
  shelterView: View;
  predatorView: View;
  watchedPredator: Predator;

  meals: i32;
  bites: i32;
  sightings: i32;
  escapes: i32;
  sleepTicks: i32;
  shelterEntries: i32;
  nightTicks: i32;
  shelteredNightTicks: i32;
  /** Written when the episode ends; see `scoreOf`. */
  score: f64;

  seed: u32;
  episode: u32;
  /** What to add to `episode` for the next one. */
  episodeStride: u32;
  /** Of this life, counting the one under way. Kept only while an extension is on. */
  episodesLived: u32;
  /** Where eaten food reappears; address 0 leaves it to the map. */
  respawnCells: CellList;
  /** For the whole of a life, in a world that has one. */
  harmlessKind: u8;

  /** The key of the view of the food, for eight headings. */
  @inline get foodKeys(): Values<u16> {
    return changetype<Values<u16>>(changetype<usize>(this) + offsetof<Slot>("foodKeysLow"));
  }

  /** The true smells of the food and of the predators. */
  @inline get smells(): Records<Smell> {
    return changetype<Records<Smell>>(changetype<usize>(this) + SMELLS_AT);
  }

  @inline memory(target: Target): Memory {
    return changetype<Memory>(changetype<usize>(this) + usize(target) * RECALL_BYTES + RECALLS_AT);
  }

  @inline trace(target: Target): Trace {
    return changetype<Trace>(addressOf(this.memory(target)) + offsetof<Memory>());
  }

  @inline get predators(): Records<Predator> {
    return changetype<Records<Predator>>(changetype<usize>(this) + PREDATORS_AT);
  }

  @inline get food(): Values<Cell> {
    const offset = SEVERAL_PREDATORS ? this.world.foodOffset : PREDATORS_AT + strideOf<Predator>();
    return changetype<Values<Cell>>(changetype<usize>(this) + offset);
  }

  @inline stream(name: StreamName): Stream {
    return changetype<Records<Stream>>(this.reserve).at(name);
  }

  /** The two smells with noise, and room for a third. */
  @inline get noisySmells(): Records<Smell> {
    return changetype<Records<Smell>>(this.reserve + STREAMS_BYTES);
  }

  /** Room for the noisy views of food, shelter and then each predator. */
  @inline get noisyViews(): Records<View> {
    return changetype<Records<View>>(this.reserve + NOISY_VIEWS_AT);
  }

  /** Only while an extension is on. */
  @inline get inner(): Inner {
    return changetype<Inner>(this.reserve + this.world.innerOffset);
  }

  /** As last returned. */
  @inline get retina(): Retina {
    return changetype<Retina>(this.reserve + this.world.retinaOffset);
  }

  @inline get plume(): Plume {
    return changetype<Plume>(this.reserve + this.world.plumeOffset);
  }

  /** Under a goal with shaping, the steps from each cell to what it asks for next. */
  @inline get route(): Costs {
    return changetype<Costs>(this.reserve + this.world.routeOffset);
  }

  /** The entry of the delay ring that belongs to a step. */
  @inline kept(step: i32): KeptPercept {
    return changetype<KeptPercept>(this.reserve + this.world.keptOffset + usize(step % this.world.delay) * KEPT_BYTES);
  }
}

const SMELLS_AT: usize = (offsetof<Slot>() + 7) & ~7;
const RECALLS_AT: usize = SMELLS_AT + 2 * offsetof<Smell>();
const RECALL_BYTES: usize = offsetof<Memory>() + offsetof<Trace>();
const PREDATORS_AT: usize = RECALLS_AT + usize(Target.nothing + 1) * RECALL_BYTES;
export const STREAMS_BYTES: usize = StreamName.policy * ((offsetof<Stream>() + 7) & ~7);
const NOISY_VIEWS_AT: usize = STREAMS_BYTES + 3 * offsetof<Smell>();

/** The inner state lasts a life, so the worlds of a pool give it one place, by `leastInnerOffset`. */
export function layOutSlots(world: World, leastInnerOffset: usize): void {
  world.foodOffset = PREDATORS_AT + usize(world.predator_count) * strideOf<Predator>();
  world.keptOffset = NOISY_VIEWS_AT + (world.visualNoise ? (2 + world.predator_count) * strideOf<View>() : 0);
  world.innerOffset = max(leastInnerOffset, world.keptOffset + usize(world.delay) * KEPT_BYTES);
  const inner = world.extensions != 0 ? innerBytes(world.predator_count, world.delay, world.inner.logsEvents) : 0;
  world.retinaOffset = (world.innerOffset + inner + 7) & ~7;
  const retinas = world.extensions & Extension.retina ? 1 + world.delay : 0;
  world.plumeOffset = world.retinaOffset + usize(retinas) * strideOf<Retina>();
  world.routeOffset = world.plumeOffset + (world.plume ? offsetof<Plume>() + costsBytes(world) : 0);
  world.reserveBytes = world.routeOffset + (world.goal_shaping > 0 ? costsBytes(world) : 0);
}

export function slotBytes(world: World): usize {
  return (world.foodOffset + world.food_count * 4 + 7) & ~7;
}

/** @inline */
export function hasRespawnCells(slot: Slot): bool {
  return addressOf(slot.respawnCells) != 0;
}
