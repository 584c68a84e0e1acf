// One side of the page: its menus, its board and its panels.

import { messageOf } from "../../errors.js";
import type { Models } from "../../policies/agent.js";
import type { Frame } from "../../rollout/playback.js";
import type { Catalogue } from "../catalogue.js";
import type { Address, Change } from "./address.js";
import { type EpisodeRequest, type Played, playInWorker } from "./background.js";
import { drawBoard, isDead, type Overlay } from "./board.js";
import { asSet, type Chosen, chosenSubject, KEYBOARD, menusFor, OVERRIDES, type Side, taskOf } from "./choices.js";
import { make, menu } from "./dom.js";
import { FrameBuffer, MOST_FRAMES } from "./frame-buffer.js";
import { movePad } from "./keys.js";
import { measuresPanel, panelsFor, type Showing } from "./panels.js";
import { referenceScore, scoresPanel } from "./scores.js";
import { storedRecording } from "./stored.js";

export class Pane {
  readonly element: HTMLElement;
  buffer: FrameBuffer | undefined;
  readonly #menus;
  readonly #board = make("canvas", { className: "board", role: "img", tabIndex: 0 });
  readonly #heading = make("h2", { className: "shown" });
  readonly #pad;
  readonly #status = make("p", { className: "status" });
  readonly #jumps = make("p", { className: "keys" });
  readonly #panels = make("div", { className: "panels" });
  readonly #measures = make("div");
  #chosen: (Chosen & { choices: string; buffer: FrameBuffer }) | undefined;
  /** The choices, episode and moves that `buffer` has. */
  #loaded = "";
  /** The labels under which `buffer` may be shown. */
  #labels = "";
  /** On the same episode, if the world is a task's. */
  #referenceScore: number | undefined;
  #background = new AbortController();

  constructor(
    private readonly side: Side,
    private readonly catalogue: Catalogue,
    private readonly models: Models,
    private readonly address: Address,
    private readonly change: Change,
    drive: (action: string) => void,
  ) {
    this.#menus = Object.entries(menusFor(catalogue)).map(([key, options]) => ({
      key,
      // Moves make no sense in another world. Under any other change, they are played again.
      ...menu(key, options, (value) => change({ [`${side}.${key}`]: value, ...(key === "world" && { moves: "" }) })),
    }));
    this.#pad = movePad(drive, () => change({ moves: "", step: 0 }));
    this.element = make(
      "article",
      { id: side },
      make("div", { className: "menus" }, ...this.#menus.map(({ element }) => element)),
      make("div", {}, this.#board, this.#pad, this.#heading, this.#status, this.#jumps, this.#measures),
      this.#panels,
    );
  }

  get isDriven(): boolean {
    return this.#choice("policy") === KEYBOARD;
  }

  get choices(): [key: string, value: string][] {
    return this.#menus.map(({ key }) => [key, this.#choice(key)]);
  }

  /** What the address now asks for, but for the moves. A model is named since a brain in training is replaced. */
  get #wanted(): string {
    return JSON.stringify([
      this.choices,
      this.#condition?.model,
      this.address.get("seed"),
      this.address.get("episode"),
    ]);
  }

  /** Sets the menus from the address, and at once takes away any episode that they no longer describe. */
  relabel(): void {
    for (const { key, select } of this.#menus) select.value = this.#choice(key);
    this.#pad.hidden = !this.isDriven;
    if (this.#labels === this.#wanted) return;
    this.#background.abort();
    this.#loaded = this.#labels = "";
    this.#board.getContext("2d")?.reset();
    this.#board.ariaLabel = "No episode";
    for (const each of [this.#heading, this.#status, this.#panels, this.#measures]) each.replaceChildren();
    for (const key of ["return", "outcome"]) delete this.element.dataset[key];
  }

  async load(): Promise<FrameBuffer> {
    const labels = this.#wanted;
    this.#showJumps();
    this.#describeMenus();
    this.buffer = await this.#loadEpisode();
    this.#labels = labels;
    return this.buffer;
  }

  #describeMenus(): void {
    const values = asSet(this.catalogue, this.#choice("world"));
    for (const { key, select } of this.#menus) {
      const [first, ...others] = select.options;
      if (!first || !(key in values)) continue;
      first.text = `${values[key]} (as set)`;
      for (const option of others) option.hidden = option.value === values[key] && !option.selected;
    }
  }

  async #loadEpisode(): Promise<FrameBuffer> {
    const { address, catalogue, models } = this;
    const [choices, seed, episode] = [
      JSON.stringify([this.choices, this.#condition?.model]),
      address.whole("seed"),
      address.whole("episode"),
    ];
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
    // The address may change while files are fetched.
    const held = new Map(this.choices);
    const choice = (key: string) => held.get(key) ?? "";
    if (this.#chosen?.choices !== choices) {
      const chosen = await chosenSubject(catalogue, choice, models);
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
    this.#referenceScore = await referenceScore(catalogue, choice("world"), models, seed, episode);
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
    // They are the best and the worst only of the condition as it was run.
    const asRun = Object.fromEntries(["policy", ...OVERRIDES].map((key) => [`${this.side}.${key}`, ""]));
    const ranks = (["best", "worst"] as const).filter((rank) => this.#condition?.[rank]);
    if (ranks.length === this.#jumps.childElementCount) return;
    const jumps = ranks.map((rank) => {
      const onclick = () => {
        const { seed = 0, episode = 0 } = this.#condition?.[rank] ?? {};
        this.change({ ...asRun, seed, episode, step: 0, moves: "" });
      };
      return make("button", { onclick }, `${rank} episode`);
    });
    this.#jumps.replaceChildren(...jumps);
  }

  show(showing: Omit<Showing, "lesion">, overlays: ReadonlySet<Overlay>): void {
    const { buffer } = this;
    if (!buffer || this.#labels !== this.#wanted) return;
    const step = Math.min(showing.step, buffer.frames.length - 1);
    const frame = buffer.frames[step] as Frame;
    drawBoard(
      this.#board,
      frame,
      (buffer.frames[step - frame.percept_age] as Frame).state.cell,
      buffer.fieldsAt(step),
      overlays,
      buffer.subject.lesion,
    );
    const { outcome, night, sleep_phase } = frame.state;
    const events = frame.events.map(({ type, detail }) => [type, detail].filter(Boolean).join(" "));
    const facts = [
      `tick ${frame.tick}`,
      night ? "night" : "day",
      outcome === "running"
        ? sleep_phase.toLowerCase()
        : isDead(frame)
          ? `dead: ${outcome.replace("_", " ")}`
          : outcome,
      frame.action ?? "reset",
      `return ${frame.return.toFixed(3)}`,
    ];
    this.#status.textContent = this.#board.ariaLabel = [...facts, ...events].join(" · ");
    Object.assign(this.element.dataset, { return: frame.return, outcome });
    const [world, policy] = this.#menus.map(({ select }) => select.selectedOptions[0]?.text.replace(" (as set)", ""));
    this.#heading.textContent = `${world} · ${policy}`;
    const task = taskOf(this.#choice("world"));
    this.#panels.replaceChildren(
      ...(task ? [scoresPanel(task.task, this.isDriven ? "you" : (policy ?? ""), frame, this.#referenceScore)] : []),
      ...panelsFor(buffer.frames, { ...showing, step, lesion: buffer.subject.lesion }),
    );
  }

  #choice(key: string): string {
    return this.address.get(`${this.side}.${key}`);
  }
}
