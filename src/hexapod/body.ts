// The reference hexapod in its kernel: its constants, and its state by name.

import type * as z from "zod";
import { loadKernel } from "#kernels";
import { keysOf, parse, real, section } from "../config/parsing.js";
import * as layout from "../engine/generated/hexapod.js";
import { type Field, Heap } from "../engine/heap.js";
import { ConfigError, quote } from "../errors.js";

export const LEGS = keysOf(layout.LegName);
export const JOINTS = LEGS.flatMap((leg) => keysOf(layout.JointName).map((joint) => `${leg}_${joint}`));

/** By joint of a leg, in radians, kg m², N m s and N m. */
const JOINT_CONSTANTS = [
  { lowest: -0.8, highest: 0.8, inertia: 2e-5, damping: 2e-4, torqueLimit: 0.02 },
  { lowest: -1.2, highest: 1.2, inertia: 3e-5, damping: 3e-4, torqueLimit: 0.03 },
  { lowest: -1.6, highest: 0.3, inertia: 2e-5, damping: 2e-4, torqueLimit: 0.03 },
];
/** Of the left legs, in metres. */
export const HIPS = [
  [0.45, 0.25],
  [0, 0.28],
  [-0.45, 0.25],
] as const;
const [MASS_KG, FRICTION] = [0.001, 0.3];

const factor = real(0.1, 10).default(1);

/** Each multiplies the reference body's. */
export const BODY_KEYS = { mass: factor, friction: factor, damping: factor };

const settingsSchema = section({ ...BODY_KEYS, step_ms: real(0.01, 10).default(1) });
export type HexapodSettings = z.input<typeof settingsSchema>;

export interface HexapodState {
  /** In seconds, metres, radians and joules. x is forward, and y is left. */
  time: number;
  x: number;
  y: number;
  yaw: number;
  energy: number;
  margin: number;
  fallen: boolean;
  /** By joint. */
  angles: number[];
  velocities: number[];
  /** By leg. A foot's x and y are measured from the thorax, and its z from the ground. */
  feet: { x: number; y: number; z: number; load: number }[];
}

/** Records of one kind, side by side. */
export class Records<Layout extends { $bytes: number }> {
  readonly address: number;

  constructor(
    private readonly heap: Heap,
    private readonly layout: Layout,
    count: number,
  ) {
    this.address = heap.allocate(count * layout.$bytes);
  }

  get(at: number, name: Exclude<keyof Layout, "$bytes">): number {
    return this.heap.read(this.address + at * this.layout.$bytes, this.layout[name] as Field);
  }

  set(at: number, values: { [Name in keyof Layout]?: number | boolean }): void {
    this.heap.fill(this.address + at * this.layout.$bytes, this.layout, values);
  }
}

/** All of the kernel's records, for the code that connects them to a network. */
export class Body {
  readonly #heap = new Heap();
  readonly kernel = new WebAssembly.Instance(loadKernel("hexapod"), { env: { memory: this.#heap.memory } })
    .exports as unknown as layout.Exports;
  readonly thorax = new Records(this.#heap, layout.Hexapod, 1);
  readonly legs = new Records(this.#heap, layout.Leg, LEGS.length);
  readonly joints = new Records(this.#heap, layout.Joint, JOINTS.length);
  readonly motor = new Records(this.#heap, layout.Group, 2 * JOINTS.length);
  readonly descending = new Records(this.#heap, layout.Group, 6);
  readonly points = new Records(this.#heap, layout.Point, 2);
  readonly address = this.thorax.address;

  /** At rest at the origin. `strengths` are the torques of a leg's three fully active groups. */
  reset(
    { mass, friction, damping, step_ms }: z.output<typeof settingsSchema>,
    strengths: readonly number[] = [],
  ): void {
    new Uint8Array(this.#heap.memory.buffer).fill(0, this.address, this.#heap.allocatedBytes);
    const parts = (["legs", "joints", "motor", "descending", "points"] as const).map((name) => [
      name,
      this[name].address,
    ]);
    this.thorax.set(0, {
      ...Object.fromEntries(parts),
      mass: mass * MASS_KG,
      friction: friction * FRICTION,
      dt: step_ms / 1000,
    });
    for (const leg of LEGS.keys()) {
      const [side, [hipX, hipY]] = [leg % 2 === 0 ? 1 : -1, HIPS[leg >> 1] as (typeof HIPS)[number]];
      this.legs.set(leg, { side, hipX, hipY: side * hipY });
      for (const [at, own] of JOINT_CONSTANTS.entries())
        this.joints.set(3 * leg + at, { ...own, damping: damping * own.damping, strength: strengths[at] ?? 0 });
    }
    // The first placing is felt as a jump from nowhere.
    for (const _ of [0, 1]) this.kernel.placeFeet(this.address);
  }

  /** By joint, in N m. */
  command(torques: ArrayLike<number>): void {
    const { view } = this.#heap;
    const first = this.joints.address + layout.Joint.command.offset;
    for (let at = 0; at < JOINTS.length; at++)
      view.setFloat64(first + at * layout.Joint.$bytes, torques[at] as number, true);
  }

  state(): HexapodState {
    const read = <Name extends string>(names: Name[], of: (name: Name) => number) =>
      Object.fromEntries(names.map((name) => [name, of(name)])) as Record<Name, number>;
    const { thorax, joints, legs } = this;
    return {
      ...read(["time", "x", "y", "yaw", "energy", "margin"], (name) => thorax.get(0, name)),
      fallen: thorax.get(0, "fallen") === 1,
      angles: JOINTS.map((_, at) => joints.get(at, "angle")),
      velocities: JOINTS.map((_, at) => joints.get(at, "velocity")),
      feet: LEGS.map((_, at) => ({
        x: legs.get(at, "footX"),
        y: legs.get(at, "footY"),
        z: legs.get(at, "footZ"),
        load: legs.get(at, "load"),
      })),
    };
  }
}

/** The body alone, moved by torques of your own. */
export class Hexapod {
  static readonly legs: readonly string[] = LEGS;
  static readonly joints: readonly string[] = JOINTS;
  readonly #body = new Body();

  constructor(settings: HexapodSettings = {}) {
    this.#body.reset(parse(settingsSchema, settings));
  }

  /** `torques` are by joint, in N m. */
  step(torques: ArrayLike<number>): void {
    if (torques?.length !== JOINTS.length)
      throw new ConfigError(["torques"], `expected a list of ${JOINTS.length}, got ${quote(torques)}`);
    for (let at = 0; at < JOINTS.length; at++)
      if (!Number.isFinite(torques[at]))
        throw new ConfigError(["torques", at], `expected a number, got ${quote(torques[at])}`);
    this.#body.command(torques);
    this.#body.kernel.step(this.#body.address);
  }

  state(): HexapodState {
    return this.#body.state();
  }
}
