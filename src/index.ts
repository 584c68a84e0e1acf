export { LIMITS as limits } from "./config/limits.js";
export type { PredatorProfile, World, WorldConfig } from "./config/world.js";
export type { PerceptionCategories, SenseFields } from "./engine/inspection.js";
export { VectorEnv, type VectorEnvOptions } from "./engine/node/vector-env.js";
export type { AutoresetMode, ResetOptions } from "./engine/options.js";
export type { SlotState } from "./engine/state.js";
export { type ErrorCode, SalticidError } from "./errors.js";
export { registry } from "./registry/index.js";
