// One step of the body. There is no gravity, the ground never pushes back on a joint, and yaw turns no leg or force.

import { least, most } from "../support/numbers";
import { Hexapod, JOINTS_OF_A_LEG, Joint, JointName, LEGS, Leg } from "./hexapod";

const SPRING = 0.002;
const COXA_LENGTH = 0.12;
const LINK_LENGTH = 0.4;
const THORAX_HEIGHT = 0.79;
const YAW_INERTIA = 2e-4;
const LINEAR_DRAG = 0.002;
const YAW_DRAG = 2e-4;
const GROUND_STIFFNESS = 0.02;
const NORMAL_DAMPING = 0.002;
const TANGENTIAL_DAMPING = 0.001;
const FALLEN_BELOW = -0.02;

/** @inline */
export function within(value: f64, limit: f64): f64 {
  return least(most(value, -limit), limit);
}

export function step(body: Hexapod): void {
  const dt = body.dt;
  for (let at = 0; at < LEGS * JOINTS_OF_A_LEG; at++) body.energy += turn(body.joints.at(at), dt);
  placeFeet(body);

  // A pair of legs is added up first, so that a mirrored run has the same rounding.
  let forceX = 0.0;
  let forceY = 0.0;
  let moment = 0.0;
  for (let at = 0; at < LEGS; at += 2) {
    const left = body.legs.at(at);
    const right = body.legs.at(at + 1);
    forceX += left.pushX + right.pushX;
    forceY += left.pushY + right.pushY;
    moment += momentOf(left) + momentOf(right);
  }
  body.velocityX += ((forceX - LINEAR_DRAG * body.velocityX) / body.mass) * dt;
  body.velocityY += ((forceY - LINEAR_DRAG * body.velocityY) / body.mass) * dt;
  body.velocityYaw += ((moment - YAW_DRAG * body.velocityYaw) / YAW_INERTIA) * dt;
  body.x += body.velocityX * dt;
  body.y += body.velocityY * dt;
  body.yaw += body.velocityYaw * dt;
  body.time += dt;
}

/** Gives the work done. @inline */
function turn(joint: Joint, dt: f64): f64 {
  const applied = within(within(joint.command, joint.torqueLimit) - SPRING * joint.angle, joint.torqueLimit);
  const velocity = joint.velocity + ((applied - joint.damping * joint.velocity) / joint.inertia) * dt;
  const free = joint.angle + velocity * dt;
  joint.angle = least(most(free, joint.lowest), joint.highest);
  joint.velocity = joint.angle == free ? velocity : 0;
  return abs(applied * joint.velocity) * dt;
}

/** @inline */
function momentOf(leg: Leg): f64 {
  return leg.footX * leg.pushY - leg.footY * leg.pushX;
}

/** Moves each foot to where its joints put it. Twice over, this leaves the body at rest there. */
export function placeFeet(body: Hexapod): void {
  body.contacts = 0;
  for (let at = 0; at < LEGS; at++) {
    const leg = body.legs.at(at);
    const coxa = body.joint(at, JointName.coxa).angle;
    const femur = body.joint(at, JointName.trochanter).angle;
    const tibia = femur + body.joint(at, JointName.tibia).angle;
    const reach = leg.side * (COXA_LENGTH + LINK_LENGTH * (Math.sin(femur) + Math.sin(tibia)));
    const x = leg.hipX - reach * Math.sin(coxa);
    const y = leg.hipY + reach * Math.cos(coxa);
    const z = THORAX_HEIGHT - LINK_LENGTH * (Math.cos(femur) + Math.cos(tibia));

    const touches = z < 0;
    body.contacts |= i32(touches) << at;
    leg.load = touches ? GROUND_STIFFNESS * -z + (NORMAL_DAMPING * most(0, leg.footZ - z)) / body.dt : 0;
    leg.pushX = within((-TANGENTIAL_DAMPING * (x - leg.footX)) / body.dt, body.friction * leg.load);
    leg.pushY = within((-TANGENTIAL_DAMPING * (y - leg.footY)) / body.dt, body.friction * leg.load);
    leg.footX = x;
    leg.footY = y;
    leg.footZ = z;
  }
  body.margin = popcnt(body.contacts) < 3 ? -1 : supportMargin(body);
  body.fallen = body.margin < FALLEN_BELOW;
}

/** Walks once round the feet's convex hull, anticlockwise from the hindmost. */
function supportMargin(body: Hexapod): f64 {
  let first = body.legs.at(ctz(body.contacts));
  for (let rest = body.contacts; rest != 0; rest &= rest - 1)
    if (body.legs.at(ctz(rest)).footX < first.footX) first = body.legs.at(ctz(rest));
  let nearestSquare = Infinity;
  let isInside = true;
  let from = first;
  for (let edges = 0; edges < LEGS && (edges == 0 || from != first); edges++) {
    const to = nextOnHull(body, from);
    const dx = to.footX - from.footX;
    const dy = to.footY - from.footY;
    const along = least(most(0, -(from.footX * dx + from.footY * dy) / (dx * dx + dy * dy)), 1);
    const nearestX = from.footX + along * dx;
    const nearestY = from.footY + along * dy;
    nearestSquare = least(nearestSquare, nearestX * nearestX + nearestY * nearestY);
    isInside = isInside && from.footX * dy - from.footY * dx >= 0;
    from = to;
  }
  return isInside ? sqrt(nearestSquare) : -sqrt(nearestSquare);
}

/** The foot that leaves all the others to its left; of several in line, the furthest. @inline */
function nextOnHull(body: Hexapod, from: Leg): Leg {
  let best = from;
  for (let rest = body.contacts; rest != 0; rest &= rest - 1) {
    const other = body.legs.at(ctz(rest));
    const bestX = best.footX - from.footX;
    const bestY = best.footY - from.footY;
    const otherX = other.footX - from.footX;
    const otherY = other.footY - from.footY;
    const leftward = bestX * otherY - bestY * otherX;
    if (leftward < 0 || (leftward == 0 && abs(otherX) + abs(otherY) > abs(bestX) + abs(bestY))) best = other;
  }
  return best;
}
