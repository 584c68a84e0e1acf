// A brain, as data: which networks it has, and where in the activations everything lies. The host fills it in.

import { Lesion } from "../policy/lesion";
import { Records, Values } from "../support/arrays";
import { Row } from "./activations";
import { Network } from "./layer";

/** Ties between valences go in this order. */
export enum Valence {
  threat,
  hunger,
  sleep,
  exploration,
}

export const VALENCE_COUNT = 4;
export const EVIDENCE_PER_VALENCE = 6;

/** The pieces of evidence that are not plain signals. */
export enum Cue {
  food_memory_freshness,
  shelter_recall,
  calm,
  safety,
  off_shelter,
  anything_visible,
  food_smell_pull,
}

@unmanaged
export class Proposer {
  network: Network;
  reflex: i32;
  reflexStrength: f32;
  /** By valence. */
  gates: Values<f32>;
  /** Those that apply instead while `switchSignal` exceeds `switchFactor` × `switchRival`. Address 0 for none. */
  otherGates: Values<f32>;
  switchSignal: Row;
  switchRival: Row;
  switchFactor: f32;
  /** The reflex's action, or −1. */
  response: Row;
  /** 0 where dropout or an intervention has silenced it, and otherwise 1. */
  kept: Row;
  gate: Row;
  /** Nine rows: its logits and reflex, through its gate. */
  gated: Row;
}

/** Rows that a layer leaves for the next step: `next` becomes `state`, which is zero at an episode's start. */
@unmanaged
export class Recurrence {
  state: Row;
  next: Row;
  rows: i32;
  /** True for a GRU or an LSTM. */
  passesGradient: bool;
}

@unmanaged
export class Brain {
  weights: Values<f32>;
  /** What it has never sensed, in training or after. */
  lesion: Lesion;
  /** All of the extensions' signals if it reads any, and otherwise none. Their rows follow the base signals'. */
  innerSignalCount: i32;
  /** The bits of the retina that it reads, each of which has a row from `retina` on. */
  retinaBits: Values<i32>;
  retinaCount: i32;
  retina: Row;
  proposers: Records<Proposer>;
  proposerCount: i32;
  /** In training, the critic's too. */
  recurrences: Records<Recurrence>;
  recurrenceCount: i32;
  /** Whether, as a policy, it draws its choices instead of taking the best. */
  samples: bool;
  /** Multiplies every reflex's strength. At 0 they are not even worked out, unless `needsResponses`. */
  reflexScale: f32;
  needsResponses: bool;

  hasArbitration: bool;
  /** Whether obvious threat or hunger overrules the arbiter, outside training. */
  steers: bool;
  /** Six for each valence. */
  evidence: Values<Row>;
  evidenceWeights: Values<f32>;
  /** Gives the valences' logits, then a number for each proposer's multiplier. Without layers, the sums decide. */
  arbiter: Network;
  /** A multiplier is middle + reach × tanh(its number). */
  multiplierMiddle: f32;
  multiplierReach: f32;
  actionCenter: Network;
  motorCortex: Network;

  ones: Row;
  cues: Row;
  /** The four weighted sums of evidence. */
  scores: Row;
  valence: Row;
  intent: Row;
  intentOneHot: Row;
  logits: Row;
  action: Row;
  /** Two rows of uniform draws: for the valence and for the action. */
  draws: Row;
}
