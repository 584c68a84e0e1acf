// The viewer: the controls that both sides share, and the clock.

import { fetchFile, fetchKernels } from "../../engine/browser/load.js";
import { messageOf } from "../../errors.js";
import { registry } from "../../registry/index.js";
import { CATALOGUE_FILE, type Catalogue } from "../catalogue.js";
import { OVERLAYS, type Overlay } from "./board.js";
import { Address } from "./choices.js";
import { byId, make } from "./dom.js";
import { type FrameBuffer, MOST_FRAMES, partingOf } from "./frame-buffer.js";
import { menu, Pane } from "./pane.js";

const USUAL = { overlays: "cones,occluded,beliefs,traces,memories,retina", interface: "visual_cortex", speed: "4" };
const ARROWS = ["ArrowUp", "ArrowDown", "ArrowLeft", "ArrowRight"];
/** Spent playing ahead before each drawing, so that the timeline fills in without freezing the page. */
const LOOK_AHEAD_MS = 40;

function complain(error: unknown): void {
  byId("problem").textContent = messageOf(error);
}

class Viewer {
  readonly #address: Address;
  readonly #panes: [Pane, Pane];
  readonly #slider = byId<HTMLInputElement>("step");
  #buffers: FrameBuffer[] = [];
  #loading = Promise.resolve();
  #clock: number | undefined;
  #lookingAhead = 0;

  constructor(catalogue: Catalogue) {
    const address = new Address(catalogue.start);
    const change = (values: Record<string, string | number>) => this.#change(values);
    this.#address = address;
    this.#panes = [new Pane("a", catalogue, address, change), new Pane("b", catalogue, address, change)];
    byId("panes").append(...this.#panes.map(({ element }) => element));
    byId("subject").textContent = [catalogue.title, catalogue.seeds && `seeds ${catalogue.seeds}`]
      .filter(Boolean)
      .join(" · ");

    for (const key of ["seed", "episode"])
      byId(key).onchange = () => change({ [key]: byId<HTMLInputElement>(key).value, step: 0, moves: "" });
    byId("compare").onchange = () => {
      const copies = this.#panes[0].choices.map(([key, value]) => [`b.${key}`, address.get("compare") ? "" : value]);
      change({ compare: address.get("compare") ? "" : "on", ...Object.fromEntries(copies) });
    };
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

    addEventListener("keydown", (event) => this.#press(event));
    addEventListener("hashchange", () => {
      address.read();
      change({});
    });
    change({});
  }

  get #shown(): Pane[] {
    return this.#panes.slice(0, this.#address.get("compare") ? 2 : 1);
  }

  get #step(): number {
    return this.#address.whole("step", MOST_FRAMES);
  }

  get #steps(): number {
    return Math.max(0, ...this.#buffers.map(({ frames }) => frames.length - 1));
  }

  get #overlays(): Set<Overlay> {
    return new Set(OVERLAYS.filter((name) => this.#setting("overlays").split(",").includes(name)));
  }

  #setting(key: keyof typeof USUAL): string {
    return this.#address.get(key) || USUAL[key];
  }

  #change(values: Record<string, string | number>): void {
    const address = this.#address;
    for (const [key, value] of Object.entries(values)) address.set(key, value);
    const load = async () => {
      const isComparing = address.get("compare") !== "";
      for (const key of ["seed", "episode"]) byId<HTMLInputElement>(key).value = address.get(key) || "0";
      for (const key of ["speed", "interface"] as const)
        (document.getElementsByName(key)[0] as HTMLSelectElement).value = this.#setting(key);
      for (const name of OVERLAYS)
        (document.getElementsByName(name)[0] as HTMLInputElement).checked = this.#overlays.has(name);
      byId<HTMLInputElement>("compare").checked = isComparing;
      document.body.classList.toggle("comparing", isComparing);
      // A look ahead during the load would cut the step back to the last episode's length.
      clearTimeout(this.#lookingAhead);
      const loads = await Promise.allSettled(this.#shown.map((pane) => pane.load()));
      this.#buffers = loads.flatMap((own) => (own.status === "fulfilled" ? own.value : []));
      complain(loads.find((own) => own.status === "rejected")?.reason ?? "");
      if (this.#buffers.length === 0) return this.#setPlaying(false);
      // A key pressed meanwhile has a load of its own to come, and its step must not be cut back.
      if (this.#loading === loading) this.#goTo(this.#step);
    };
    const loading: Promise<void> = this.#loading.then(load).catch(complain);
    this.#loading = loading;
  }

  #goTo(wanted: number): void {
    for (const buffer of this.#buffers) buffer.playTo(wanted, LOOK_AHEAD_MS);
    const [steps, parting] = [this.#steps, partingOf(this.#buffers)];
    const step = Math.max(0, Math.min(wanted, steps));
    this.#address.set("step", step);
    if (this.#clock === undefined) this.#address.publish();
    Object.assign(this.#slider, { max: steps, value: step });
    const verdict = parting === undefined ? "they never part" : `they part at step ${parting}`;
    byId("parting").textContent = this.#buffers.length > 1 ? verdict : "";
    for (const pane of this.#shown)
      pane.show({ step, steps, parting, interface: this.#setting("interface") }, this.#overlays);
    if (step === MOST_FRAMES) complain(`The viewer keeps ${MOST_FRAMES} steps; salticid replay plays any number.`);
    clearTimeout(this.#lookingAhead);
    if (this.#buffers.some((buffer) => buffer.canGoOn))
      this.#lookingAhead = window.setTimeout(() => this.#goTo(this.#step), 400);
  }

  #setPlaying(isPlaying: boolean): void {
    clearTimeout(this.#clock);
    const isAtEnd = () => this.#step >= this.#steps && !this.#buffers.some((buffer) => buffer.canGoOn);
    const tick = () => {
      this.#clock = window.setTimeout(tick, 1000 / (Number(this.#setting("speed")) || 1));
      this.#goTo(this.#step + 1);
      if (isAtEnd()) this.#setPlaying(false);
    };
    this.#clock = undefined;
    byId("play").textContent = isPlaying ? "Pause" : "Play";
    if (isPlaying && isAtEnd()) this.#address.set("step", 0);
    if (isPlaying) tick();
    else this.#address.publish();
  }

  #press(event: KeyboardEvent): void {
    const [arrow, isSpace] = [ARROWS.indexOf(event.key), event.key === " "];
    const isTyping = event.target instanceof HTMLElement && event.target.matches("select, input[type=number]");
    if (isTyping || event.altKey || event.metaKey || (arrow < 0 && !isSpace)) return;
    event.preventDefault();
    const driven = this.#shown.find((pane) => pane.isDriven)?.buffer;
    if (driven)
      this.#drive(
        driven,
        isSpace ? "STAY" : `${event.shiftKey ? "ORIENT" : "MOVE"}_${event.key.slice("Arrow".length).toUpperCase()}`,
      );
    else if (isSpace) this.#setPlaying(this.#clock === undefined);
    else this.#goTo(this.#step + (arrow % 2 === 0 ? -1 : 1));
  }

  #drive(buffer: FrameBuffer, name: string): void {
    if (this.#step === buffer.frames.length - 1 && buffer.last.state.outcome !== "running") return;
    const action = (registry.actions as readonly string[]).indexOf(name);
    // A move made after scrubbing back replaces what came after.
    const moves = `${this.#address.get("moves").slice(0, this.#step)}${action}`;
    this.#change({ moves, step: moves.length });
  }
}

Promise.all([fetchFile(CATALOGUE_FILE), fetchKernels()])
  .then(([catalogue]) => new Viewer(JSON.parse(new TextDecoder().decode(catalogue))))
  .catch(complain);
