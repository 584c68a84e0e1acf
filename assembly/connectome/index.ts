// Everything the host can call in the spiking kernel.

export { advance, readVoltages, rest, watchAll } from "./dynamics";
export { applyTraces, learn } from "./plasticity";
export { advanceSimply } from "./simple";
