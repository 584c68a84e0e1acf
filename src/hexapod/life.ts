// The hexapod's autonomous loop: a network that smells, sees and feels moves it about an arena, and learns from contact.

import * as z from "zod";
import { LIMITS } from "../config/limits.js";
import { expecting, flag, real, section, whole } from "../config/parsing.js";
import { type Creature, type Curriculum, lifeRunner } from "../connectome/claim/life.js";
import { USUAL_HERTZ } from "../spiking/parameters.js";
import { type Model, NO_STIMULUS, Simulation } from "../spiking/simulation.js";
import { BODY_KEYS, Body, JOINTS } from "./body.js";
import { contractor, type Nerves } from "./nerves.js";

export const STEP_MS = 10;
/** In N m. */
const STRENGTHS = [0.002, 0.0002, 0.0002];
const [FOOD, THREAT] = [0, 1];

export const SENSES = [
  "food_left",
  "food_right",
  "threat_left",
  "threat_right",
  "eye_left",
  "eye_right",
  "touch",
] as const;

const place = z.tuple([real(-1e6, 1e6), real(-1e6, 1e6)], expecting("a place such as [0.25, 0.15], in metres"));

export const arenaSchema = section({
  food: place,
  threat: place,
  start: place.default([0, 0]),
  ...BODY_KEYS,
  /** Whether torques act one step after they are asked for. */
  late: flag().default(false),
  /** Of the body. */
  steps: whole(1, LIMITS.hexapodSteps).default(100),
});

export type Arena = z.output<typeof arenaSchema>;

/** The neurons of the body, and of each of `SENSES`. */
export interface Wiring {
  nerves: Nerves;
  senses: Int32Array[];
}

function sensed({ points, thorax, legs }: Body): number[] {
  const smells = [FOOD, THREAT].flatMap((point) => [points.get(point, "smellLeft"), points.get(point, "smellRight")]);
  const touch = Math.max(points.get(FOOD, "isTouched"), points.get(THREAT, "isTouched"));
  return [
    ...smells,
    thorax.get(0, "eyeLeft"),
    thorax.get(0, "eyeRight"),
    touch,
    ...[0, 1, 2, 3, 4, 5].map((leg) => legs.get(leg, "drive")),
  ];
}

/** The food's score is contact and the distance closed; the threat's is no contact and the distance gained. */
function playEpisode(body: Body, simulation: Simulation, { nerves, senses }: Wiring, arena: Arena) {
  const { simulator, model } = simulation;
  const { kernel, address, points } = body;
  const { anatomy, windowSteps } = model.learning as NonNullable<Model["learning"]>;
  body.reset({ ...arena, step_ms: STEP_MS }, STRENGTHS);
  body.thorax.set(0, { x: arena.start[0], y: arena.start[1] });
  for (const [at, [x, y]] of [arena.food, arena.threat].entries()) points.set(at, { x, y, phase: (at * Math.PI) / 2 });
  const [contract, inputs] = [contractor(body, simulator, nerves), [...senses, ...nerves.banks]];
  kernel.senseArena(address);
  const before = [FOOD, THREAT].map((point) => points.get(point, "distance"));
  const touched = [false, false];
  let asked = JOINTS.map(() => 0);
  for (let step = 0; step < arena.steps; step++) {
    kernel.senseLegs(address, 0);
    simulation.driveWith(
      sensed(body).map((value, at) => ({ neurons: inputs[at] as Int32Array, hertz: USUAL_HERTZ * value })),
    );
    for (const [point, valence] of (["reward", "punishment"] as const).entries())
      if (points.get(point, "isTouched") && anatomy[valence].length > 0) simulation.reinforce(valence);
    for (const _ of simulation.play(simulator.step + windowSteps));
    contract();
    if (arena.late) {
      const due = asked;
      asked = JOINTS.map((_, joint) => body.joints.get(joint, "command"));
      body.command(due);
    }
    kernel.step(address);
    kernel.senseArena(address);
    for (const point of [FOOD, THREAT]) touched[point] ||= points.get(point, "isTouched") === 1;
  }
  const gained = (point: number) => points.get(point, "distance") - (before[point] as number);
  return { food: Number(touched[FOOD]) - gained(FOOD), threat: Number(!touched[THREAT]) + gained(THREAT) };
}

export default (curriculum: Curriculum<Arena, Wiring & Model>) => {
  const body = new Body();
  return lifeRunner(curriculum, (graph, lesion, seed): Creature<Arena> => {
    const simulation = new Simulation({
      ...curriculum.body,
      graph,
      learning: { ...(curriculum.body.learning as NonNullable<Model["learning"]>), anatomy: curriculum.anatomy },
    });
    simulation.lesion(lesion);
    return {
      simulator: simulation.simulator,
      mushroom: simulation.mushroom,
      play(arena, episode, learn) {
        simulation.begin({ ...NO_STIMULUS, learn }, seed, episode);
        return { ...playEpisode(body, simulation, curriculum.body, arena), isCutShort: false, outcome: body.state() };
      },
    };
  });
};
