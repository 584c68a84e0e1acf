// Follows a training run: draws its curve as it grows, and hands over its newest brain when asked.

import { fetchFile } from "../../engine/browser/load.js";
import type { Models } from "../../policies/agent.js";
import { formatCount } from "../../stats/format.js";
import { unseal } from "../../store/container.js";
import { type Catalogue, PROGRESS_FILE, PROGRESS_FORMAT, type Progress } from "../catalogue.js";
import { COLOURS, make, panel, penFor } from "./dom.js";

const POLL_MS = 1000;
const [WIDTH, HEIGHT] = [520, 70];

const stepsOf = ({ curve }: Progress) => curve.at(-1)?.steps ?? 0;

export class Learner {
  readonly element: HTMLElement;
  readonly #canvas = make("canvas", { role: "img", ariaLabel: "The learning curve" });
  readonly #words = make("span");
  readonly #button;
  #progress: Progress | undefined;
  /** How long the brain on the board had trained. */
  #shownSteps = -1;

  /** `reload` shows the episode again, with the brain that is now in `models`. */
  constructor(
    private readonly catalogue: Catalogue,
    private readonly models: Models,
    reload: () => void,
  ) {
    this.#button = make("button", { onclick: () => this.takeNewest() && reload() }, "Show the newest brain");
    this.element = panel(
      "learner",
      "Training",
      this.#canvas,
      make("p", { className: "keys" }, this.#words, this.#button),
    );
  }

  get isTraining(): boolean {
    return this.#progress?.isFinished === false;
  }

  get hasNewer(): boolean {
    return this.#progress !== undefined && stepsOf(this.#progress) !== this.#shownSteps;
  }

  /** Settles once the run has first been read, and goes on reading it until it is finished. */
  async follow(complain: (error: unknown) => void): Promise<void> {
    this.#progress = unseal(PROGRESS_FORMAT, await fetchFile(PROGRESS_FILE)) as Progress;
    this.#draw(this.#progress);
    if (this.isTraining) setTimeout(() => this.follow(complain).catch(complain), POLL_MS);
  }

  /** Whether there was a newer brain. */
  takeNewest(): boolean {
    const progress = this.#progress;
    if (!progress || !this.hasNewer) return false;
    delete this.models[`after ${this.#shownSteps}`];
    this.#shownSteps = stepsOf(progress);
    const model = `after ${this.#shownSteps}`;
    this.models[model] = progress.brain;
    for (const condition of this.catalogue.conditions) condition.model = model;
    this.#draw(progress);
    return true;
  }

  #draw(progress: Progress): void {
    const { curve, plannedSteps, isFinished } = progress;
    const measure = curve[0]?.score === undefined ? "survival" : "score";
    const pen = penFor(this.#canvas, WIDTH, HEIGHT);
    const x = (steps: number) => (WIDTH * steps) / Math.max(plannedSteps, stepsOf(progress));
    pen.fillStyle = "#eeebe4";
    pen.fillRect(0, 0, WIDTH, HEIGHT);
    Object.assign(pen, { strokeStyle: COLOURS.accent, fillStyle: COLOURS.ink, lineWidth: 2 });
    for (const point of curve) pen.lineTo(x(point.steps), HEIGHT - 2 - (HEIGHT - 4) * (point[measure] ?? 0));
    pen.stroke();
    pen.fillRect(Math.min(WIDTH - 2, x(this.#shownSteps)), 0, 2, HEIGHT);
    this.#words.textContent = `${isFinished ? "Finished at" : "At"} ${formatCount(stepsOf(progress))} of ${formatCount(plannedSteps)} steps, with a ${measure} of ${curve.at(-1)?.[measure]?.toFixed(2)} out of 1. The board has the brain after ${formatCount(this.#shownSteps)}.`;
    this.#button.hidden = !this.hasNewer;
  }
}
