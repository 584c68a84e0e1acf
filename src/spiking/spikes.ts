/** Parallel lists, sorted by step and then by neuron. */
export interface Spikes {
  step: Int32Array;
  neuron: Int32Array;
}

/** A lone piece is not copied. */
export function joinSpikes(pieces: readonly Spikes[]): Spikes {
  if (pieces.length === 1) return pieces[0] as Spikes;
  const count = pieces.reduce((total, { step }) => total + step.length, 0);
  const joined = { step: new Int32Array(count), neuron: new Int32Array(count) };
  let at = 0;
  for (const { step, neuron } of pieces) {
    joined.step.set(step, at);
    joined.neuron.set(neuron, at);
    at += step.length;
  }
  return joined;
}
