export type { StudyResult } from "./ablate/results.js";
export type { StudyConfig } from "./ablate/study.js";
export type { AblateOptions } from "./ablate/training.js";
export type { AssayResult } from "./assay/play.js";
export type { AssayOptions } from "./assay/run.js";
export type { AssayConfig } from "./assay/schema.js";
export type { Certificate } from "./benchmark/certificate.js";
export type { CertifyOptions, CertifyResult } from "./benchmark/certify.js";
export type { ScoreConfig, ScoreOptions, ScoreResult } from "./benchmark/score.js";
export type { TaskListing } from "./benchmark/suite.js";
export type { Diagnostics } from "./brain/diagnostics.js";
export type { InterventionConfig } from "./config/interventions.js";
export { SENSES as senses } from "./config/lesions.js";
export { LIMITS as limits } from "./config/limits.js";
export type { PredatorProfile, World, WorldConfig } from "./config/world.js";
export type { ClaimResult, ClaimStudy } from "./connectome/claim/claim.js";
export type { ExperimentResult } from "./connectome/experiment/result.js";
export type { ExperimentOptions } from "./connectome/experiment/run.js";
export type { ExperimentConfig } from "./connectome/experiment/schema.js";
export type { FetchOptions, FetchResult } from "./connectome/fetch/fetch.js";
export type { ImportOptions, ImportResult } from "./connectome/import/import.js";
export { Network } from "./connectome/network/network.js";
export type { NetworkOptions } from "./connectome/network/open.js";
export type { AversionEvent } from "./engine/extensions.js";
export type { PerceptionCategories, SenseFields } from "./engine/inspection.js";
export { VectorEnv, type VectorEnvOptions } from "./engine/node/vector-env.js";
export type { Nudges } from "./engine/nudges.js";
export type { AutoresetMode, ResetOptions } from "./engine/options.js";
export type { SlotState } from "./engine/state.js";
export type { TrueState } from "./engine/true-state.js";
export { type ErrorCode, SalticidError } from "./errors.js";
export { Hexapod, type HexapodSettings, type HexapodState } from "./hexapod/body.js";
export type { WorkerOptions } from "./jobs/queue/worker.js";
export {
  ablate,
  attribute,
  certify,
  estimate,
  evaluate,
  fetchConnectome,
  findEpisodes,
  importConnectome,
  merge,
  replay,
  report,
  runAssay,
  runExperiment,
  scenarios,
  score,
  sweep,
  tasks,
  testClaim,
  train,
  verify,
  work,
} from "./lazy.js";
export type { Action, PolicyContext, PolicyFactory, Signals } from "./policies/module.js";
export { registry } from "./registry/index.js";
export type { Frame } from "./rollout/playback.js";
export { OUTCOMES as outcomes } from "./rollout/rows.js";
export type { ScenarioOptions, ScenarioResult } from "./scenario/scenarios.js";
export type { Verification, VerifyOptions } from "./store/verification.js";
export type { AttributeOptions, AttributeResult } from "./sweep/attribution/attribute.js";
export type { SweepEstimate } from "./sweep/estimate.js";
export type { FindOptions, Found } from "./sweep/find.js";
export type { MergeOptions } from "./sweep/merge.js";
export type { Progress } from "./sweep/pass.js";
export type { PlanConfig } from "./sweep/plan/schema.js";
export type { ReplayOptions } from "./sweep/replay.js";
export type { ConditionSummary, Effect, Estimate, Summary } from "./sweep/summary.js";
export type { SweepOptions, SweepResult } from "./sweep/sweep.js";
export type { EvaluateOptions } from "./train/evaluate.js";
export type { RecipeConfig } from "./train/recipe.js";
export type { TrainingResult, TrainOptions } from "./train/train.js";
