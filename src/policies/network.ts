// A brain as a policy. It runs in the kernel.

import { extensionsOf, modulesOf } from "../brain/architecture.js";
import { readDiagnostics } from "../brain/diagnostics.js";
import { decodeBrain } from "../brain/file.js";
import { activityNamesOf, activityPlacesOf, silencersOf } from "../brain/probes.js";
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
    modules: modulesOf(architecture).map((module) => module.name),
    activityNames: activityNamesOf(architecture),
    install({ heap }) {
      const wiring = new Wiring(heap, architecture);
      wiring.adopt(weights);
      heap.fill(wiring.address, Brain, { reflexScale: reflexes, samples });
      const activations = wiring.newActivations();
      const places = activityPlacesOf(wiring);
      return {
        kernel: { kind: PolicyKind.brain, brain: wiring.address, activations: activations.byteOffset },
        diagnosticsOf: (lane) => readDiagnostics(wiring, activations, lane),
        readActivity: (lane, position) => activations[(places[position] as number) + lane] as number,
        silencerOf: silencersOf(wiring, activations),
      };
    },
  };
}
