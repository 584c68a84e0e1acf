// One episode's frames, played as far as they are wanted.

import type { SenseFields } from "../../engine/inspection.js";
import { scripted, subjectOf } from "../../policies/agent.js";
import { registry } from "../../registry/index.js";
import type { Firings } from "../../rollout/intervener.js";
import { type Frame, Playback } from "../../rollout/playback.js";
import type { Subject } from "../../rollout/policy.js";
import type { Recording } from "../../rollout/recording.js";
import type { Played } from "./background.js";

/** Frames are kept for scrubbing, at some kilobytes each. */
export const MOST_FRAMES = 20_000;

export class FrameBuffer {
  readonly frames: Frame[] = [];
  readonly #playback: Playback;
  /** Fields have a value for every cell, too many to keep. This follows the same actions to any frame's. */
  readonly #surveyor: Playback;
  #surveyed = Number.POSITIVE_INFINITY;
  #episode: [seed: number, episode: number] = [0, 0];
  #moves: string | undefined;
  #fired: Played["fired"] | undefined;

  constructor(readonly subject: Subject) {
    const firings: Firings = (episode, step, at) => this.#fired?.get(episode)?.[step]?.includes(at) === true;
    this.#playback = new Playback(subject, firings);
    // Only a change of state matters to it.
    const interventions = subject.interventions?.map(({ when, set }) => ({ when, set }));
    const surveyor = subjectOf(scripted("stay"), {}, { ...subject.world, extensions: { lifetime: 1 } });
    this.#surveyor = new Playback({ ...surveyor, interventions }, firings);
  }

  /** With `moves`, a digit for each action, those are played instead of the policy's. */
  start(seed: number, episode: number, moves?: string, recording?: Recording, fired?: Played["fired"]): void {
    this.#fired = fired;
    const goesOn = moves !== undefined && this.#moves !== undefined && moves.startsWith(this.#moves);
    const isSame =
      this.frames.length > 0 && String(this.#episode) === String([seed, episode]) && (goesOn || moves === this.#moves);
    [this.#episode, this.#moves] = [[seed, episode], moves];
    if (isSame) return;
    this.#surveyed = Number.POSITIVE_INFINITY;
    this.frames.splice(0, this.frames.length, this.#playback.start(seed, episode, recording));
  }

  get last(): Frame {
    return this.frames.at(-1) as Frame;
  }

  get canGoOn(): boolean {
    return this.last.state.outcome === "running" && this.frames.length <= (this.#moves?.length ?? MOST_FRAMES);
  }

  /** Plays until there is a frame at `step`, or `milliseconds` have gone by after that. */
  playTo(step: number, milliseconds = 0): void {
    const play = () =>
      this.frames.push(
        this.#playback.step(this.#moves === undefined ? undefined : Number(this.#moves[this.frames.length - 1])),
      );
    while (this.canGoOn && this.frames.length <= step) play();
    for (const end = performance.now() + milliseconds; this.canGoOn && performance.now() < end;) play();
  }

  fieldsAt(step: number): SenseFields {
    if (step < this.#surveyed) {
      this.#surveyor.start(...this.#episode);
      this.#surveyed = 0;
    }
    const actions: readonly unknown[] = registry.actions;
    while (this.#surveyed < step) this.#surveyor.skip(actions.indexOf(this.frames[++this.#surveyed]?.action));
    return this.#surveyor.fields();
  }
}

/** The first step after which two spiders have acted or stand differently. */
export function partingOf([a, b]: readonly FrameBuffer[]): number | undefined {
  const summary = (frame: Frame) => String([frame.action, frame.state.cell, frame.state.outcome]);
  const step = a?.frames.findIndex((frame, at) => b?.frames[at] && summary(frame) !== summary(b.frames[at]));
  return step === -1 ? undefined : step;
}
