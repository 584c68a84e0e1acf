// A network's layers, as data. The host fills them in.

import { Records } from "../support/arrays";
import { Row } from "./activations";

export enum Activation {
  linear,
  /** Linear, within ±20. */
  clipped,
  tanh,
  relu,
}

/** A GRU or an LSTM is three layers here: a dense one on its inputs, another on its state, and then its cell. */
export enum LayerKind {
  dense,
  layer_norm,
  gru,
  lstm,
}

/** How a dense layer passes over inputs that are zero. Leaving out a zero changes no bit of a sum. */
export enum Skipping {
  none,
  /** Those that are zero throughout a lane group. It costs next to nothing, so it suits small layers. */
  byGroup,
  /** Every one, with SIMD across the outputs. */
  byLane,
}

/** One term of a layer's sums. */
@unmanaged
export class Term {
  row: Row;
  /** In bytes, from the layer's first weight to the first that multiplies this row. */
  weights: usize;
}

@unmanaged
export class Layer {
  kind: i32;
  activation: i32;
  skipping: i32;
  /** The last input is a row of ones, whose weights are the biases. */
  inputs: Records<Term>;
  inputCount: i32;
  /** This many of the first inputs come from other layers, and are passed their gradients. */
  learnedInputs: i32;
  /** Neighbouring rows, from `output` on. Three spare ones follow, for whole tiles to spill into. */
  outputs: Records<Term>;
  output: Row;
  outputCount: i32;
  /** Where its weights start among the brain's. They lie input by input. */
  firstWeight: i32;
  /** A layer norm's. */
  epsilon: f32;
  /** A cell's: its gates' sums over the inputs and over the state, and that state. An LSTM's c follows its h. */
  fromInputs: Row;
  fromState: Row;
  state: Row;
  /** If the address is not 0: rows like the output's, of whole numbers. A unit is silent where its own is not zero. */
  silences: usize;
  silenceRows: i32;
}

@unmanaged
export class Network {
  layers: Records<Layer>;
  /** 0 for a stage that the brain does without. */
  layerCount: i32;
  /** The first row of the last layer. */
  output: Row;
  /** Room after the last row, for any layer's lists and transposes. */
  scratch: Row;
}
