/** Everything past these is refused before any work starts. docs/config.md lists them. */
export const LIMITS = {
  mapSide: 256,
  /** Over all the maps of a pool. */
  poolCells: 2 ** 20,
  visionRange: 32,
  smellRange: 512,
  predators: 16,
  foods: 256,
  delayTicks: 16,
  gustTicks: 10_000,
  traceTicks: 10_000,
  memoryTicks: 1_000_000_000,
  ticks: 2 ** 31 - 1,
  seed: 2 ** 32 - 1,
  threads: 1024,
  /** One kernel's address space. */
  memoryBytes: 2 ** 32,
  textFileBytes: 16 * 2 ** 20,
  /** JSON, once it is unzipped. */
  jsonFileBytes: 256 * 2 ** 20,
  layers: 64,
  layerUnits: 8192,
  weights: 2 ** 24,
  /** A file that is a policy. */
  modelBytes: 2 ** 30,
  /** The same on a queue, where it is one of Redis's values. */
  queueBlobBytes: 2 ** 29,
  /** Kept by a batch until they are taken. */
  events: 2 ** 24,
  /** Of one seed of a sweep, where anything carries over between them. */
  lifeEpisodes: 2 ** 20,
  scenarioEpisodes: 100_000,
  neurons: 2 ** 24,
  edges: 2 ** 27,
  /** Written out as populations. */
  circuitEdges: 2 ** 22,
  /** In one edge. */
  synapses: 2 ** 31 - 1,
  /** In one trial of a spiking network, or one window of a body. */
  spikingSteps: 2 * 10 ** 9,
  /** In a delay, a refractory period or a time constant. */
  synapticSteps: 50_000,
  trials: 100_000,
  /** Of one matched control. */
  controlDraws: 9999,
  /** Over all the runs of one experiment. */
  tracedVoltages: 2 ** 22,
  /** Of the body, in one trial or episode. */
  hexapodSteps: 100_000,
  /** Of one assay. */
  claims: 4096,
  /** Listed in one result. */
  spikesAtOnce: 2 ** 25,
  /** For a user's policy to answer. */
  policySeconds: 5,
  /** Of a plan's own. */
  measures: 256,
  /** Over all the conditions of a plan that counts occupancy. */
  occupancyCells: 2 ** 22,
  /** Episodes that one search lists. */
  listed: 1_000_000,
  /** Of one condition. */
  interventions: 32,
  /** Of one attribution, or the keys of one sampled design. */
  factors: 256,
  /** Hidden units, gates and logits, in a data set. */
  activityColumns: 4096,
  conditions: 65_536,
  /** Over all of a sweep's conditions. */
  episodes: 10 ** 11,
} as const;
