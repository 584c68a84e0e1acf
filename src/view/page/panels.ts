// What is shown beside the board: the body, the signals, and whatever goes on inside the policy.

import type { Diagnostics } from "../../brain/diagnostics.js";
import { PRESSURES } from "../../registry/extensions.js";
import { registry } from "../../registry/index.js";
import type { Frame } from "../../rollout/playback.js";
import type { Activity } from "../../spiking/body.js";
import { COLOURS, make, panel, penFor } from "./dom.js";

const WIDTH = 520;
const BODY = { health: COLOURS.predator, hunger: COLOURS.food, fatigue: COLOURS.accent, sleep_debt: COLOURS.shelter };

const INTERVENTION = "#8e44ad";

const isIntervened = ({ events }: Frame) => events.some(({ type }) => type === "intervention");

function bars(
  entries: readonly (readonly [name: string, value: number])[],
  blanked: readonly string[] = [],
): HTMLElement {
  const rows = entries.map(([name, value]) => {
    const bar = make("i", { className: value < 0 ? "negative" : "" });
    bar.style.width = `${100 * Math.min(1, Math.abs(value))}%`;
    const className = blanked.includes(name) ? "blanked" : value === 0 ? "zero" : "";
    return make("div", { className }, make("span", {}, name), make("b", {}, bar), make("data", {}, value.toFixed(2)));
  });
  return make("div", { className: "bars" }, ...rows);
}

/** `parting` is the step at which two conditions part. */
function history(frames: readonly Frame[], step: number, steps: number, parting: number | undefined): HTMLElement {
  const canvas = make("canvas", { role: "img", ariaLabel: "The body and the reward over time" });
  const pen = penFor(canvas, WIDTH, 130);
  const x = (at: number) => (at * (WIDTH - 2)) / Math.max(1, steps) + 1;
  const largest = frames.reduce((most, { reward }) => Math.max(most, Math.abs(reward)), 1e-9);
  frames.forEach((frame, at) => {
    const { state, reward } = frame;
    pen.fillStyle = "#e4e8f2";
    if (state.night) pen.fillRect(x(at), 0, x(at + 1) - x(at) + 0.5, 130);
    pen.fillStyle = INTERVENTION;
    if (isIntervened(frame)) pen.fillRect(x(at - 1), 94, Math.max(2, x(at) - x(at - 1) + 0.5), 5);
    pen.fillStyle = COLOURS.ink;
    pen.fillRect(x(at) - 1, 112, 2, -17 * Math.sign(reward) * Math.sqrt(Math.abs(reward) / largest));
  });
  const stroke = (colour: string, points: number[][]) => {
    Object.assign(pen, { strokeStyle: colour, lineWidth: 1.5 });
    pen.beginPath();
    for (const [at = 0, y = 0] of points) pen.lineTo(x(at), y);
    pen.stroke();
  };
  const names = Object.keys(BODY) as (keyof typeof BODY)[];
  for (const name of names)
    stroke(
      BODY[name],
      frames.map(({ state }, at) => [at, 90 - 88 * state[name]]),
    );
  if (parting !== undefined)
    stroke(COLOURS.belief, [
      [parting, 0],
      [parting, 130],
    ]);
  stroke(COLOURS.ink, [
    [step, 0],
    [step, 130],
  ]);
  const { state, reward } = frames[step] as Frame;
  const legend = names.map((name) => {
    const key = make("span", {}, `${name} ${state[name].toFixed(2)}`);
    key.style.color = BODY[name];
    return key;
  });
  const intervened = frames.filter(isIntervened).length;
  const marks = make("span", { className: "interventions" }, `▬ interventions on ${intervened} steps`);
  marks.style.color = INTERVENTION;
  return panel(
    "body",
    "Body and reward",
    canvas,
    make(
      "p",
      { className: "keys" },
      ...legend,
      make("span", {}, `reward ${reward.toFixed(2)}`),
      make("span", {}, `score ${state.score.toFixed(2)}`),
      intervened > 0 && marks,
    ),
  );
}

function brainPanel({ valence, scores, proposers, logits }: Diagnostics, isAhead: boolean): HTMLElement {
  const best = (values: number[]) => registry.actions[values.indexOf(Math.max(...values))] ?? "";
  const row = (tag: "td" | "th", cells: string[]) => make("tr", {}, ...cells.map((cell) => make(tag, {}, cell)));
  const rows = Object.entries(proposers).map(([name, { gate, share, gated_logits }]) =>
    row("td", [name, gate.toFixed(2), `${Math.round(100 * share)}%`, best(gated_logits)]),
  );
  const table = make(
    "table",
    {},
    row("th", ["proposer", "gate", "share", "proposes"]),
    ...rows,
    row("th", ["chosen", "", "", best(logits)]),
  );
  const title = isAhead ? "Brain, about to act" : "Brain";
  return panel("brain", valence ? `${title}: ${valence} is in charge` : title, bars(Object.entries(scores)), table);
}

function raster({ neurons, window_steps, spikes, votes }: Activity): HTMLElement {
  const canvas = make("canvas", { role: "img", ariaLabel: `${spikes.step.length} spikes` });
  const pen = penFor(canvas, WIDTH, 160);
  pen.fillStyle = COLOURS.ink;
  for (const [at, step] of spikes.step.entries())
    pen.fillRect((step * WIDTH) / window_steps, ((spikes.neuron[at] ?? 0) * 158) / neurons, 1.5, 1.5);
  const tally = registry.actions.flatMap((name, at) =>
    votes[at] ? make("span", {}, `${name} ${votes[at].toFixed(1)}`) : [],
  );
  return panel(
    "spikes",
    `${spikes.step.length} spikes in this tick's window`,
    canvas,
    make("p", { className: "keys" }, ...tally),
  );
}

function innerState({ signals, felt, state, diagnoses }: Frame): HTMLElement | false {
  if (felt === null && !("predator_salience" in signals)) return false;
  const names = [...PRESSURES, "predator_salience"].filter((name) => name in signals);
  const drive = Object.keys(signals).find((name) => name.startsWith("drive_") && signals[name] === 1);
  return panel(
    "inner",
    drive ? `Inner state: the drive is to ${drive.slice("drive_".length)}` : "Inner state",
    felt !== null && make("blockquote", {}, felt),
    bars([
      ...names.map((name) => [name, signals[name] as number] as const),
      ...state.aversions.map(({ identity, mode, value }) => [`aversion: ${identity}, ${mode}`, value] as const),
    ]),
    ...(diagnoses ?? []).map(({ finding, ticks, remedy }) =>
      make("p", {}, `${finding}, ticks ${ticks.join(" to ")}: ${remedy}`),
    ),
  );
}

/** `values` may instead say why there are none. */
export function measuresPanel(values: readonly [name: string, value: number][] | string): HTMLElement {
  const row = ([name, value]: [string, number]) =>
    make(
      "tr",
      {},
      make("td", {}, name),
      make("td", {}, Number.isFinite(value) ? String(Number(value.toFixed(4))) : "none"),
    );
  return panel(
    "measures",
    "Measures of the whole episode",
    typeof values === "string" ? values : make("table", {}, ...values.map(row)),
  );
}

export interface Showing {
  step: number;
  steps: number;
  parting: number | undefined;
  interface: string;
  lesion: readonly string[];
}

export function panelsFor(frames: readonly Frame[], showing: Showing): HTMLElement[] {
  const frame = frames[showing.step] as Frame;
  // A frame has the choice that led to it, and nothing led to the first.
  const brain = frames[Math.max(1, showing.step)]?.brain;
  const signals = registry
    .signalsOf([showing.interface])
    .flatMap((name) => (name in frame.signals ? [[name, frame.signals[name] as number] as const] : []));
  return [
    history(frames, showing.step, showing.steps, showing.parting),
    brain && brainPanel(brain, showing.step === 0),
    frame.activity && raster(frame.activity),
    innerState(frame),
    panel(
      "signals",
      showing.interface,
      signals.length > 0 ? bars(signals, showing.lesion) : "Turn the inner state on to see these.",
    ),
  ].filter((each) => each instanceof HTMLElement);
}
