// The viewer: the controls that both sides share, and the clock.

import { fetchFile, fetchKernels } from "../../engine/browser/load.js";
import { messageOf } from "../../errors.js";
import type { Models } from "../../policies/agent.js";
import { registry } from "../../registry/index.js";
import { CATALOGUE_FILE, type Catalogue } from "../catalogue.js";
import { Address, type Change } from "./address.js";
import { OVERLAYS, type Overlay } from "./board.js";
import { KEYBOARD, OVERRIDES, TASK_WORLDS } from "./choices.js";
import { byId, make, menu } from "./dom.js";
import { type FrameBuffer, MOST_FRAMES, partingOf } from "./frame-buffer.js";
import { listenToKeys } from "./keys.js";
import { Learner } from "./learner.js";
import { legend } from "./legend.js";
import { Pane } from "./pane.js";

const USUAL = { overlays: "cones,occluded,beliefs,traces,memories,retina", interface: "visual_cortex", speed: "4" };
/** Spent playing ahead before each drawing, so that the timeline fills in without freezing the page. */
const LOOK_AHEAD_MS = 40;

function complain(error: unknown): void {
  byId("problem").textContent = messageOf(error);
}

const named = <T>(name: string) => document.getElementsByName(name)[0] as T;

class Viewer {
  readonly #address: Address;
  readonly #panes: [Pane, Pane];
  readonly #learner: Learner | undefined;
  readonly #slider = byId<HTMLInputElement>("step");
  #buffers: FrameBuffer[] = [];
  #loading = Promise.resolve();
  #isLoading = false;
  #clock: number | undefined;
  #lookingAhead = 0;

  constructor(catalogue: Catalogue) {
    const [address, models] = [new Address(catalogue.start), {} as Models];
    const pane = (side: "a" | "b") => new Pane(side, catalogue, models, address, this.#change, this.#drive);
    this.#address = address;
    this.#panes = [pane("a"), pane("b")];
    this.#learner = catalogue.isTraining ? new Learner(catalogue, models, () => this.#change({ step: 0 })) : undefined;
    byId("panes").append(...this.#panes.map(({ element }) => element));
    byId("legend").append(...legend());
    byId("subject").textContent = [catalogue.title, catalogue.seeds && `seeds ${catalogue.seeds}`]
      .filter(Boolean)
      .join(" · ");
    this.#addEpisodeControls();
    this.#addClockControls();
    listenToKeys((action) => this.#press(action));
    addEventListener("hashchange", () => {
      address.read();
      this.#change({});
    });
  }

  async start(): Promise<void> {
    if (this.#learner) {
      await this.#learner.follow(complain);
      this.#learner.takeNewest();
      byId("training").append(this.#learner.element);
    }
    this.#change({});
  }

  #addEpisodeControls(): void {
    const change = this.#change;
    for (const key of ["seed", "episode"])
      byId(key).onchange = () => change({ [key]: byId<HTMLInputElement>(key).value, step: 0, moves: "" });
    byId("compare").onchange = () => {
      // Side B starts as a copy of side A, and then keeps its own choices.
      const copies = this.#address.get("compare")
        ? []
        : this.#panes[0].choices.map(([key, value]) => [`b.${key}`, value]);
      change({ compare: this.#isComparing ? "off" : "on", ...Object.fromEntries(copies) });
    };
    byId("undo").onclick = () => history.back();
    const asSet = Object.fromEntries(OVERRIDES.map((key) => [`a.${key}`, ""]));
    const tasks = TASK_WORLDS.map(([world, label]) => [world, label.replace("task: ", "")] as const);
    const play = (world: string) =>
      world && change({ ...asSet, "a.world": world, "a.policy": KEYBOARD, moves: "", step: 0 });
    byId("subject").after(menu("play a task", [["", "choose"], ...tasks], play).element);
  }

  #addClockControls(): void {
    const change = this.#change;
    byId("play").onclick = () => this.#setPlaying(this.#clock === undefined);
    byId("back").onclick = () => this.#goTo(this.#step - 1);
    byId("forward").onclick = () => this.#goTo(this.#step + 1);
    byId("parting").onclick = () => this.#goTo(partingOf(this.#buffers) ?? this.#step);
    this.#slider.oninput = () => this.#goTo(this.#slider.valueAsNumber);

    const interfaces = [...registry.interfaces, ...registry.extensions.interfaces].map(
      ({ name }) => [name, name] as const,
    );
    const speeds = ["1", "4", "15", "60"].map((speed) => [speed, `${speed} ticks/s`] as const);
    const toggles = OVERLAYS.map((name) => {
      const onchange = () =>
        change({ overlays: OVERLAYS.filter((own) => this.#overlays.has(own) !== (own === name)).join() || "none" });
      return make("label", {}, make("input", { type: "checkbox", name, onchange }), name);
    });
    byId("clock").append(menu("speed", speeds, (speed) => change({ speed })).element);
    byId("overlays").append(...toggles, menu("interface", interfaces, (name) => change({ interface: name })).element);
  }

  get #isComparing(): boolean {
    return this.#address.get("compare") === "on";
  }

  get #shown(): Pane[] {
    return this.#panes.slice(0, this.#isComparing ? 2 : 1);
  }

  get #step(): number {
    return this.#address.whole("step", MOST_FRAMES);
  }

  get #steps(): number {
    return Math.max(0, ...this.#buffers.map(({ frames }) => frames.length - 1));
  }

  get #canGoOn(): boolean {
    return this.#buffers.some((buffer) => buffer.canGoOn);
  }

  get #overlays(): Set<Overlay> {
    return new Set(OVERLAYS.filter((name) => this.#setting("overlays").split(",").includes(name)));
  }

  #setting(key: keyof typeof USUAL): string {
    return this.#address.get(key) || USUAL[key];
  }

  readonly #change: Change = (values) => {
    const address = this.#address;
    if (values.moves !== undefined && !String(values.moves).startsWith(address.get("moves"))) address.setGameAside();
    for (const [key, value] of Object.entries(values)) address.set(key, value);
    address.publish();
    this.#relabel();
    this.#isLoading = true;
    const load = async () => {
      // A later change has a load of its own to come.
      if (this.#loading !== loading) return;
      const loads = await Promise.allSettled(this.#shown.map((pane) => pane.load()));
      if (this.#loading !== loading) return;
      this.#isLoading = false;
      this.#buffers = loads.flatMap((own) => (own.status === "fulfilled" ? own.value : []));
      complain(loads.find((own) => own.status === "rejected")?.reason ?? "");
      if (this.#buffers.length === 0) this.#setPlaying(false);
      else this.#goTo(this.#step);
    };
    const loading: Promise<void> = this.#loading.then(load).catch(complain);
    this.#loading = loading;
  };

  #relabel(): void {
    const address = this.#address;
    for (const key of ["seed", "episode"]) byId<HTMLInputElement>(key).value = address.get(key) || "0";
    for (const key of ["speed", "interface"] as const) named<HTMLSelectElement>(key).value = this.#setting(key);
    for (const name of OVERLAYS) named<HTMLInputElement>(name).checked = this.#overlays.has(name);
    const played = this.#panes[0].isDriven && TASK_WORLDS.find(([world]) => world === address.get("a.world"));
    named<HTMLSelectElement>("play a task").value = played ? played[0] : "";
    byId<HTMLInputElement>("compare").checked = this.#isComparing;
    byId("undo").hidden = !address.hasEarlierGame;
    document.body.classList.toggle("comparing", this.#isComparing);
    for (const pane of this.#shown) pane.relabel();
  }

  #goTo(wanted: number): void {
    // The buffers are still those of the last episode, whose length must not cut the step back.
    if (this.#isLoading || this.#buffers.length === 0) return;
    for (const buffer of this.#buffers) buffer.playTo(wanted, LOOK_AHEAD_MS);
    const [steps, parting] = [this.#steps, partingOf(this.#buffers)];
    const step = Math.max(0, Math.min(wanted, steps));
    this.#address.set("step", step);
    this.#address.publish(this.#clock !== undefined);
    Object.assign(this.#slider, { max: steps, value: step });
    const isOver = this.#buffers.every(({ last }) => last.state.outcome !== "running");
    const unparted = isOver ? "they never part" : this.#canGoOn ? "still looking…" : "together so far";
    byId("parting").textContent = parting === undefined ? unparted : `they part at step ${parting}`;
    byId("parting").hidden = this.#buffers.length < 2;
    for (const pane of this.#shown)
      pane.show({ step, steps, parting, interface: this.#setting("interface") }, this.#overlays);
    if (step === MOST_FRAMES) complain(`The viewer keeps ${MOST_FRAMES} steps; salticid replay plays any number.`);
    clearTimeout(this.#lookingAhead);
    if (this.#canGoOn) this.#lookingAhead = window.setTimeout(() => this.#goTo(this.#step), 400);
  }

  #setPlaying(isPlaying: boolean): void {
    clearTimeout(this.#clock);
    const isAtEnd = () => !this.#isLoading && this.#step >= this.#steps && !this.#canGoOn;
    const tick = () => {
      this.#clock = window.setTimeout(tick, 1000 / (Number(this.#setting("speed")) || 1));
      if (!isAtEnd()) this.#goTo(this.#step + 1);
      // A run is watched over and over, each time with the newest brain.
      else if (this.#learner?.takeNewest() || this.#learner?.isTraining) this.#change({ step: 0 });
      if (isAtEnd() && !this.#learner?.isTraining && !this.#learner?.hasNewer) this.#setPlaying(false);
    };
    this.#clock = undefined;
    byId("play").textContent = isPlaying ? "Pause" : "Play";
    if (isPlaying && isAtEnd()) this.#address.set("step", 0);
    if (isPlaying) tick();
    else this.#address.publish();
  }

  get #game(): FrameBuffer | undefined {
    return this.#shown.find((pane) => pane.isDriven)?.buffer;
  }

  #press(action: string): void {
    const isDriven = this.#shown.some((pane) => pane.isDriven);
    const isWatching = this.#clock !== undefined || this.#step < this.#address.get("moves").length || this.#isGameOver;
    if (action === "STAY" && (!isDriven || isWatching)) this.#setPlaying(this.#clock === undefined);
    else if (isDriven) this.#drive(action);
    else this.#goTo(this.#step + (/UP|LEFT/.test(action) ? -1 : 1));
  }

  get #isGameOver(): boolean {
    const game = this.#game;
    return (
      !this.#isLoading &&
      game !== undefined &&
      this.#step >= game.frames.length - 1 &&
      game.last.state.outcome !== "running"
    );
  }

  /** A move made after scrubbing back starts a new line of play. */
  readonly #drive = (action: string): void => {
    if (this.#isGameOver) return;
    this.#setPlaying(false);
    const digit = (registry.actions as readonly string[]).indexOf(action);
    const moves = `${this.#address.get("moves").slice(0, this.#step)}${digit}`;
    this.#change({ moves, step: moves.length });
  };
}

Promise.all([fetchFile(CATALOGUE_FILE), fetchKernels()])
  .then(([catalogue]) => new Viewer(JSON.parse(new TextDecoder().decode(catalogue))).start())
  .catch(complain);
