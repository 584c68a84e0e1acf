// What it costs to be on each terrain by day and by night, and what resting there restores.

import { newRecords, Records } from "../support/arrays";
import { TERRAIN_SLOTS, Terrain } from "../world/grid";
import { SleepPhase } from "../world/slot";
import { World } from "../world/world";
import { FARTHEST, scentAt } from "./derived";

@unmanaged
export class Place {
  groundFatigue: f64;
  groundCost: f64;
  awakeDebt: f64;
  exposureDebt: f64;
  exposureFatigue: f64;
  exposureCost: f64;
  shelterBonus: f64;
  difficulty: f64;
  /** A predator this near smells strongly enough to be a threat; −1 where none does. */
  scentThreatDistance: i32;
  // Signals.
  day: f32;
  night: f32;
  light: f32;
  onShelter: f32;
  roleLevel: f32;
  difficultySignal: f32;

  @inline get dayAndNight(): usize {
    return changetype<usize>(this) + offsetof<Place>("day");
  }
}

export function buildPlaces(world: World): Records<Place> {
  const places = newRecords<Place>(2 * TERRAIN_SLOTS);
  for (let terrain = Terrain.open; terrain <= Terrain.deep; terrain++) {
    fillPlace(world, places.at(terrain), terrain, false);
    fillPlace(world, places.at(TERRAIN_SLOTS + terrain), terrain, true);
  }
  return places;
}

function fillPlace(world: World, place: Place, terrain: Terrain, night: bool): void {
  const roleLevel = f64(max(0, terrain - Terrain.entrance + 1)) / 3;
  if (terrain == Terrain.clutter) {
    place.groundFatigue = world.clutter_fatigue;
    place.groundCost = world.clutter_cost;
    place.difficulty = 0.4;
  } else if (terrain == Terrain.narrow) {
    place.groundFatigue = world.narrow_fatigue;
    place.groundCost = world.narrow_cost;
    place.difficulty = 0.7;
  }
  place.awakeDebt = night ? world.sleep_debt_night_awake : world.sleep_debt_day_awake;
  if (night && roleLevel == 0) {
    place.exposureDebt = world.night_exposure_debt;
    place.exposureFatigue = world.night_exposure_fatigue;
    place.exposureCost = world.night_exposure_reward;
  }
  if (night) place.shelterBonus = world.night_shelter_bonus * roleLevel;

  place.scentThreatDistance = -1;
  for (let distance = 0; distance <= FARTHEST && terrain < Terrain.inside; distance++) {
    if (scentAt(distance, world.predator_smell_range) <= world.predator_threat_smell_threshold) break;
    place.scentThreatDistance = distance;
  }

  place.day = night ? 0 : 1;
  place.night = night ? 1 : 0;
  place.light = night ? 0.15 : 1;
  place.onShelter = roleLevel > 0 ? 1 : 0;
  place.roleLevel = f32(roleLevel);
  place.difficultySignal = f32(place.difficulty);
}

/** One tick of rest. It earns base + driveGain × drive − hungerLoss × hunger. */
@unmanaged
export class Rest {
  fatigue: f64;
  sleepDebt: f64;
  health: f64;
  hunger: f64;
  base: f64;
  driveGain: f64;
  hungerLoss: f64;
}

/** @inline */
export function restIndex(phase: SleepPhase, night: i32, atEntrance: bool): i32 {
  return phase * 4 + night * 2 + i32(atEntrance);
}

export function buildRests(world: World): Records<Rest> {
  const rests = newRecords<Rest>(restIndex(SleepPhase.DEEP_SLEEP, 1, true) + 1);
  const hungerSaved = (world.base_hunger_cost + world.idle_hunger_cost) * world.rest_hunger_relief;
  for (let situation = 0; situation < 4; situation++) {
    const night = situation >> 1;
    const atEntrance = (situation & 1) != 0;

    const settling = rests.at(restIndex(SleepPhase.SETTLING, night, atEntrance));
    settling.fatigue = night ? 0.1 : 0.05;
    settling.health = night ? 0.02 : 0;
    setRestReward(settling, 0.1 + (night ? 0.06 : 0.02), 0.9, 0.24);

    const resting = rests.at(restIndex(SleepPhase.RESTING, night, atEntrance));
    const debtRepaid = night ? world.sleep_debt_resting_night : world.sleep_debt_resting_day;
    if (atEntrance) resting.fatigue = night ? 0.12 : 0.06;
    else resting.fatigue = night ? 0.24 : 0.14;
    resting.sleepDebt = atEntrance ? debtRepaid * 0.55 : debtRepaid;
    resting.health = night ? 0.04 : 0.01;
    resting.hunger = hungerSaved;
    setRestReward(resting, 0.14 + (night ? 0.1 : 0.03), 1.4, 0.34);

    const deep = rests.at(restIndex(SleepPhase.DEEP_SLEEP, night, atEntrance));
    deep.fatigue = 0.34;
    deep.sleepDebt = world.sleep_debt_deep_night;
    deep.health = 0.05;
    deep.hunger = hungerSaved;
    setRestReward(deep, 0.2 + 0.16, 2, 0.42);
  }
  return rests;
}

function setRestReward(rest: Rest, base: f64, driveGain: f64, hungerLoss: f64): void {
  rest.base = base;
  rest.driveGain = driveGain;
  rest.hungerLoss = hungerLoss;
}
