// Plays a troop for some steps, and works out how each choice turned out.

import { stepSlots } from "../batch";
import { addressOf } from "../support/arrays";
import { entropyPool, Stream, StreamName } from "../support/random";
import { all, sumOfLanes } from "../support/vectors";
import { ACTION_COUNT } from "../world/directions";
import { Brain, VALENCE_COUNT } from "./brain";
import { logChance, normaliser } from "./choice";
import { runNetwork } from "./layer";
import { Lanes, ROW_BYTES, Sheet, SheetShape } from "./sheet";
import { Choosing, carryOver, perceive, think } from "./think";
import { Trainer, Troop } from "./trainer";

/** The critic is told of no more time left than this, in ticks. */
const FORESIGHT: f32 = 120;

/** The valence is one of the policy's choices wherever it is sampled. */
export function jointLogChance(brain: Brain, lanes: Lanes, actionNorm: v128, valenceNorm: v128): v128 {
  const ofAction = logChance(lanes, brain.logits, ACTION_COUNT, actionNorm, lanes.get(brain.action));
  if (brain.arbiter.layerCount == 0) return ofAction;
  return f32x4.add(
    ofAction,
    logChance(lanes, brain.arbiter.output, VALENCE_COUNT, valenceNorm, lanes.get(brain.valence)),
  );
}

/** @inline */
export function valenceNormaliser(brain: Brain, lanes: Lanes): v128 {
  return brain.arbiter.layerCount > 0 ? normaliser(lanes, brain.arbiter.output, VALENCE_COUNT) : all(0);
}

export function rollOut(trainer: Trainer, index: i32): void {
  const brain = trainer.brain;
  const troop = trainer.troops.at(index);
  const sheet = troop.sheet;
  const firstSlot = index * SheetShape.lanes;
  const stream = troop.stream;
  if (trainer.firstStep == 0) {
    stream.seed(entropyPool(trainer.seed, trainer.round), StreamName.policy + 1 + index);
    troop.episodes = troop.survivors = troop.totalReturn = 0;
  }
  for (let step = trainer.firstStep; step <= trainer.lastStep; step++) {
    observe(trainer, sheet, firstSlot);
    if (step == trainer.horizon) {
      estimateAdvantages(trainer, troop, index);
      break;
    }
    draw(trainer, sheet, stream);
    think(brain, sheet, SheetShape.lanes, Choosing.exploring);
    for (let lane = 0; lane < SheetShape.lanes; lane += 4) {
      const lanes = sheet.lanesFrom(lane);
      const actionNorm = normaliser(lanes, brain.logits, ACTION_COUNT);
      lanes.set(trainer.logChance, 0, jointLogChance(brain, lanes, actionNorm, valenceNormaliser(brain, lanes)));
      lanes.set(trainer.valueThenTarget, 0, lanes.get(trainer.critic.output));
    }
    act(trainer, troop, firstSlot);
    memory.copy(addressOf(trainer.page(index * trainer.horizon + step)), addressOf(sheet), trainer.pageBytes);
    carryOver(brain, sheet);
  }
}

/** Also has the critic judge what it is shown. */
function observe(trainer: Trainer, sheet: Sheet, firstSlot: i32): void {
  for (let lane = 0; lane < SheetShape.lanes; lane++) {
    const slot = trainer.batch.slot(firstSlot + lane);
    perceive(trainer.brain, sheet, lane, trainer.batch.percept(firstSlot + lane), slot);
    sheet.set(trainer.clock, lane, f32(slot.clock) / f32(slot.world.cycle));
    sheet.set(trainer.clock + ROW_BYTES, lane, min<f32>(1, f32(slot.world.max_ticks - slot.steps) / FORESIGHT));
  }
  runNetwork(trainer.critic, trainer.brain.weights, sheet, SheetShape.lanes);
}

/** Dropout always leaves one proposer. */
function draw(trainer: Trainer, sheet: Sheet, stream: Stream): void {
  const brain = trainer.brain;
  for (let lane = 0; lane < SheetShape.lanes; lane++) {
    sheet.set(brain.draws, lane, f32(stream.unit()));
    sheet.set(brain.draws + ROW_BYTES, lane, f32(stream.unit()));
    let anyKept = false;
    for (let index = 0; index < brain.proposerCount; index++) {
      const kept = trainer.dropout == 0 || stream.unit() >= trainer.dropout;
      sheet.set(brain.proposers.at(index).kept, lane, f32(i32(kept)));
      if (kept) anyKept = true;
    }
    if (!anyKept) sheet.set(brain.proposers.at(stream.index(brain.proposerCount)).kept, lane, 1);
  }
}

function act(trainer: Trainer, troop: Troop, firstSlot: i32): void {
  const batch = trainer.batch;
  const sheet = troop.sheet;
  for (let lane = 0; lane < SheetShape.lanes; lane++)
    batch.actions.set(firstSlot + lane, u8(sheet.get(trainer.brain.action, lane)));
  stepSlots(batch, firstSlot, firstSlot + SheetShape.lanes);
  for (let lane = 0; lane < SheetShape.lanes; lane++) {
    const slot = firstSlot + lane;
    // The critic knows the time left, so running out of it is an ending like any other.
    const ended = batch.terminated.get(slot) || batch.truncated.get(slot);
    sheet.set(trainer.rewardThenAdvantage, lane, trainer.rewardScale * batch.rewards.get(slot));
    sheet.set(trainer.continues, lane, ended ? 0 : 1);
    if (!ended) continue;
    troop.episodes++;
    troop.survivors += f64(i32(batch.truncated.get(slot)));
    troop.totalReturn += batch.episodeReturns.get(slot);
  }
}

/** Generalised advantage estimation, from the last step back. */
function estimateAdvantages(trainer: Trainer, troop: Troop, index: i32): void {
  troop.advantageSum = troop.advantageSquares = 0;
  for (let lane = 0; lane < SheetShape.lanes; lane += 4) {
    let nextValue = troop.sheet.lanesFrom(lane).get(trainer.critic.output);
    let advantage = all(0);
    for (let step = trainer.horizon - 1; step >= 0; step--) {
      const lanes = trainer.page(index * trainer.horizon + step).lanesFrom(lane);
      const value = lanes.get(trainer.valueThenTarget);
      const discount = f32x4.mul(all(trainer.discount), lanes.get(trainer.continues));
      const future = f32x4.add(nextValue, f32x4.mul(all(trainer.gaeLambda), advantage));
      advantage = f32x4.sub(f32x4.add(lanes.get(trainer.rewardThenAdvantage), f32x4.mul(discount, future)), value);
      lanes.set(trainer.rewardThenAdvantage, 0, advantage);
      lanes.set(trainer.valueThenTarget, 0, f32x4.add(value, advantage));
      troop.advantageSum += sumOfLanes(advantage);
      troop.advantageSquares += sumOfLanes(f32x4.mul(advantage, advantage));
      nextValue = value;
    }
  }
}
