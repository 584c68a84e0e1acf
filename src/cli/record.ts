import { run as sweep } from "./sweep.js";

export const run: typeof sweep = (file, flags) => sweep(file, { ...flags, transitions: true });
