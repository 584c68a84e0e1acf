// One side of the page: its menus, its board and its panels.

import { messageOf } from "../../errors.js";
import type { Models } from "../../policies/agent.js";
import type { Frame } from "../../rollout/playback.js";
import type { Catalogue } from "../catalogue.js";
import { type EpisodeRequest, type Played, playInWorker } from "./background.js";
import { drawBoard, type Overlay } from "./board.js";
import { type Address, type Chosen, chosenSubject, KEYBOARD, menusFor, type Side } from "./choices.js";
import { make } from "./dom.js";
import { FrameBuffer, MOST_FRAMES } from "./frame-buffer.js";
import { measuresPanel, panelsFor, type Showing } from "./panels.js";
import { storedRecording } from "./stored.js";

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
  readonly #measures = make("div");
  #chosen: (Chosen & { choices: string; buffer: FrameBuffer }) | undefined;
  /** The choices, episode and moves that `buffer` has. */
  #loaded = "";
  #background = new AbortController();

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
      make("div", {}, this.#board, this.#status, this.#jumps, this.#measures),
      this.#panels,
    );
  }

  get isDriven(): boolean {
    return this.#choice("policy") === KEYBOARD;
  }

  get choices(): [key: string, value: string][] {
    return this.#menus.map(({ key }) => [key, this.#choice(key)]);
  }

  /** If it fails the pane is left empty, so that no other episode can be taken for the one asked for. */
  async load(): Promise<FrameBuffer> {
    for (const { key, select } of this.#menus) select.value = this.#choice(key);
    this.#showJumps();
    try {
      this.buffer = await this.#loadEpisode();
      return this.buffer;
    } catch (error) {
      this.#background.abort();
      this.buffer = undefined;
      this.#board.width = this.#board.height = 0;
      for (const each of [this.#status, this.#panels, this.#measures]) each.replaceChildren();
      for (const key of ["return", "outcome"]) delete this.element.dataset[key];
      throw error;
    }
  }

  async #loadEpisode(): Promise<FrameBuffer> {
    const { address, catalogue } = this;
    const [choices, seed, episode] = [JSON.stringify(this.choices), address.whole("seed"), address.whole("episode")];
    const moves = this.isDriven
      ? address
          .get("moves")
          .replace(/[^0-8]/g, "")
          .slice(0, MOST_FRAMES)
      : undefined;
    const wanted = JSON.stringify([choices, seed, episode, moves]);
    if (this.buffer && wanted === this.#loaded) return this.buffer;
    this.buffer = undefined;
    this.#background.abort();
    this.#background = new AbortController();
    this.#measures.replaceChildren();
    const { signal } = this.#background;
    const measures = this.#condition ? catalogue.measures : null;
    if (this.#chosen?.choices !== choices) {
      const chosen = await chosenSubject(catalogue, (key) => this.#choice(key), models);
      this.#chosen = { ...chosen, choices, buffer: new FrameBuffer(chosen.subject) };
    }
    const { agent, subject, stored, buffer } = this.#chosen;
    const recording = stored === undefined ? undefined : await storedRecording(catalogue, stored, seed, episode);
    const request: EpisodeRequest = {
      agent,
      models: agent.model ? { [agent.model]: models[agent.model] as Uint8Array } : {},
      world: subject.world,
      seed,
      episode,
      runsModule: subject.policy.isCode === true && stored === undefined,
      recording,
      moves,
      measures,
    };
    const needsWorker = request.runsModule || agent.interventions?.some(({ when }) => when);
    const played = needsWorker ? await playInWorker(request, signal) : undefined;
    buffer.start(seed, episode, moves, request.runsModule ? played?.recording : recording, played?.fired);
    if (moves !== undefined) buffer.playTo(moves.length);
    if (measures && (moves === undefined || buffer.last.state.outcome !== "running"))
      void this.#showMeasures(played ?? playInWorker(request, signal), signal);
    this.#loaded = wanted;
    return buffer;
  }

  async #showMeasures(played: Played | Promise<Played>, signal: AbortSignal): Promise<void> {
    const shown = await Promise.resolve(played).then(
      ({ measures }) => measures ?? `It outlasts the ${MOST_FRAMES} steps that the viewer keeps.`,
      messageOf,
    );
    if (!signal.aborted) this.#measures.replaceChildren(measuresPanel(shown));
  }

  get #condition() {
    return this.catalogue.conditions.find(({ name }) => this.#choice("world") === `condition:${name}`);
  }

  #showJumps(): void {
    const jumps = (["best", "worst"] as const).flatMap((rank) => {
      const { seed, episode = 0 } = this.#condition?.[rank] ?? {};
      return seed === undefined
        ? []
        : make("button", { onclick: () => this.change({ seed, episode, step: 0 }) }, `${rank} episode`);
    });
    this.#jumps.replaceChildren(
      ...jumps,
      this.isDriven ? "Arrows move, Shift with an arrow turns, and Space stays." : "",
    );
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
