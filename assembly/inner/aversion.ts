// Learned aversion, after Maxim: a bite makes that kind of predator stand out, for a time.

import { addressOf } from "../support/arrays";
import { least, most, when } from "../support/numbers";
import { biterOn } from "../world/guards";
import { Slot } from "../world/slot";
import { World } from "../world/world";
import { BiteMode, InnerEvent, InnerEventType, InnerSignal, MOST_EVENTS_PER_STEP, Salience } from "./inner";

const WORST_DAMAGE = 0.16;
const FORGOTTEN = 0.001;
/** An odour fainter than this is anonymous. */
const RECOGNISABLE_SCENT = 0.4;

export function beginAversion(slot: Slot, world: World, newborn: bool): void {
  for (let entry = 0; newborn && entry < world.inner.entries; entry++)
    slot.inner.aversions.set(entry, world.inner.initial.get(entry));
  for (let step = 0; step < max(1, world.delay); step++) senseSalience(slot, world, keptSalience(slot, world, step));
  report(slot, world, keptSalience(slot, world, 0));
}

/** Salience waits out the delay with its percept, so it is sensed when that is; see world/delay.ts. */
export function passOnSalience(slot: Slot, world: World): void {
  if (world.delay > 0 && !slot.perceptKept) senseSalience(slot, world, keptSalience(slot, world, slot.steps));
  // No percept is sensed between here and the end of the tick's harm, so the entries may as well fade now.
  const kept = 1 - 1 / world.inner.tau;
  const aversions = slot.inner.aversions;
  for (let entry = 0; entry < world.inner.entries; entry++) {
    const faded = aversions.get(entry) * kept;
    aversions.set(entry, when(faded >= FORGOTTEN, faded));
  }
}

/** At the end of a tick: reports the salience that belongs to the percept being returned. @inline */
export function returnSalience(slot: Slot, world: World): void {
  const due = keptSalience(slot, world, max(0, slot.steps - world.delay));
  if (world.delay == 0) senseSalience(slot, world, due);
  report(slot, world, due);
}

/** @inline */
export function keptSalience(slot: Slot, world: World, step: i32): Salience {
  return slot.inner.saliences(world.predator_count).at(world.delay > 1 ? step % world.delay : 0);
}

/** @inline */
function aversionTo(slot: Slot, identity: i32): f64 {
  return most(slot.inner.aversions.get(2 * identity), slot.inner.aversions.get(2 * identity + 1));
}

/** @inline */
function isFear(world: World, aversion: f64): i32 {
  return i32(aversion >= world.inner.floor) & i32(aversion > 0);
}

export function senseSalience(slot: Slot, world: World, into: Salience): void {
  const settings = world.inner;
  let best = -1.0;
  let feared = 0;
  for (let index = 0; index < world.predator_count; index++) {
    const predator = slot.predators.at(index);
    const identity: i32 = settings.identities.get(index);
    let strongest = aversionTo(slot, identity);
    feared += isFear(world, strongest) & i32(identity == index);
    for (let kin: i32 = settings.kin.get(index); kin != 0; kin &= kin - 1)
      strongest = most(strongest, aversionTo(slot, ctz(kin)));
    if (settings.entries > 2 * world.predator_count)
      strongest = most(strongest, slot.inner.aversions.get(2 * world.predator_count + index));
    const isFeared = isFear(world, strongest);
    const scent = world.predatorScent.get(predator.distance);
    const seen = predator.view.visible;
    const inherent = most(when(seen, predator.view.certainty), 0.5 * scent);
    const aversion = strongest * f64(isFeared & (i32(seen) | i32(scent >= RECOGNISABLE_SCENT)));
    const salience = inherent + (1 - inherent) * aversion;
    if (salience <= best) continue;
    best = salience;
    into.salience = f32(salience);
    into.inherent = f32(inherent);
    into.aversion = f32(aversion);
    into.identity = u8(identity);
    into.seen = seen;
  }
  into.feared = u8(feared);
}

/** @inline */
function report(slot: Slot, world: World, due: Salience): void {
  const signals = slot.inner.signals;
  signals.set(InnerSignal.predator_salience, due.salience);
  signals.set(InnerSignal.predator_salience_inherent, due.inherent);
  signals.set(InnerSignal.predator_aversion, due.aversion);
  if (!world.inner.logsEvents || due.aversion == 0) return;
  const event = log(slot, world, InnerEventType.aversion_lift, due.identity, slot.tick);
  event.value = due.aversion;
  event.inherent = due.inherent;
  event.salience = due.salience;
  event.seen = due.seen;
  event.feared = due.feared;
}

/** The only write: one for each bite that passes the gate. */
export function learnFromBite(slot: Slot, world: World, mode: BiteMode, damage: f64): void {
  const settings = world.inner;
  const intensity = least(1, damage / WORST_DAMAGE);
  if (intensity < settings.gate) return;
  const identity: i32 = settings.identities.get(biterOn(slot, world, slot.cell));
  const value = least(settings.cap, slot.inner.aversions.get(2 * identity + mode) + settings.alpha * intensity);
  slot.inner.aversions.set(2 * identity + mode, value);
  if (!settings.logsEvents) return;
  const event = log(slot, world, InnerEventType.aversion_write, identity, slot.tick + 1);
  event.mode = u8(mode);
  event.intensity = f32(intensity);
  event.value = f32(value);
}

/** Where nobody collects the events, the last is written over. */
function log(slot: Slot, world: World, type: InnerEventType, identity: i32, tick: i32): InnerEvent {
  const position = min(slot.inner.eventCount, MOST_EVENTS_PER_STEP - 1);
  const event = slot.inner.events(world.predator_count, world.delay).at(position);
  slot.inner.eventCount = position + 1;
  memory.fill(addressOf(event), 0, offsetof<InnerEvent>());
  event.episode = slot.episode;
  event.tick = tick;
  event.type = u8(type);
  event.identity = u8(identity);
  return event;
}
