import { existsSync } from "node:fs";
import { join } from "node:path";

export const EXPERIMENT_FILE = "experiment.json";
export const SPIKES_FOLDER = "spikes";

/** Whether a bundle holds a connectome's spikes, and not a sweep's episodes. */
export const holdsSpikes = (folder: string) => existsSync(join(folder, EXPERIMENT_FILE));
