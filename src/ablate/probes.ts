// Interface sufficiency: can a fresh proposer, on each level of its interface, learn one plain response?

import { architectureSchema } from "../brain/architecture.js";
import { type A4, architectureOf, designSchema } from "../brain/design.js";
import { readDiagnostics } from "../brain/diagnostics.js";
import { LANES, ROW_BYTES } from "../brain/wiring.js";
import { blankOf } from "../config/lesions.js";
import { keysOf, parse } from "../config/parsing.js";
import { Arena } from "../engine/arena.js";
import { Learner, Trainer } from "../engine/generated/layout.js";
import { loadKernel } from "../engine/node/load.js";
import { resolveOptions } from "../engine/options.js";
import { registry } from "../registry/index.js";
import type { SignalName } from "../registry/signals.js";
import { initWeights } from "../train/init-weights.js";
import { LEARNERS, RolloutBuffer, trainedModules } from "../train/rollout-buffer.js";

type Probe = [action: (typeof registry.actions)[number], signals: Partial<Record<SignalName, number>>];

const HURT = { recent_pain: 0.8, recent_contact: 1, predator_smell_strength: 0.8, predator_smell_dx: 0.2 };
const SMELLING = { hunger: 0.8, food_smell_strength: 0.7, food_smell_dy: -0.3 };

const PROBES: Record<(typeof A4)[number], Record<string, Probe>> = {
  visual_cortex: {
    "food right": ["MOVE_RIGHT", { food_visible: 1, food_dx: 0.3 }],
    "shelter left at night": ["MOVE_LEFT", { shelter_visible: 1, shelter_dx: -0.3, night: 1 }],
    "predator above": ["MOVE_DOWN", { predator_visible: 1, predator_dy: -0.2 }],
  },
  sensory_cortex: {
    "pain and predator smell": ["MOVE_LEFT", HURT],
    "food smell": ["MOVE_UP", SMELLING],
    "both in darkness": ["MOVE_LEFT", { ...HURT, ...SMELLING, light: 0 }],
  },
  hunger_center: {
    "food smelt": ["MOVE_UP", SMELLING],
    "food seen": ["MOVE_RIGHT", { hunger: 0.8, food_visible: 1, food_certainty: 0.9, food_dx: 0.3 }],
  },
  sleep_center: {
    "shelter remembered": ["MOVE_DOWN", { night: 1, fatigue: 0.7, shelter_memory_dy: 0.4, shelter_memory_age: 0.2 }],
    "tired in shelter": ["STAY", { on_shelter: 1, shelter_role_level: 1, fatigue: 0.8, sleep_debt: 0.7 }],
  },
  alert_center: {
    "predator right": [
      "MOVE_LEFT",
      { predator_visible: 1, predator_certainty: 0.9, predator_dx: 0.2, predator_motion_salience: 0.1 },
    ],
  },
};

const MOST_UPDATES = 250;
const LEARNING_RATE = 0.003;

export interface ProbeResult {
  proposer: string;
  level: number;
  probe: string;
  outcome: "passed" | "network_insufficient" | "interface_insufficient";
}

function runProbe(arena: Arena, name: string, level: number, [actionName, signals]: Probe): ProbeResult["outcome"] {
  const { heap, kernel } = arena;
  const whole = architectureOf(parse(designSchema, { interfaces: { [name]: level } }));
  const architecture = parse(architectureSchema, {
    proposers: whole.proposers.filter((proposer) => proposer.name === name),
  });
  const readable = registry.signalsOf(architecture.proposers.flatMap(({ inputs }) => inputs));
  if (!keysOf(signals).every((signal) => readable.includes(signal))) return "interface_insufficient";

  const shape = { horizon: 1, minibatch: LANES * LEARNERS, critic: [] };
  const buffer = new RolloutBuffer(arena, architecture, shape, initWeights(trainedModules(architecture, []), 0, 0));
  const { wiring, rolloutSteps, address } = buffer;
  const action = registry.actions.indexOf(actionName);
  const set = (row = 0, value: number) => rolloutSteps.fill(value, row / 4, row / 4 + LANES);
  for (const [column, signal] of registry.signals.entries())
    set(column * ROW_BYTES, signals[signal] ?? blankOf(signal));
  set(wiring.proposerRows[0]?.kept, 1);
  set(wiring.rows.action, action);
  // With an advantage of 1 and no clipping, PPO's gradient just makes the action likelier.
  set(heap.read(address, Trainer.rewardThenAdvantage), 1);
  heap.fill(address, Trainer, { advantageScale: 1, clip: 1 });
  const activations = heap.array(
    Float32Array,
    wiring.activationBytes / 4,
    heap.read(buffer.learners[0] ?? 0, Learner.activations),
  );
  for (let update = 1; update <= MOST_UPDATES; update++) {
    kernel.learn(address, 0);
    const { logits } = readDiagnostics(wiring, activations, 0);
    if (logits.indexOf(Math.max(...logits)) === action) return "passed";
    kernel.adamStep(address, LEARNING_RATE, update);
  }
  return "network_insufficient";
}

export function runProbes(): ProbeResult[] {
  const arena = new Arena(loadKernel("lone"), resolveOptions({ envs: LANES }));
  return Object.entries(PROBES).flatMap(([proposer, probes]) =>
    [1, 2, 3, 4].flatMap((level) =>
      Object.entries(probes).map(([probe, setting]) => ({
        proposer,
        level,
        probe,
        outcome: runProbe(arena, proposer, level, setting),
      })),
    ),
  );
}

/** For each proposer, the lowest level that passes all its probes. */
export const lowestPassing = (results: readonly ProbeResult[]) =>
  Object.fromEntries(
    keysOf(PROBES).map((name) => {
      const fails = (level: number) =>
        results.some((result) => result.proposer === name && result.level === level && result.outcome !== "passed");
      return [name, [1, 2, 3, 4].find((level) => !fails(level)) ?? null];
    }),
  );
