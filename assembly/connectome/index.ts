// Everything the host can call in the spiking kernel.

export { advance, readVoltages, rest } from "./dynamics";
export { endEagerly } from "./eager";
export { watchAll } from "./lazy";
export { applyTraces, learn } from "./plasticity";
export { advanceSimply } from "./simple";
