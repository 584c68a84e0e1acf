// Build constants, set per target in asconfig.json. A build that lacks a feature has none of its
// code, and the host loads the leanest build that a batch's worlds allow.

export const NOISE: bool = WITH_NOISE != 0;
export const BIONG_RULES: bool = WITH_BIONG_RULES != 0;
export const REWARD_COMPONENTS: bool = WITH_REWARD_COMPONENTS != 0;
export const SEVERAL_PREDATORS: bool = WITH_SEVERAL_PREDATORS != 0;
export const EXTENSIONS: bool = WITH_EXTENSIONS != 0;
/** All that BIONG's world lacks: goals, plumes, guards, the retina, withheld signals and worlds with no predator. */
export const MECHANICS: bool = WITH_MECHANICS != 0;
