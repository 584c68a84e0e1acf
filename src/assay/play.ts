// Plays each claim of an assay under each of its conditions, and then its normal one again.

import { setImmediate } from "node:timers/promises";
import type { ExperimentResult } from "../connectome/experiment/result.js";
import { formatDigest, Tally } from "../connectome/experiment/tally.js";
import { provenance } from "../engine/node/provenance.js";
import { playEmbodied, readHexapod, type Track, trackOf } from "../hexapod/assay.js";
import { Body, type HexapodState } from "../hexapod/body.js";
import { hashOf } from "../registry/hash.js";
import { digestOf, isAmong } from "../spiking/graph.js";
import { NO_STIMULUS, Simulation } from "../spiking/simulation.js";
import type { Spikes } from "../spiking/spikes.js";
import { orNull } from "../stats/estimate.js";
import { meanOf, sum } from "../stats/moments.js";
import type { Assay, Claim, Condition } from "./assay.js";
import { type CheckResult, evaluateCheck, type Readings, type Verdict, verdictOf } from "./checks.js";

export interface ClaimResult {
  name: string;
  verdict: Verdict;
  reason: string;
  steps: number;
  /** One, if nothing random enters it. */
  trials: number;
  checks: CheckResult[];
  /** Each has the means of the readings and measures that the claim uses. The last is the normal one, played again. */
  conditions: { name: string; digest: string; means: Record<string, number | null> }[];
  /** Of the hexapod, in the first trial of the normal condition. */
  track?: Track;
}

export interface AssayResult {
  title: string;
  claims: ClaimResult[];
  /** How many claims have each. */
  verdicts: Record<Verdict, number>;
  populations: Record<string, number>;
  digest: string;
  provenance: ExperimentResult["provenance"];
}

export interface PlayOptions {
  signal?: AbortSignal | undefined;
  onProgress?: ((progress: { trials: number; totalTrials: number }) => void) | undefined;
}

/** Follows the spikes of one population: how many, and a number that differs if any one of them does. */
function watch(neurons: Int32Array) {
  let [count, timing] = [0, 0];
  const add = ({ step, neuron }: Spikes) => {
    for (let at = 0; at < step.length; at++) {
      if (!isAmong(neurons, neuron[at] as number)) continue;
      count++;
      timing = Math.imul((timing ^ (timing >>> 15)) + (neuron[at] as number) + 1, 0x9e3779b1) + (step[at] as number);
    }
  };
  return { add, read: (name: string) => (name.startsWith("timing.") ? timing : count) };
}

interface Played {
  readings: Readings;
  digest: string;
}

/** Gives the function that plays one trial under each of a claim's conditions, and then the normal one again. */
function trialPlayer(simulation: Simulation, { populations, seed }: Assay) {
  let body: Body | undefined;
  return (claim: Claim, trial: number) => {
    let normal: HexapodState[] | undefined;
    const played = [...claim.conditions, claim.conditions[0] as Condition].map(({ drive, lesion, hexapod }): Played => {
      const watchers = new Map(
        claim.needed.flatMap((name) => {
          const neurons = !claim.others.includes(name) && populations.find(name.replace(/^timing\./, ""));
          return neurons ? [[name, watch(neurons)]] : [];
        }),
      );
      const tally = new Tally(simulation.model.graph.ids.length, [{ start: 0 }]);
      const listeners = [tally, ...watchers.values()];
      const onSpikes = (spikes: Spikes) => {
        for (const listener of listeners) listener.add(spikes);
      };
      simulation.lesion(lesion);
      simulation.begin({ ...NO_STIMULUS, drive }, seed, trial);
      body ??= hexapod && new Body();
      const states = hexapod && playEmbodied(body as Body, simulation, hexapod, claim.steps, onSpikes);
      for (const spikes of simulation.play(claim.steps)) onSpikes(spikes);
      normal ??= states;
      const ofBody = states ? readHexapod(states, normal ?? states) : {};
      const readings = new Map(
        claim.needed.map((name) => [name, watchers.get(name)?.read(name) ?? (ofBody[name] as number)]),
      );
      return { readings, digest: formatDigest(tally.digest) + (states ? hashOf(states.at(-1)) : "") };
    });
    return { played, track: normal && trial === 0 ? trackOf(normal) : undefined };
  };
}

function judge(claim: Claim, played: ReadonlyMap<string, Played[]>): ClaimResult {
  const { name, steps, trials, exact } = claim;
  const conditions = [...played].map(([own, outcomes]) => {
    const meanOver = (read: (readings: Readings) => unknown) =>
      orNull(meanOf(outcomes.map(({ readings }) => read(readings) as number)));
    const counts = claim.needed
      .filter((key) => !key.startsWith("timing."))
      .map((key) => [key, meanOver((readings) => readings.get(key))]);
    const measures = [...claim.measures].map(([key, { evaluate }]) => [
      key,
      meanOver((readings) => evaluate(readings, 0)),
    ]);
    return {
      name: own,
      digest: hashOf(outcomes.map(({ digest }) => digest)).slice(0, 16),
      means: Object.fromEntries([...counts, ...measures]),
    };
  });
  const byTrial = Array.from(
    { length: trials },
    (_, trial) => new Map([...played].map(([own, outcomes]) => [own, outcomes[trial]?.readings as Readings])),
  );
  const checks = claim.checks.map((check) => evaluateCheck(check, byTrial, exact));
  const replays = conditions[0]?.digest === conditions.at(-1)?.digest;
  const outcome = replays
    ? verdictOf(checks)
    : { verdict: "underpowered" as const, reason: "the normal condition did not replay" };
  return { name, ...outcome, steps, trials, checks, conditions };
}

export async function playAssay(assay: Assay, { signal, onProgress }: PlayOptions): Promise<AssayResult> {
  const { graph, parameters, seed, settings } = assay;
  const simulation = new Simulation({ graph, parameters, learning: null });
  const wiring = digestOf(simulation.simulator.wiring);
  const totalTrials = sum(assay.claims.map(({ trials }) => trials));
  const [play, claims] = [trialPlayer(simulation, assay), [] as ClaimResult[]];
  let trials = 0;
  for (const claim of assay.claims) {
    const byCondition = new Map(
      [...claim.conditions.map(({ name }) => name), "replay"].map((name) => [name, [] as Played[]]),
    );
    let first: Track | undefined;
    for (let trial = 0; trial < claim.trials; trial++) {
      await setImmediate();
      signal?.throwIfAborted();
      const { played, track } = play(claim, trial);
      for (const [at, outcomes] of [...byCondition.values()].entries()) outcomes.push(played[at] as Played);
      first ??= track;
      onProgress?.({ trials: ++trials, totalTrials });
    }
    claims.push({ ...judge(claim, byCondition), ...(first && { track: first }) });
  }
  if (digestOf(simulation.simulator.wiring) !== wiring) throw new Error("the graph changed during an assay");

  const verdicts = { positive: 0, null: 0, wrong_direction: 0, underpowered: 0 };
  for (const { verdict } of claims) verdicts[verdict]++;
  return {
    title: assay.title,
    claims,
    verdicts,
    populations: Object.fromEntries([...assay.populations.found].map(([name, { length }]) => [name, length]).sort()),
    digest: hashOf(claims.map(({ conditions }) => conditions.map(({ digest }) => digest))).slice(0, 32),
    provenance: {
      ...provenance(),
      graph: graph.provenance,
      graph_digest: graph.digest,
      config_hash: hashOf(settings),
      seed,
    },
  };
}
