// The hexapod's figure: its legs from above, its path, and when each foot was down.

import { COLOURS } from "../report/svg.js";
import type { Track } from "./assay.js";
import { HIPS, LEGS } from "./body.js";

const SIDE_PX = 140;
const [DOWN, UP] = [COLOURS[0], COLOURS[1]];

/** Seen from above with the head at the top, so that left is on the left. */
const across = (title: string, reach: number) => ({
  type: "quantitative",
  title,
  scale: { domain: [reach, -reach], nice: false },
  axis: { tickCount: 3 },
});
const along = (title: string, reach: number) => ({
  ...across(title, reach),
  scale: { domain: [-reach, reach], nice: false },
});

function legsPanel({ feet }: Track): object {
  const hips = LEGS.map((_, leg) => ({
    x: HIPS[leg >> 1]?.[0],
    y: (HIPS[leg >> 1]?.[1] ?? 0) * (leg % 2 === 0 ? 1 : -1),
  }));
  const trails = feet.flatMap((frame, order) => frame.map(([x, y], leg) => ({ x, y, leg, order })));
  const legs = (feet.at(-1) ?? []).map(([x2, y2, z = 0], leg) => ({ ...hips[leg], x2, y2, colour: z < 0 ? DOWN : UP }));
  const reach = 1.15 * Math.max(0.5, ...trails.flatMap(({ x = 0, y = 0 }) => [Math.abs(x), Math.abs(y)]));
  const place = (x: string, y: string) => ({
    x: { ...across("Left (m)", reach), field: y },
    y: { ...along("Forward (m)", reach), field: x },
  });
  const color = { field: "colour", type: "nominal", scale: null };
  const outline = [0, 2, 4, 5, 3, 1].map((leg, order) => ({ ...hips[leg], order }));
  return {
    width: SIDE_PX,
    height: SIDE_PX,
    layer: [
      {
        data: { values: outline },
        mark: { type: "line", interpolate: "linear-closed", color: "#999", fill: "#eee" },
        encoding: { ...place("x", "y"), order: { field: "order" } },
      },
      {
        data: { values: trails },
        mark: { type: "line", color: "#555", strokeWidth: 1 },
        encoding: { ...place("x", "y"), detail: { field: "leg" }, order: { field: "order" } },
      },
      {
        data: { values: legs },
        mark: { type: "rule", strokeWidth: 2 },
        encoding: { ...place("x", "y"), x2: { field: "y2" }, y2: { field: "x2" }, color },
      },
      {
        data: { values: legs },
        mark: { type: "circle", size: 30, opacity: 1 },
        encoding: { ...place("x2", "y2"), color },
      },
    ],
  };
}

function pathPanel({ x, y }: Track): object {
  const values = x.map((own, order) => ({ x: 1000 * own, y: 1000 * (y[order] as number), order }));
  const reach = 1.15 * Math.max(0.1, ...values.flatMap((own) => [Math.abs(own.x), Math.abs(own.y)]));
  const encoding = {
    x: { ...across("Left (mm)", reach), field: "y" },
    y: { ...along("Forward (mm)", reach), field: "x" },
  };
  return {
    width: SIDE_PX,
    height: SIDE_PX,
    layer: [
      {
        data: { values },
        mark: { type: "line", color: "#1c1c1c" },
        encoding: { ...encoding, order: { field: "order" } },
      },
      {
        data: { values: values.slice(-1) },
        mark: { type: "circle", size: 30, opacity: 1, color: "#1c1c1c" },
        encoding,
      },
    ],
  };
}

function contactPanel({ time, feet }: Track): object {
  const values = LEGS.flatMap((leg, at) => {
    const isDown = (frame: number) => (feet[frame]?.[at]?.[2] ?? 0) < 0;
    const starts = [...time.keys()].filter((frame) => frame === 0 || isDown(frame) !== isDown(frame - 1));
    const ms = (frame = time.length - 1) => 1000 * (time[frame] as number);
    return starts.map((frame, next) => ({
      leg,
      from: ms(frame),
      to: ms(starts[next + 1]),
      colour: isDown(frame) ? DOWN : UP,
    }));
  });
  return {
    data: { values },
    width: SIDE_PX,
    height: SIDE_PX,
    mark: "bar",
    encoding: {
      y: { field: "leg", type: "nominal", sort: LEGS, title: null },
      x: { field: "from", type: "quantitative", title: "Time (ms)", scale: { nice: false }, axis: { tickCount: 3 } },
      x2: { field: "to" },
      color: { field: "colour", type: "nominal", scale: null },
    },
  };
}

export const hexapodPlot = (track: Track) => ({
  hconcat: [legsPanel(track), pathPanel(track), contactPanel(track)],
  spacing: 16,
});

export const HEXAPOD_CAPTION =
  "The reference hexapod under the normal condition: its legs from above at the end, with each foot's trail; the thorax's path; and each foot over time. A foot is blue when down, and orange when up.";
