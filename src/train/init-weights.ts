// The weights that training starts from.

import { uniformFloat64 } from "pure-rand/distribution/uniformFloat64";
import { mersenne } from "pure-rand/generator/mersenne";
import {
  type Block,
  blocksOf,
  countWeights,
  EVIDENCE_ENTRIES,
  type Module,
  modulesOf,
  VALENCES,
} from "../brain/architecture.js";
import type { Brain } from "../brain/file.js";
import { ConfigError, didYouMean, quote } from "../errors.js";

/** Small last layers make every action about equally likely at first. */
const OUTPUT_GAIN = 0.05;
/** The arbiter's units stay on the straight part of tanh, and its logits come to about eight times the sums. */
const PRIOR = { inward: 0.5, outward: 16 };

/**
 * An offset is a share of the map's width, so the next cell reads only 0.09. Its weights start and
 * learn this many times larger, which is the same as scaling the input, but leaves a plain network.
 */
const OFFSET_GAIN = 10;
const isOffset = (signal = "") => /_d[xy]$/.test(signal) && !/heading|last_move/.test(signal);

export function gainsOf(modules: readonly Module[]): Float32Array {
  const gains = new Float32Array(countWeights(modules)).fill(1);
  for (const { name, suffix, inputs, first, end } of blocksOf(modules)) {
    if (suffix === "_hh") continue;
    const signals = modules.find((module) => name === `${module.name}.0`)?.signals ?? [];
    for (let at = first; at < end; at++) if (isOffset(signals[(at - first) % (inputs + 1)])) gains[at] = OFFSET_GAIN;
  }
  return gains;
}

/** One of the arbiter's hidden units works out each fixed sum, and passes it on to that valence's logit. */
function imitateSums(weights: Float32Array, [hidden, output]: Block[], strength: number): void {
  if (!hidden || !output || strength === 0) return;
  const each = EVIDENCE_ENTRIES.length / VALENCES.length;
  for (let valence = 0; valence < Math.min(VALENCES.length, hidden.outputs); valence++) {
    const own = EVIDENCE_ENTRIES.map(([, weight], at) =>
      Math.floor(at / each) === valence ? PRIOR.inward * weight : 0,
    );
    weights.set(own, hidden.first + valence * (hidden.inputs + 1));
    weights[output.first + valence * (output.inputs + 1) + valence] = PRIOR.outward * strength;
  }
}

export function initWeights(modules: readonly Module[], seed: number, priorStrength: number): Float32Array {
  const weights = new Float32Array(countWeights(modules));
  const gains = gainsOf(modules);
  const random = mersenne(seed | 0);
  const blocks = blocksOf(modules);
  blocks.forEach(({ module, inputs, first, end }, index) => {
    const reach = (blocks[index + 1]?.module === module ? 1 : OUTPUT_GAIN) * Math.sqrt(3 / inputs);
    for (let at = first; at < end; at++)
      if ((at - first) % (inputs + 1) < inputs)
        weights[at] = (gains[at] as number) * reach * (2 * uniformFloat64(random) - 1);
  });
  imitateSums(
    weights,
    blocks.filter(({ module }) => module === "arbiter"),
    priorStrength,
  );
  return weights;
}

/** Copies the named modules of `donor`, or all of them, into a brain that has them in the same shape. */
export function graft(
  { architecture, weights }: Omit<Brain, "history">,
  donor: Brain,
  names?: readonly string[],
): void {
  const [own, given] = [blocksOf(modulesOf(architecture)), blocksOf(modulesOf(donor.architecture))];
  const known = [...new Set(given.map(({ module }) => module))];
  for (const name of names ?? known) {
    if (!known.includes(name))
      throw new ConfigError(
        ["modules"],
        `expected a module of that brain, got ${quote(name)}; ${didYouMean(name, known)}`,
      );
    const blocksIn = (blocks: Block[]) => blocks.filter(({ module }) => module === name);
    const describe = (blocks: Block[], { proposers }: Brain["architecture"]) => {
      const sizes =
        blocksIn(blocks)
          .map(({ kind, inputs, outputs }) => `${inputs}→${outputs}${kind ? ` (${kind})` : ""}`)
          .join(", ") || "missing";
      const inputs = proposers.find((proposer) => proposer.name === name)?.inputs;
      return inputs ? `${sizes} on ${inputs.join(", ")}` : sizes;
    };
    const [there, here] = [describe(given, donor.architecture), describe(own, architecture)];
    if (there !== here)
      throw new ConfigError(["modules"], `${name} is ${there} in that brain, and ${here} in this one`);
    blocksIn(given).forEach(({ first, end }, layer) => {
      weights.set(donor.weights.subarray(first, end), blocksIn(own)[layer]?.first);
    });
  }
}
