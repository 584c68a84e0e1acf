// What the address says is to be shown. It is the page's only state, so a link reproduces it.

import { LIMITS } from "../../config/limits.js";
import { parse, whole } from "../../config/parsing.js";
import { beneath } from "../../errors.js";

/** Sets some of the address, and shows the result. */
export type Change = (values: Record<string, string | number>) => void;

/** Safari allows 100 rewrites in 30 s. Playback leaves a reserve, so that what a user does is written at once. */
const REWRITES = { most: 30, reserve: 15, perSecond: 2.3 };

export class Address {
  #values = new URLSearchParams();
  #allowance = { rewrites: REWRITES.most, at: 0 };
  #retry = 0;

  /** `defaults` stand for the keys that an address leaves out. Those of side A are side B's too. */
  constructor(private readonly defaults: Record<string, string>) {
    this.read();
  }

  read(): void {
    this.#values = new URLSearchParams({
      ...this.defaults,
      ...Object.fromEntries(new URLSearchParams(location.hash.slice(1))),
    });
  }

  get(key: string): string {
    return this.#values.get(key) ?? this.#defaultOf(key);
  }

  whole(key: string, most: number = LIMITS.seed): number {
    const text = this.get(key).trim();
    return beneath([key], () => parse(whole(0, most), /^\d*$/.test(text) ? Number(text) : text));
  }

  set(key: string, value: string | number): void {
    if (value === "" && this.#defaultOf(key) === "") this.#values.delete(key);
    else this.#values.set(key, String(value));
  }

  /** Whether going back leads to a game that was set aside. */
  get hasEarlierGame(): boolean {
    return history.state === "after a game";
  }

  /** Leaves the address as it stands in the browser's history. */
  setGameAside(): void {
    history.replaceState(history.state, "", `#${this.#values}`);
    history.pushState("after a game", "");
  }

  publish(isPlaying = false): void {
    clearTimeout(this.#retry);
    if (location.hash === `#${this.#values}`) return;
    const at = performance.now();
    const earned = ((at - this.#allowance.at) / 1000) * REWRITES.perSecond;
    const rewrites = Math.min(REWRITES.most, this.#allowance.rewrites + earned);
    if (rewrites < (isPlaying ? REWRITES.reserve : 1)) {
      this.#retry = window.setTimeout(() => this.publish(isPlaying), 100);
      return;
    }
    this.#allowance = { rewrites: rewrites - 1, at };
    history.replaceState(history.state, "", `#${this.#values}`);
  }

  #defaultOf(key: string): string {
    return this.defaults[key.replace(/^b\./, "a.")] ?? "";
  }
}
