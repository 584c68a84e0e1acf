// Everything the host can call.

export { firstFinishedSlot, resetSlots, stepSlots } from "./batch";
export { adamStep, learn } from "./brain/learning";
export { rollOut } from "./brain/rollout";
export { beginExtensions } from "./inner/feeling";
export { collectEvents } from "./inner/log";
export { habituation, writeSums } from "./inner/pressures";
export { blankSignals } from "./policy/lesion";
export { drawUnit, policyStateBytes, seedPolicyStream } from "./policy/policy";
export { advanceRun, continueRun, decideRun, refillRun, startRun } from "./runner";
export { copySelection } from "./selection";
export {
  adoptChange,
  adoptSlots,
  aversionsOf,
  candidatesOf,
  cellAt,
  controlOf,
  foodOf,
  innerOf,
  keptPerceptOf,
  keptRetinaOf,
  keptSalienceOf,
  memoryOf,
  moveSlot,
  predatorOf,
  previousOf,
  publishSlots,
  retinaOf,
  settleSlot,
  streamOf,
  surveySenses,
  traceOf,
} from "./state";
export {
  buildGusts,
  buildNearness,
  buildNeighbours,
  buildScent,
  buildTraceFading,
  deriveNumbers,
} from "./tables/derived";
export { buildExits, buildGrid, buildOffsets } from "./tables/grid";
export { buildCones, buildLines } from "./tables/lines";
export { buildMotions } from "./tables/motions";
export { buildPatrolCells } from "./tables/patrols";
export { buildPlaces, buildRests } from "./tables/places";
export { buildDetectionRanges } from "./tables/profiles";
export { buildRetinaBits, buildRetinaCones, buildSurrounds } from "./tables/retina";
export {
  buildFoodWeightSums,
  buildFoodWeights,
  buildPredatorStarts,
  countPredatorStarts,
  findStart,
  listFoodCells,
} from "./tables/spawns";
export { buildVantages, buildViews } from "./tables/views";
export { writeTrueState } from "./truth";
export { directionOf, xOf, yOf } from "./world/directions";
export { hasMetGoal, scoreOf } from "./world/goal";
export { windOf } from "./world/plume";
export { isStreamLive, placeInPool, reset } from "./world/reset";
export { layOutSlots, slotBytes } from "./world/slot";
export { moveClock } from "./world/start";
export { useWorkspace, workspaceBytes } from "./world/workspace";
