// What the host needs to read and write a slot by named fields, and to inspect what it senses.

import { Batch } from "./batch";
import { keptSalience, senseSalience } from "./inner/aversion";
import { Candidates, Control, Extension, Inner, Previous, Salience } from "./inner/inner";
import { keptRetina, passOnRetina, Retina } from "./inner/retina";
import { withhold } from "./policy/lesion";
import { addressOf, Values } from "./support/arrays";
import { Stream, StreamName } from "./support/random";
import { PERIPHERAL_KEY } from "./tables/views";
import { keepPercept } from "./world/delay";
import { Cell } from "./world/grid";
import { predatorStream } from "./world/picking";
import { plumeStrength } from "./world/plume";
import { deriveState, enterWorld } from "./world/reset";
import { hasVisualNoise, takeLooks } from "./world/sight";
import { KeptPercept, Memory, Predator, Slot, Target, Trace } from "./world/slot";
import { drawSmellNoise, hasOlfactoryNoise } from "./world/smell";
import { World } from "./world/world";

export function cellAt(world: World, x: i32, y: i32): Cell {
  return world.cellAt(x, y);
}

export function memoryOf(slot: Slot, target: Target): Memory {
  return slot.memory(target);
}

export function traceOf(slot: Slot, target: Target): Trace {
  return slot.trace(target);
}

export function predatorOf(slot: Slot, index: i32): Predator {
  return slot.predators.at(index);
}

export function foodOf(slot: Slot, index: i32): usize {
  return addressOf(slot.food.from(index));
}

export function streamOf(slot: Slot, name: StreamName): Stream {
  return slot.stream(name);
}

export function keptPerceptOf(slot: Slot, step: i32): KeptPercept {
  return slot.kept(step);
}

export function innerOf(slot: Slot): Inner {
  return slot.inner;
}

export function previousOf(slot: Slot): Previous {
  return slot.inner.previous;
}

export function aversionsOf(slot: Slot, predator: i32): Values<f64> {
  return slot.inner.aversions.from(2 * predator);
}

export function keptSalienceOf(slot: Slot, step: i32): Salience {
  return keptSalience(slot, slot.world, step);
}

export function retinaOf(slot: Slot): Retina {
  return slot.retina;
}

export function keptRetinaOf(slot: Slot, step: i32): Retina {
  return keptRetina(slot, slot.world, step);
}

export function controlOf(slot: Slot): Control {
  return slot.inner.control;
}

export function candidatesOf(slot: Slot): Candidates {
  return slot.inner.candidates;
}

/** Does the work that stepping puts off, so that every field holds its plain meaning. */
export function settleSlot(slot: Slot): void {
  predatorStream(slot);
  const world = slot.world;
  if (world.delay == 0 || slot.perceptKept) return;
  keepPercept(slot, world, slot.kept(slot.steps));
  if (world.has(Extension.aversion)) senseSalience(slot, world, keptSalience(slot, world, slot.steps));
  if (world.has(Extension.retina)) passOnRetina(slot, world);
}

/** Copies a slot and its reserve to roomier places. */
export function moveSlot(slot: Slot, bytes: usize, reserveBytes: usize, to: Slot, reserve: usize): void {
  memory.copy(addressOf(to), addressOf(slot), bytes);
  memory.copy(reserve, slot.reserve, reserveBytes);
  to.reserve = reserve;
  // A noisy view that it points to stays valid where it is, until the next look replaces it.
  to.watchedPredator = changetype<Predator>(addressOf(slot.watchedPredator) + addressOf(to) - addressOf(slot));
}

/** Makes settled slots, whose fields the host has written, ready to step. */
export function adoptSlots(batch: Batch, count: i32): void {
  for (let index = 0; index < count; index++) {
    const slot = batch.slot(index);
    const world = enterWorld(slot);
    for (let n = 0; n < world.predator_count; n++) slot.predators.at(n).profile = world.profiles.at(n);
    deriveState(slot, world);
    slot.skippedDraws = 0;
    if (!hasVisualNoise(world)) takeLooks(slot, world);
    slot.perceptKept = world.delay > 0;
  }
}

/**
 * After the host has written some fields between two steps. The percept of this tick shows them, unless it has been
 * returned already. `hasMoved` is whether any of them changes what there is to see or smell.
 */
export function adoptChange(slot: Slot, hasMoved: bool): void {
  slot.perceptKept = false;
  if (!hasMoved) return;
  deriveState(slot, slot.world);
  takeLooks(slot, slot.world);
  if (hasOlfactoryNoise(slot.world)) drawSmellNoise(slot, slot.world);
}

/** Fills the caller's arrays from the slots' last percepts. */
export function publishSlots(batch: Batch, count: i32): void {
  for (let index = 0; index < count; index++) {
    withhold(batch.slot(index), batch.percept(index));
    batch.publish(index);
  }
}

/** How a cell would look to the spider. */
export enum Visibility {
  outside,
  occluded,
  peripheral,
  foveal,
}

/** Fills each field with a value per cell, row by row. */
export function surveySenses(
  slot: Slot,
  visibility: Values<f32>,
  certainty: Values<f32>,
  foodSmell: Values<f32>,
  predatorSmell: Values<f32>,
): void {
  const world = slot.world;
  for (let index = 0; index < world.cellCount; index++) {
    const cell = world.cellAt(index % world.width, index / world.width);
    const key = slot.vantage.key(world.around(slot.cell).to(cell).rank, slot.heading);
    const view = slot.vantage.views.at(key);
    let zone = key & PERIPHERAL_KEY ? Visibility.peripheral : Visibility.foveal;
    if (view.occluded) zone = Visibility.occluded;
    visibility.set(index, f32(view.hasCell ? zone : Visibility.outside));
    certainty.set(index, view.certaintySignal);

    let food = 0.0;
    let predators = 0.0;
    for (let n = 0; n < world.food_count; n++) food += world.foodScent.get(world.distance(cell, slot.food.get(n)));
    for (let n = 0; n < world.predator_count; n++) {
      predators += world.predatorScent.get(world.distance(cell, slot.predators.at(n).cell));
    }
    foodSmell.set(index, f32(world.hasPlume ? plumeStrength(slot, world, cell) : min(1, food)));
    predatorSmell.set(index, f32(min(1, predators)));
  }
}
