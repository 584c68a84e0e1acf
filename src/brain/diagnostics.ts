// What a brain did in reaching its last decision.

import { ACTION_COUNT, EVIDENCE_ENTRIES, VALENCES } from "./architecture.js";
import { LANES, type Wiring } from "./wiring.js";

export interface Diagnostics {
  /** The final ones, in the order of the actions. */
  logits: number[];
  /** Null for a brain without arbitration, which then has no evidence or scores either. */
  valence: (typeof VALENCES)[number] | null;
  evidence: Record<string, number>;
  /** Each valence's fixed sum of its evidence. */
  scores: Record<string, number>;
  /** The proposer with the largest share. */
  dominant: string;
  proposers: Record<string, { gate: number; share: number; gated_logits: number[] }>;
}

export function readDiagnostics(wiring: Wiring, activations: Float32Array, lane: number): Diagnostics {
  const { architecture, rows, proposerRows } = wiring;
  const at = (row: number, below = 0) => activations[row / 4 + below * LANES + lane] as number;
  const logitsAt = (row: number) => Array.from({ length: ACTION_COUNT }, (_, action) => at(row, action));
  const gated = proposerRows.map((own) => logitsAt(own.gated));
  const norms = gated.map((logits) => logits.reduce((sum, logit) => sum + Math.abs(logit), 0));
  const total = norms.reduce((sum, norm) => sum + norm);
  const names = architecture.proposers.map(({ name }) => name);
  const arbitrated = architecture.arbitration !== null;
  const evidence = arbitrated ? wiring.evidenceRows.map((row, index) => [EVIDENCE_ENTRIES[index]?.[0], at(row)]) : [];
  return {
    logits: logitsAt(rows.logits),
    valence: arbitrated ? (VALENCES[at(rows.valence)] ?? null) : null,
    evidence: Object.fromEntries(evidence),
    scores: Object.fromEntries(arbitrated ? VALENCES.map((name, index) => [name, at(rows.scores, index)]) : []),
    dominant: names[norms.indexOf(Math.max(...norms))] as string,
    proposers: Object.fromEntries(
      proposerRows.map(({ gate }, index) => [
        names[index],
        { gate: at(gate), share: (norms[index] as number) / total || 0, gated_logits: gated[index] },
      ]),
    ),
  };
}
