import * as fc from "fast-check";
import { registry } from "salticid";
import { expect, test } from "vitest";
import * as layout from "../dist/engine/generated/layout.js";
import { CONTRACT, requireSameContract } from "../dist/registry/contract.js";
import { actionsAt, anyWorld, check, open, signal } from "./support";

test("the fingerprint is pinned", () => {
  expect(registry.interfaces).toHaveLength(25);
  expect(registry.fingerprint).toMatchInlineSnapshot(
    `"3674902fa4b5f71d0c2fb82b5cfda72a1a6524233ad3abefc248976b08486862"`,
  );
});

test("the kernel and the registry name the same columns in the same order", () => {
  expect(Object.keys(layout.Signal)).toEqual(registry.signals);
  expect(Object.keys(layout.Component)).toEqual(registry.rewardComponents);
  expect(Object.keys(layout.Action)).toEqual(registry.actions);
});

test("the interfaces use every signal, and each variant lies within the next", () => {
  const names = (entry) => entry.signals.map(({ name }) => name);
  expect(new Set(registry.interfaces.flatMap(names))).toEqual(new Set(registry.signals));
  const variants = registry.interfaces.filter(({ parent }) => parent);
  expect(variants.map((entry) => entry.signals.length)).toEqual([5, 11, 26, 5, 8, 11, 5, 8, 13, 3, 4, 9, 3, 5, 9]);
  variants.forEach((variant, index) => {
    const next = index % 3 < 2 ? variants[index + 1] : registry.interfaces.find(({ name }) => name === variant.parent);
    expect(names(next).filter((name) => names(variant).includes(name))).toEqual(names(variant));
  });
});

test.each([
  [(saved) => saved.interfaces[2].signals.reverse(), /hunger_center, signal 0 is "food_memory_age/],
  [(saved) => saved.interfaces[0].version++, /visual_cortex, its version is 8 there and 7 here/],
  [(saved) => Object.assign(saved.interfaces[1], { name: "nose" }), /sensory_cortex is named nose/],
  [(saved) => Object.assign(saved.interfaces[4], { outputs: [] }), /alert_center, output 0 is nothing there/],
])("a changed contract is refused with its first difference (%#)", (change, message) => {
  const saved = structuredClone(CONTRACT);
  change(saved);
  expect(() => requireSameContract(saved, "the file")).toThrow(message);
});

test("the audit names what is privileged", () => {
  const privileged = registry.audit.filter((entry) => entry.privileged).map(({ name }) => name);
  expect(privileged).toHaveLength(9);
  expect(privileged).toContain("visual_predator_threat");
});

test("under grounded rules, memories and traces only take a cell that was seen, or the place of a bite", async () => {
  let writes = 0;
  await check(
    fc.property(anyWorld, fc.nat(), async (drawn, seed) => {
      // With no delay and no jitter of directions, the row shows exactly which cell was seen.
      const perception = { ...drawn.perception, perceptual_delay_ticks: 0 };
      const noise = { preset: drawn.noise, visual: { direction_jitter: 0 } };
      const env = await open({ world: { ...drawn, rules: "grounded", perception, noise } });
      env.reset({ seed });
      for (let tick = 0; tick < 60; tick++) {
        env.step(actionsAt(env, tick + (seed % 1000)));
        const { cell, memories, traces, recent_contact } = env.state(0);
        for (const target of ["food", "shelter", "predator"]) {
          const seen = signal(env, `${target}_visible`)
            ? ["dx", "dy"].map((axis, at) => cell[at] + Math.round(11 * signal(env, `${target}_${axis}`)))
            : null;
          const bitten = target === "predator" && recent_contact === 1 ? cell : null;
          if (memories[target]?.age === 0) expect(memories[target].cell).toEqual(seen ?? bitten);
          if (traces[target]?.age === 0) expect(traces[target].cell).toEqual(seen);
          writes += memories[target]?.age === 0;
        }
      }
    }),
  );
  expect(writes).toBeGreaterThan(500);
});
