// Everything the host can call in the spiking kernel.

export { advance, gOf, rest, voltageOf } from "./dynamics";
export { endEagerly } from "./eager";
export { watchAll } from "./lazy";
export { applyTraces, learn } from "./plasticity";
export { advanceSimply } from "./simple";
