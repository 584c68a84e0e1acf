// A spiking network as a policy. It has a kernel of its own, so the host carries signals and actions between them.

import { parse } from "../config/parsing.js";
import { PolicyKind, Slot } from "../engine/generated/layout.js";
import { beneath } from "../errors.js";
import type { Controller, Policy } from "../rollout/policy.js";
import { Body } from "../spiking/body.js";
import { changeSinceFirstRelease, decodePolicy } from "../spiking/policy-file.js";
import { select, selectorSchema, union } from "../spiking/selector.js";
import { MODEL_BYTES_PER_TICK } from "./network.js";

const TICKS_PER_SPIKING_STEP = 4;

/** It has one lane. What the body has learned lasts until a seed's episode 0. */
export function controllerOf(body: Body, actions: Uint8Array): Controller {
  let before = { meals: 0, bites: 0 };
  return {
    kernel: { kind: PolicyKind.outside },
    begin: ({ seed, episode }) => body.beginEpisode(seed, episode, episode === 0),
    act(lanes) {
      for (const { index, percept, steps, slot } of lanes) {
        const now = {
          meals: slot.heap.read(slot.address, Slot.meals),
          bites: slot.heap.read(slot.address, Slot.bites),
        };
        if (steps === 0) before = now;
        actions[index] = body.act(percept, { ate: now.meals > before.meals, bitten: now.bites > before.bites });
        before = now;
      }
    },
    silencerOf(parts) {
      const { graph } = body.policy;
      const neurons = union(
        parts.map((part, index) => beneath([index], () => select(graph, parse(selectorSchema, part)))),
      );
      return (_, isOn) => body.silence(neurons, isOn);
    },
    watchActivity() {
      body.watch();
      return () => body.activity;
    },
  };
}

export function spikingPolicy(bytes: Uint8Array): Policy {
  const mapping = decodePolicy(bytes);
  const fault =
    "a connectome's drives did not add, and its dopamine neurons had no refractory period even while undriven";
  const mends = changeSinceFirstRelease(mapping) ? [{ revision: 2, fault }] : [];
  return {
    extensions: [],
    lanes: 1,
    learns: mapping.anatomy !== null,
    cost: 1 + bytes.length / MODEL_BYTES_PER_TICK + TICKS_PER_SPIKING_STEP * mapping.window_steps,
    mendsIn: () => mends,
    install: ({ arrays }) => controllerOf(new Body(mapping), arrays.actions),
  };
}
