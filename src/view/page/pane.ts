// One side of the page: its menus, its board and its panels.

import type { Models } from "../../policies/agent.js";
import type { Frame } from "../../rollout/playback.js";
import type { Catalogue } from "../catalogue.js";
import { drawBoard, type Overlay } from "./board.js";
import { type Address, chosenSubject, KEYBOARD, menusFor, type Side } from "./choices.js";
import { make } from "./dom.js";
import { FrameBuffer, MOST_FRAMES } from "./frame-buffer.js";
import { panelsFor, type Showing } from "./panels.js";

const models: Models = {};

export function menu(
  label: string,
  options: readonly (readonly [string, string])[],
  onChange: (value: string) => void,
) {
  const select = make("select", { name: label }, ...options.map(([value, text]) => make("option", { value }, text)));
  select.onchange = () => {
    // The arrow keys belong to the spider and the timeline.
    select.blur();
    onChange(select.value);
  };
  return { select, element: make("label", {}, label, select) };
}

export class Pane {
  readonly element: HTMLElement;
  buffer: FrameBuffer | undefined;
  readonly #menus;
  readonly #board = make("canvas", { className: "board", role: "img" });
  readonly #status = make("p", { className: "status" });
  readonly #jumps = make("p", { className: "keys" });
  readonly #panels = make("div", { className: "panels" });
  #chosen = "";

  /** `change` sets some of the address, and shows the result. */
  constructor(
    private readonly side: Side,
    private readonly catalogue: Catalogue,
    private readonly address: Address,
    private readonly change: (values: Record<string, string | number>) => void,
  ) {
    this.#menus = Object.entries(menusFor(catalogue)).map(([key, options]) => ({
      key,
      ...menu(key, options, (value) => change({ [`${side}.${key}`]: value, moves: "" })),
    }));
    const menus = make("div", { className: "menus" }, ...this.#menus.map(({ element }) => element));
    this.element = make(
      "article",
      { id: side },
      menus,
      make("div", {}, this.#board, this.#status, this.#jumps),
      this.#panels,
    );
  }

  get isDriven(): boolean {
    return this.#choice("policy") === KEYBOARD;
  }

  get choices(): [key: string, value: string][] {
    return this.#menus.map(({ key }) => [key, this.#choice(key)]);
  }

  async load(): Promise<FrameBuffer> {
    const { address, catalogue } = this;
    for (const { key, select } of this.#menus) select.value = this.#choice(key);
    const chosen = JSON.stringify(this.choices);
    if (chosen !== this.#chosen || !this.buffer)
      this.buffer = new FrameBuffer(await chosenSubject(catalogue, (key) => this.#choice(key), models));
    this.#chosen = chosen;
    const moves = this.isDriven
      ? address
          .get("moves")
          .replace(/[^0-8]/g, "")
          .slice(0, MOST_FRAMES)
      : undefined;
    this.buffer.start(address.whole("seed"), address.whole("episode"), moves);

    const condition = catalogue.conditions.find(({ name }) => this.#choice("world") === `condition:${name}`);
    const jumps = (["best", "worst"] as const).flatMap((rank) => {
      const { seed, episode = 0 } = condition?.[rank] ?? {};
      return seed === undefined
        ? []
        : make("button", { onclick: () => this.change({ seed, episode, step: 0 }) }, `${rank} episode`);
    });
    this.#jumps.replaceChildren(
      ...jumps,
      this.isDriven ? "Arrows move, Shift with an arrow turns, and Space stays." : "",
    );
    return this.buffer;
  }

  show(showing: Omit<Showing, "lesion">, overlays: ReadonlySet<Overlay>): void {
    const { buffer } = this;
    if (!buffer) return;
    const step = Math.min(showing.step, buffer.frames.length - 1);
    const frame = buffer.frames[step] as Frame;
    drawBoard(
      this.#board,
      frame,
      (buffer.frames[step - frame.percept_age] as Frame).state.cell,
      buffer.fieldsAt(step),
      overlays,
    );
    const { outcome, night, sleep_phase } = frame.state;
    const events = frame.events.map(({ type, detail }) => [type, detail].filter(Boolean).join(" "));
    const facts = [
      `tick ${frame.tick}`,
      night ? "night" : "day",
      sleep_phase.toLowerCase(),
      frame.action ?? "reset",
      `return ${frame.return.toFixed(3)}`,
    ];
    this.#status.textContent = this.#board.ariaLabel = [...facts, ...events].join(" · ");
    Object.assign(this.element.dataset, { return: frame.return, outcome });
    this.#panels.replaceChildren(...panelsFor(buffer.frames, { ...showing, step, lesion: buffer.subject.lesion }));
  }

  #choice(key: string): string {
    return this.address.get(`${this.side}.${key}`);
  }
}
