// FlyBrain's reference hexapod, as data: a thorax that slides in a plane, and 18 joints. Units are SI, x is forward and
// y is left. The host lays it out.

import { Records } from "../support/arrays";

/** Left and right alternate. */
export enum LegName {
  left_fore,
  right_fore,
  left_middle,
  right_middle,
  left_hind,
  right_hind,
}

export enum JointName {
  coxa,
  trochanter,
  tibia,
}

export const LEGS = 6;
export const JOINTS_OF_A_LEG = 3;

/** A group of motor neurons, or a population of descending ones. */
@unmanaged
export class Group {
  /** Of each cell in the last window, in Hz. The host sets it. */
  rate: f64;
  activation: f64;
}

@unmanaged
export class Joint {
  angle: f64;
  velocity: f64;
  /** The torque that is asked for. */
  command: f64;
  lowest: f64;
  highest: f64;
  inertia: f64;
  damping: f64;
  torqueLimit: f64;
  /** The torque of a fully active group. */
  strength: f64;
}

@unmanaged
export class Leg {
  /** 1 on the left, and −1 on the right. */
  side: f64;
  /** These are measured from the thorax, but for the foot's height, which is from the ground. */
  hipX: f64;
  hipY: f64;
  footX: f64;
  footY: f64;
  footZ: f64;
  load: f64;
  pushX: f64;
  pushY: f64;
  /** The mean of its eight senses, from 0 to 1. */
  drive: f64;
}

/** The food, or the threat. */
@unmanaged
export class Point {
  x: f64;
  y: f64;
  /** Of the gusts in its smell, in radians. */
  phase: f64;
  distance: f64;
  /** The angle that it fills, over π. */
  size: f64;
  smellLeft: f64;
  smellRight: f64;
  isTouched: bool;
}

@unmanaged
export class Hexapod {
  legs: Records<Leg>;
  /** By leg. */
  joints: Records<Joint>;
  /** Two for each joint: anterior and posterior, or extensor and flexor. */
  motor: Records<Group>;
  /** The left and the right of DNa02, DNg13 and MDN. */
  descending: Records<Group>;
  mass: f64;
  friction: f64;
  dt: f64;

  time: f64;
  x: f64;
  y: f64;
  yaw: f64;
  velocityX: f64;
  velocityY: f64;
  velocityYaw: f64;
  energy: f64;
  /** A bit for each leg whose foot is under the ground. */
  contacts: i32;
  /** From the thorax to the edge of the area that those feet enclose: negative outside it, and −1 under three. */
  margin: f64;
  fallen: bool;

  /** The food, and then the threat. */
  points: Records<Point>;
  eyeLeft: f64;
  eyeRight: f64;

  @inline joint(leg: i32, name: i32): Joint {
    return this.joints.at(leg * JOINTS_OF_A_LEG + name);
  }
}
