// A brain as a policy. It runs in the kernel.

import { extensionsOf } from "../brain/architecture.js";
import { readDiagnostics } from "../brain/diagnostics.js";
import { decodeBrain } from "../brain/file.js";
import { LANES, Wiring } from "../brain/wiring.js";
import { Brain, PolicyKind } from "../engine/generated/layout.js";
import type { Policy } from "../rollout/policy.js";

/** Running this much of a model takes about as long as a step of the world. */
export const MODEL_BYTES_PER_TICK = 16_000;

/** `name` is what messages call it, `reflexes` multiplies their strength, and `samples` has it draw its choices. */
export function networkPolicy(bytes: Uint8Array, name: string, reflexes: number, samples = false): Policy {
  const { architecture, weights } = decodeBrain(bytes, name);
  return {
    extensions: extensionsOf(architecture),
    lanes: LANES,
    learns: false,
    cost: 1 + bytes.length / MODEL_BYTES_PER_TICK,
    install({ heap }) {
      const wiring = new Wiring(heap, architecture);
      wiring.adopt(weights);
      heap.fill(wiring.address, Brain, { reflexScale: reflexes, samples });
      const activations = wiring.newActivations();
      return {
        kernel: { kind: PolicyKind.brain, brain: wiring.address, activations: activations.byteOffset },
        diagnosticsOf: (lane) => readDiagnostics(wiring, activations, lane),
      };
    },
  };
}
