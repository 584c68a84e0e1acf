// From the rates of motor and descending neurons to torques.

import { least } from "../support/numbers";
import { Group, Hexapod, JOINTS_OF_A_LEG, JointName, LEGS } from "./hexapod";
import { within } from "./mechanics";

const FULL_HERTZ = 100.0;
const ACTIVATION_SECONDS = 0.02;

/** @inline */
function goalOf(group: Group): f64 {
  return least(group.rate / FULL_HERTZ, 1);
}

/** Left less right, of a pair of descending populations. @inline */
function lean(body: Hexapod, pair: i32): f64 {
  return goalOf(body.descending.at(2 * pair)) - goalOf(body.descending.at(2 * pair + 1));
}

export function contract(body: Hexapod): void {
  const closed = 1 - Math.exp(-body.dt / ACTIVATION_SECONDS);
  for (let at = 0; at < 2 * LEGS * JOINTS_OF_A_LEG; at++) {
    const group = body.motor.at(at);
    group.activation += (goalOf(group) - group.activation) * closed;
  }
  const bias = within(0.25 * (lean(body, 0) + lean(body, 1)) + 0.125 * lean(body, 2), 0.25);
  const gain = 1 + 0.25 * (goalOf(body.descending.at(4)) + goalOf(body.descending.at(5)));
  for (let at = 0; at < LEGS * JOINTS_OF_A_LEG; at++) {
    const joint = body.joints.at(at);
    const side = body.legs.at(at / JOINTS_OF_A_LEG).side;
    const pull = gain * joint.strength * (body.motor.at(2 * at).activation - body.motor.at(2 * at + 1).activation);
    joint.command = at % JOINTS_OF_A_LEG == JointName.coxa ? (1 + side * bias) * side * pull : pull;
  }
}
