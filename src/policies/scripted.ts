// The policies that are written into the kernel; assembly/policy/policy.ts declares them.

import { keysOf } from "../config/parsing.js";
import { Extension, PolicyKind, Script, ScriptReads } from "../engine/generated/layout.js";
import { EXTENSIONS } from "../registry/extensions.js";
import type { Policy } from "../rollout/policy.js";

export const SCRIPTED = keysOf(Script);
export type ScriptName = keyof typeof Script;

/** What stands beside a policy's name, wherever people read it. */
export const labelOf = (policy: string) => (policy === "oracle" ? "oracle (reads the true state)" : policy);

const LOST_ITS_WAY = {
  revision: 2,
  fault: "the foragers lost their way under a motor delay, or a perceptual delay of 16",
};

export const scriptedPolicy = (name: ScriptName): Policy => ({
  extensions: EXTENSIONS.filter((own) => Extension[own] & ((ScriptReads as Record<string, number>)[name] ?? 0)),
  lanes: 1,
  learns: false,
  cost: name === "oracle" ? 20 : 1,
  mendsIn: ({ motor_delay, perception }) =>
    Script[name] >= Script.forager &&
    name !== "oracle" &&
    (motor_delay > 0 || perception.perceptual_delay_ticks >= 15.5)
      ? [LOST_ITS_WAY]
      : [],
  install: () => ({ kernel: { kind: PolicyKind.script, script: Script[name] } }),
});
