// What the body feels of its legs, and of the arena's food and threat. Each sense is from 0 to 1.

import { clamp, most } from "../support/numbers";
import { Hexapod, JOINTS_OF_A_LEG, JointName, LEGS, Point } from "./hexapod";

const FULL_LOAD = 0.001;
/** In radians a second, from the most negative velocity that is told apart to the most positive. */
const VELOCITY_SPAN = 20.0;
const POINT_RADIUS = 0.05;
const ANTENNA_OFFSET = 0.02;
const GUST_HERTZ = 4.0;
const GUST_DEPTH = 0.25;

/** A body whose sides are swapped is felt as its mirror image, in which the coxa turns the other way. */
export function senseLegs(body: Hexapod, asMirrorImage: bool): void {
  for (let at = 0; at < LEGS; at++) {
    const leg = body.legs.at(at);
    let sum = f64((body.contacts >> at) & 1) + clamp(leg.load / FULL_LOAD);
    for (let name = 0; name < JOINTS_OF_A_LEG; name++) {
      const joint = body.joint(at, name);
      const sign = asMirrorImage && name == JointName.coxa ? -1.0 : 1.0;
      sum += (sign * joint.angle - joint.lowest) / (joint.highest - joint.lowest);
      sum += clamp(0.5 + (sign * joint.velocity) / VELOCITY_SPAN);
    }
    leg.drive = sum / 8;
  }
}

/** @inline */
function smellAt(point: Point, x: f64, y: f64, gust: f64): f64 {
  return clamp(Math.exp(-Math.hypot(point.x - x, point.y - y)) * gust);
}

export function senseArena(body: Hexapod): void {
  const leftX = -Math.sin(body.yaw);
  const leftY = Math.cos(body.yaw);
  body.eyeLeft = body.eyeRight = 0;
  for (let at = 0; at < 2; at++) {
    const point = body.points.at(at);
    const gust = 1 + GUST_DEPTH * Math.sin(2 * Math.PI * GUST_HERTZ * body.time + point.phase);
    point.smellLeft = smellAt(point, body.x + ANTENNA_OFFSET * leftX, body.y + ANTENNA_OFFSET * leftY, gust);
    point.smellRight = smellAt(point, body.x - ANTENNA_OFFSET * leftX, body.y - ANTENNA_OFFSET * leftY, gust);
    point.distance = Math.hypot(point.x - body.x, point.y - body.y);
    point.isTouched = point.distance <= POINT_RADIUS;

    const size = (2 * Math.atan2(POINT_RADIUS, point.distance)) / Math.PI;
    const seen = most(size, abs(size - point.size));
    point.size = size;
    const leftward = (point.x - body.x) * leftX + (point.y - body.y) * leftY;
    if (leftward >= 0) body.eyeLeft = most(body.eyeLeft, seen);
    if (leftward <= 0) body.eyeRight = most(body.eyeRight, seen);
  }
}
