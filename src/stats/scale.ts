export type Range = readonly [least: number, most: number];

export const SHARE: Range = [0, 1];
export const COUNT: Range = [0, Number.POSITIVE_INFINITY];
export const UNBOUNDED: Range = [Number.NEGATIVE_INFINITY, Number.POSITIVE_INFINITY];

/** What is known of a measure before any data. */
export interface Scale {
  /** The values that it can take. */
  range?: Range | undefined;
  /** Whether it is always 0 or 1. */
  binary?: boolean | undefined;
  /** Whether nothing random enters it, so that all units agree by construction. */
  exact?: boolean | undefined;
}
