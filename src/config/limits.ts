/** Everything past these is refused before any work starts. docs/config.md lists them. */
export const LIMITS = {
  mapSide: 256,
  visionRange: 32,
  smellRange: 512,
  predators: 16,
  foods: 256,
  delayTicks: 16,
  traceTicks: 10_000,
  memoryTicks: 1_000_000_000,
  ticks: 2 ** 31 - 1,
  seed: 2 ** 32 - 1,
  threads: 1024,
  /** One kernel's address space. */
  memoryBytes: 2 ** 32,
  textFileBytes: 16 * 2 ** 20,
  conditions: 10_000,
  /** Over all of a sweep's conditions. */
  episodes: 10 ** 11,
} as const;
