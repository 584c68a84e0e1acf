// Everything the host can call in the hexapod's kernel.

export { placeFeet, step } from "./mechanics";
export { contract } from "./muscles";
export { senseArena, senseLegs } from "./senses";
