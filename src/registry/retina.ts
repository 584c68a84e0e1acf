// The retina's signals: one for each channel and each cell of a window around the spider, with north up.

const CHANNELS = {
  retina_seen: "1 where the spider would see food, if there were any",
  retina_blocked: "1 where it sees a wall, a gap or the map's edge",
  retina_food: "1 where it sees food",
  retina_shelter: "1 where it sees a shelter cell",
  retina_predator: "1 where it sees a predator",
} as const;

export type RetinaChannel = keyof typeof CHANNELS;
/** Such as retina_food_n2_e1, two cells north and one east; or retina_seen_n0_e0, the spider's own cell. */
export type RetinaSignalName = `${RetinaChannel}_${string}`;

export const RETINA_CHANNELS = Object.keys(CHANNELS) as RetinaChannel[];
export const RETINA_SIZES = [3, 5, 7, 9, 11] as const;
export const USUAL_RETINA_SIZE = 7;
const LARGEST = 11;

/** The interface of every channel at one size. */
export const retinaInterface = (size: number) => `retina_${size}x${size}`;

/** Channel by channel, and row by row from the north-west. */
export function retinaSignals(size: number, channels: readonly RetinaChannel[] = RETINA_CHANNELS): RetinaSignalName[] {
  const along = (before: string, zero: string, after: string) =>
    Array.from({ length: size }, (_, index) => {
      const offset = index - (size - 1) / 2;
      return `${offset < 0 ? before : offset > 0 ? after : zero}${Math.abs(offset)}`;
    });
  const cells = along("n", "n", "s").flatMap((row) => along("w", "e", "e").map((column) => `${row}_${column}`));
  return channels.flatMap((channel) => cells.map((cell) => `${channel}_${cell}` as const));
}

/** In the order of their columns, which come last. */
export const RETINA_SIGNALS = retinaSignals(LARGEST);

/** The kernel keeps a bit for each, and 128 for each channel. */
export const bitOfRetinaSignal = (position: number) =>
  128 * Math.floor(position / LARGEST ** 2) + (position % LARGEST ** 2);

export const RETINA_AUDIT = RETINA_CHANNELS.map((name) => ({
  name,
  min: 0,
  max: 1,
  source: "vision" as const,
  senses: ["vision" as const],
  description: CHANNELS[name],
  privileged: null,
}));
