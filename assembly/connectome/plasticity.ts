// Dopamine-gated learning on the edges from Kenyon cells to mushroom-body output neurons, after FlyBrain.

import { Records, Values } from "../support/arrays";
import { least, most } from "../support/numbers";

const FAST_RATE = 0.05;
const FAST_FLOOR = 0.2;
const TWO_WAY_CEILING = 2;

@unmanaged
export class PlasticEdge {
  /** Positions among the members. */
  kenyon: i32;
  output: i32;
  /** Where the network reads this edge's multiplier. */
  multiplier: usize;
  /** What a lesion multiplies it by. */
  factor: f64;
}

/** All start at zero. */
@unmanaged
export class Traces {
  eligibility: f64;
  /** 1 − m. */
  fastLoss: f64;
  /** The slow traces, after Aso et al.: x and y are induced, and X and Y follow them. */
  x: f64;
  y: f64;
  expressedX: f64;
  expressedY: f64;
}

/** A neuron that takes part: a Kenyon cell, an output neuron or a dopamine neuron. */
@unmanaged
export class Member {
  neuron: i32;
  /** The neuron's count of spikes when the window began. */
  earlierSpikes: i32;
  spiked: bool;
  /** Of a dopamine neuron. The host says whether contact recruited it. */
  recruited: bool;
  makesNitricOxide: bool;
  /** Of an output neuron: what the dopamine neurons routed to it bring. */
  taught: bool;
  hearsNitricOxide: bool;
  /** Positive if it weakens the edges to this neuron. */
  dopamine: f64;
}

@unmanaged
export class Route {
  /** Positions among the members. */
  teacher: i32;
  output: i32;
  /** 1 if its dopamine weakens the output neuron's edges, and −1 if it strengthens them. */
  sign: f64;
}

@unmanaged
export class Mushroom {
  counts: Values<i32>;
  members: Records<Member>;
  memberCount: i32;
  /** Each member's dopamine trace. */
  dopamine: Values<f64>;
  routes: Records<Route>;
  routeCount: i32;
  edges: Records<PlasticEdge>;
  traces: Records<Traces>;
  edgeCount: i32;
  /** Of a window. */
  seconds: f64;
  /** The one-way rule only weakens, and has slow traces too. The two-way rule has none. */
  isTwoWay: bool;
}

/** Call it after each window. */
export function learn(body: Mushroom): void {
  const h = body.seconds;
  const dopamineKept = Math.exp(-h / 0.1);
  for (let index = 0; index < body.memberCount; index++) {
    const member = body.members.at(index);
    member.spiked = body.counts.get(member.neuron) != member.earlierSpikes;
    body.dopamine.set(
      index,
      faded(body.dopamine.get(index), dopamineKept) + f64(i32(member.spiked && member.recruited)),
    );
    member.dopamine = 0;
    member.taught = false;
  }
  for (let index = 0; index < body.routeCount; index++) {
    const route = body.routes.at(index);
    const teacher = body.members.at(route.teacher);
    const output = body.members.at(route.output);
    output.dopamine += route.sign * body.dopamine.get(route.teacher);
    if (teacher.spiked && teacher.recruited && !body.isTwoWay) output.taught = true;
    if (teacher.makesNitricOxide) output.hearsNitricOxide = true;
  }

  const eligibilityKept = Math.exp(-h);
  const xGained = 1 - Math.exp((-4.3 * h) / 60);
  const yGained = 1 - Math.exp((-0.96 * h) / 60);
  const xKept = Math.exp((-0.26 * h) / 60);
  const yKept = Math.exp((-0.16 * h) / 60);
  const xExpressed = 1 - Math.exp(-h / 30);
  const yExpressed = 1 - Math.exp(-h / 600);
  for (let index = 0; index < body.edgeCount; index++) {
    const traces = body.traces.at(index);
    const spiked = body.members.at(body.edges.at(index).kenyon).spiked;
    const output = body.members.at(body.edges.at(index).output);
    traces.eligibility = faded(traces.eligibility, eligibilityKept) + f64(i32(spiked));
    const fast = 1 - traces.fastLoss - FAST_RATE * traces.eligibility * output.dopamine;
    traces.fastLoss = 1 - most(FAST_FLOOR, least(fast, TWO_WAY_CEILING));
    if (output.taught) {
      traces.x = spiked ? traces.x + (1 - traces.x) * xGained : traces.x * xKept;
      if (output.hearsNitricOxide) traces.y = spiked ? traces.y + (1 - traces.y) * yGained : traces.y * yKept;
    }
    traces.expressedX += (traces.x - traces.expressedX) * xExpressed;
    traces.expressedY += (traces.y - traces.expressedY) * yExpressed;
  }
  applyTraces(body);
}

/** What has all but vanished is dropped, since subnormal numbers are slow. @inline */
function faded(trace: f64, kept: f64): f64 {
  return trace < 1e-100 ? 0 : trace * kept;
}

export function applyTraces(body: Mushroom): void {
  for (let index = 0; index < body.edgeCount; index++) {
    const traces = body.traces.at(index);
    const learned = (1 - traces.fastLoss) * (1 - traces.expressedX) * (1 + traces.expressedY);
    store<f64>(body.edges.at(index).multiplier, body.edges.at(index).factor * learned);
  }
}
