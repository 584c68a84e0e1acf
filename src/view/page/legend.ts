// The key to the board.

import { GROUND, NIGHT } from "./board.js";
import { COLOURS, make } from "./dom.js";

const FILLS = {
  wall: GROUND["#"],
  clutter: GROUND[":"],
  "narrow ground": GROUND["="],
  gap: GROUND["~"],
  "shelter, darker if deeper": `linear-gradient(90deg, ${GROUND.E}, ${GROUND.D})`,
  night: `${NIGHT}4d`,
  "seen sharply": `${COLOURS.sight}8c`,
  "seen dimly": `${COLOURS.sight}38`,
  occluded: `repeating-linear-gradient(135deg, ${COLOURS.ink} 0 1px, white 1px 4px)`,
};

const SHAPES = [
  ["●", COLOURS.food, "food"],
  ["▲", COLOURS.predator, "predator"],
  ["○", COLOURS.belief, "what it senses"],
  ["□", COLOURS.belief, "what it remembers"],
] as const;

export function legend(): HTMLElement[] {
  const entry = (mark: HTMLElement, style: Partial<CSSStyleDeclaration>, meaning: string) => {
    Object.assign(mark.style, style);
    return make("span", {}, mark, meaning);
  };
  return [
    ...SHAPES.map(([shape, color, meaning]) => entry(make("b", {}, shape), { color }, meaning)),
    ...Object.entries(FILLS).map(([meaning, background = ""]) => entry(make("i"), { background }, meaning)),
  ];
}
