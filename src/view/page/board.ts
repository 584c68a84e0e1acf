// The world from above. What is true is solid; what the spider believes is hollow, and of one colour.

import type { SenseFields } from "../../engine/inspection.js";
import type { Point } from "../../engine/kinds.js";
import type { Frame } from "../../rollout/playback.js";
import { CAUSES_OF_DEATH } from "../../rollout/rows.js";
import { COLOURS, penFor } from "./dom.js";

export const OVERLAYS = [
  "cones",
  "occluded",
  "food smell",
  "predator smell",
  "beliefs",
  "traces",
  "memories",
  "retina",
] as const;
export type Overlay = (typeof OVERLAYS)[number];

const SIDE = 520;
export const GROUND: Record<string, string> = {
  ".": "#f4f1ea",
  ":": "#c9d6b8",
  "=": "#ddd6c4",
  "#": "#59606a",
  "~": "#a9cbe3",
  E: "#e2c9a4",
  I: "#c7a474",
  D: "#9c7748",
};
export const NIGHT = "#27386b";
const HARMLESS = "#8d8d8d";
const SMALLEST_TEXT_PX = 9;
const ARROWS = { up: "↑", down: "↓", left: "←", right: "→", any: "" };
const TARGETS = ["food", "shelter", "predator"] as const;

type Pen = CanvasRenderingContext2D;

function disc(pen: Pen, [x, y]: Point, radius: number): void {
  pen.beginPath();
  pen.arc(x + 0.5, y + 0.5, radius, 0, 2 * Math.PI);
}

function path(pen: Pen, ...points: Point[]): void {
  pen.beginPath();
  for (const [x, y] of points) pen.lineTo(x + 0.5, y + 0.5);
}

function caption(pen: Pen, text: string, [x, y]: Point, colour: string): void {
  pen.save();
  pen.translate(x + 0.5, y + 0.5);
  pen.scale(0.01, 0.01);
  const cssPixels = (pen.getTransform().a * pen.canvas.clientWidth) / pen.canvas.width || 1;
  Object.assign(pen, {
    font: `600 ${Math.max(24, SMALLEST_TEXT_PX / cssPixels)}px system-ui, sans-serif`,
    textAlign: "center",
    textBaseline: "middle",
    fillStyle: colour,
  });
  // Moved in, if it would hang over the board's edge.
  const { a: scale, e: middle } = pen.getTransform();
  const half = pen.measureText(text).width / 2;
  pen.fillText(text, Math.max(half - middle / scale, Math.min(0, (pen.canvas.width - middle) / scale - half)), 0);
  pen.restore();
}

function drawGround(pen: Pen, fields: SenseFields, isNight: boolean, shown: ReadonlySet<Overlay>): void {
  const gap = fields.terrain.length <= 40 ? 0.015 : 0;
  fields.terrain.forEach((row, y) => {
    [...row].forEach((symbol, x) => {
      const wash = (colour: string, alpha: number) => {
        Object.assign(pen, { fillStyle: colour, globalAlpha: alpha });
        if (alpha > 0) pen.fillRect(x + gap, y + gap, 1 - 2 * gap, 1 - 2 * gap);
      };
      const zone = fields.visibility[y]?.[x];
      wash(GROUND[symbol] ?? "", 1);
      if (isNight) wash(NIGHT, 0.3);
      if (shown.has("cones")) wash(COLOURS.sight, zone === "foveal" ? 0.55 : zone === "peripheral" ? 0.22 : 0);
      // Each smell is a gauge at one side of the cell, which leaves the ground in view.
      for (const [target, left] of [
        ["food", 0.06],
        ["predator", 0.78],
      ] as const) {
        const height = shown.has(`${target} smell`) ? 0.88 * (fields[`${target}_smell`][y]?.[x] ?? 0) : 0;
        Object.assign(pen, { fillStyle: COLOURS[target], globalAlpha: 0.45 });
        if (height > 0) pen.fillRect(x + left, y + 0.94 - height, 0.16, height);
      }
      if (!shown.has("occluded") || zone !== "occluded") return;
      Object.assign(pen, { strokeStyle: COLOURS.ink, globalAlpha: 0.4, lineWidth: 0.025 });
      for (const shift of [-0.4, 0, 0.4]) {
        path(
          pen,
          [x - 0.5 + Math.max(0, shift), y + 0.5 + Math.min(0, shift)],
          [x + 0.5 + Math.min(0, shift), y - 0.5 + Math.max(0, shift)],
        );
        pen.stroke();
      }
    });
  });
  pen.globalAlpha = 1;
}

export const isDead = ({ state }: Frame) => CAUSES_OF_DEATH.some((cause) => cause === state.outcome);

/** A dead spider is grey, with its legs curled. Neither it nor a blind one has eyes. */
function drawSpider(pen: Pen, frame: Frame, sees: boolean): void {
  const [[x, y], [dx, dy]] = [frame.state.cell, frame.state.heading];
  const [colour, span] = isDead(frame) ? [HARMLESS, 0.12] : [COLOURS.ink, 0.38];
  pen.save();
  pen.translate(x + 0.5, y + 0.5);
  pen.rotate(Math.atan2(dy, dx));
  pen.translate(-0.5, -0.5);
  Object.assign(pen, { fillStyle: colour, strokeStyle: colour, lineWidth: 0.04 });
  for (const reach of [0.32, 0.12, -0.1, -0.3]) {
    path(pen, [1.2 * reach, -span], [0.7 * reach, -0.24], [0.04, 0], [0.7 * reach, 0.24], [1.2 * reach, span]);
    pen.stroke();
  }
  for (const [along, across, radius] of [
    [-0.14, 0, 0.17],
    [0.12, 0, 0.15],
    [0.2, -0.06, 0.045],
    [0.2, 0.06, 0.045],
  ] as const) {
    if (across !== 0 && sees) pen.fillStyle = "white";
    disc(pen, [along, across], radius);
    pen.fill();
  }
  pen.restore();
}

function drawTruth(pen: Pen, frame: Frame, sees: boolean): void {
  const { state } = frame;
  pen.fillStyle = COLOURS.food;
  for (const food of state.food) {
    disc(pen, food, 0.2);
    pen.fill();
  }
  drawSpider(pen, frame, sees);
  for (const {
    cell: [x, y],
    mode,
    name,
  } of state.predators) {
    const isHarmless = name === state.harmless;
    pen.fillStyle = isHarmless ? HARMLESS : COLOURS.predator;
    path(pen, [x, y - 0.4], [x + 0.33, y + 0.14], [x - 0.33, y + 0.14]);
    pen.fill();
    caption(pen, isHarmless ? "harmless" : mode.toLowerCase(), [x, y + 0.32], pen.fillStyle);
  }
  if (state.wind_to) caption(pen, `wind ${ARROWS[state.wind_to]}`, [0.1, -0.25], COLOURS.ink);
}

/** A dot on each cell that the retina reports as seen, and a cross on each that it reports as blocked. */
function drawRetina(pen: Pen, { signals }: Frame, [x, y]: Point): void {
  Object.assign(pen, { strokeStyle: COLOURS.belief, globalAlpha: 0.9, lineWidth: 0.04 });
  pen.setLineDash([]);
  for (const [name, value] of Object.entries(signals)) {
    const [, channel, row = "", column = ""] = (value > 0 && /^retina_(\w+)_([ns]\d)_([we]\d)$/.exec(name)) || [];
    if (!channel) continue;
    const offset = ([side, cells]: string) => ("nw".includes(side ?? "") ? -1 : 1) * Number(cells);
    const [atX, atY] = [x + offset(column), y + offset(row)];
    if (channel === "blocked")
      path(
        pen,
        [atX - 0.2, atY - 0.2],
        [atX + 0.2, atY + 0.2],
        [atX, atY],
        [atX - 0.2, atY + 0.2],
        [atX + 0.2, atY - 0.2],
      );
    else disc(pen, [atX, atY], channel === "seen" ? 0.05 : 0.16);
    pen.stroke();
  }
}

/** Signals give offsets as shares of the map, from the `origin` where they were sensed. */
function drawBeliefs(
  pen: Pen,
  { signals }: Frame,
  origin: Point,
  [width, height]: Point,
  shown: ReadonlySet<Overlay>,
): void {
  const value = (name: string) => signals[name] ?? 0;
  const placeOf = (name: string): Point => [
    origin[0] + value(`${name}_dx`) * (width - 1),
    origin[1] + value(`${name}_dy`) * (height - 1),
  ];
  const mark = (alpha: number, dashes: number[], outline: () => void) => {
    Object.assign(pen, { strokeStyle: COLOURS.belief, globalAlpha: alpha, lineWidth: 0.05 });
    pen.setLineDash(dashes);
    outline();
    pen.stroke();
  };
  if (shown.has("beliefs")) mark(1, [0.12, 0.08], () => disc(pen, origin, 0.46));
  for (const target of TARGETS) {
    if (shown.has("beliefs") && value(`${target}_visible`) > 0) {
      mark(1, [], () => disc(pen, placeOf(target), 0.36));
      mark(0.45, [], () => path(pen, origin, placeOf(target)));
    }
    const strength = value(`${target}_trace_strength`);
    if (shown.has("traces") && strength > 0)
      mark(0.3 + 0.7 * strength, [0.04, 0.07], () => disc(pen, placeOf(`${target}_trace`), 0.29));
  }
  const captioned: string[] = [];
  for (const target of shown.has("memories") ? [...TARGETS, "escape"] : []) {
    const [[x, y], age] = [placeOf(`${target}_memory`), value(`${target}_memory_age`)];
    if (age >= 1) continue;
    mark(1 - 0.7 * age, [], () => {
      pen.beginPath();
      pen.rect(x + 0.06, y + 0.06, 0.88, 0.88);
    });
    const place = String([x, y].map(Math.round));
    caption(pen, target, [x, y - 0.28 + 0.26 * captioned.filter((own) => own === place).length], COLOURS.belief);
    captioned.push(place);
  }
}

/** `sensedAt` is where the spider stood when this frame's signals were sensed. */
export function drawBoard(
  canvas: HTMLCanvasElement,
  frame: Frame,
  sensedAt: Point,
  fields: SenseFields,
  shown: ReadonlySet<Overlay>,
  lesion: readonly string[],
): void {
  const sees = !isDead(frame) && !TARGETS.every((target) => lesion.includes(`${target}_visible`));
  const size: Point = [fields.terrain[0]?.length ?? 1, fields.terrain.length];
  const cell = SIDE / Math.max(...size);
  const pen = penFor(canvas, size[0] * cell, size[1] * cell);
  pen.scale(cell, cell);
  pen.lineJoin = "round";
  drawGround(pen, fields, frame.state.night, sees ? shown : new Set(shown).difference(new Set(["cones", "occluded"])));
  drawTruth(pen, frame, sees);
  if (isDead(frame)) return;
  drawBeliefs(pen, frame, sensedAt, size, shown);
  if (shown.has("retina")) drawRetina(pen, frame, sensedAt);
}
