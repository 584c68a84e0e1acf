// Who gets a key: the control that has the focus, or else the spider and the timeline.

import { make } from "./dom.js";

const ARROWS = { UP: "↑", DOWN: "↓", LEFT: "←", RIGHT: "→" };

const focusBoard = () => document.querySelector<HTMLElement>(".board")?.focus({ preventScroll: true });

/** `press` is given the action that a key stands for. */
export function listenToKeys(press: (action: string) => void): void {
  let isPointing = false;
  addEventListener("keydown", (event) => {
    isPointing = false;
    const has = (selector: string) => event.target instanceof Element && event.target.matches(selector);
    const way = /^Arrow(.*)/.exec(event.key)?.[1]?.toUpperCase();
    if (event.key === "Enter" && has("[type=text]")) focusBoard();
    if (event.altKey || event.metaKey || event.ctrlKey || has("select, [type=text]")) return;
    if (way ? has("[type=range]") : event.key !== " " || has("button, [type=checkbox]")) return;
    event.preventDefault();
    press(way ? `${event.shiftKey ? "ORIENT" : "MOVE"}_${way}` : "STAY");
  });
  // Whoever works a control with a pointer expects the next key to go to the board.
  addEventListener("pointerdown", () => {
    isPointing = true;
  });
  for (const [type, selector] of [
    ["click", "button"],
    ["change", "select, [type=checkbox], [type=range]"],
  ] as const)
    addEventListener(type, ({ target }) => isPointing && (target as Element).matches(selector) && focusBoard());
}

/** The keys as buttons, for a screen that has none. */
export function movePad(drive: (action: string) => void, startAgain: () => void): HTMLElement {
  const button = (action: string, text: string) =>
    make("button", { ariaLabel: action.toLowerCase().replace("_", " "), onclick: () => drive(action) }, text);
  return make(
    "div",
    { className: "pad" },
    ...Object.entries(ARROWS).map(([way, arrow]) => button(`MOVE_${way}`, arrow)),
    button("STAY", "stay"),
    ...Object.entries(ARROWS).map(([way, arrow]) => button(`ORIENT_${way}`, `face ${arrow}`)),
    make("button", { onclick: startAgain }, "restart"),
    make("p", {}, "Arrows move, Shift with an arrow turns, and Space stays."),
  );
}
