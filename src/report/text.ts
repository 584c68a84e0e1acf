// The size of text, where there is no browser to measure it.

/** In ems. They are DejaVu Sans's, the widest font that a reader is likely to get, rounded up. */
const WIDTHS: readonly [RegExp, number][] = [
  [/[ijlI.,:;'|\s]/, 0.34],
  [/[frtJ!()[\]/-]/, 0.42],
  [/[mwMW@%]/, 1],
  [/[A-Z=+<>~#&^−±×]/, 0.84],
  [/[ -~–]/, 0.64],
  [/\p{Extended_Pictographic}|\p{Regional_Indicator}/u, 1.3],
  [/\p{M}/u, 0.2],
];
const OTHER_WIDTH = 1.05;
/** Bold text is so many times as wide. */
export const BOLD = 1.15;

export const FONT_PX = 11;
export const LINE_PX = 15;

const known = new Map<string, number>();
const emsOf = (letter: string) => WIDTHS.find(([pattern]) => pattern.test(letter))?.[1] ?? OTHER_WIDTH;

export function textWidth(text: string, fontPx = FONT_PX, isBold = false): number {
  let ems = 0;
  for (const letter of text) ems += known.getOrInsertComputed(letter, emsOf);
  return ems * fontPx * (isBold ? BOLD : 1);
}

const letters = new Intl.Segmenter();

/** Breaks at spaces. A word that is too long for any line breaks at its punctuation, or else anywhere. */
export function wrap(text: string, width: number, fontPx = FONT_PX): string[] {
  const fits = (line: string) => textWidth(line.trim(), fontPx) <= width;
  const cut = (parts: string[], finer: (part: string) => string[]) =>
    parts.flatMap((own) => (fits(own) ? own : finer(own)));
  const words = cut(text.split(/(?<=\s)/), (word) => word.split(/(?<=[_=/.])/));
  const pieces = cut(words, (word) => Array.from(letters.segment(word), ({ segment }) => segment));
  const lines = [""];
  for (const piece of pieces) {
    if (lines.at(-1) && !fits(lines.at(-1) + piece)) lines.push("");
    lines[lines.length - 1] += piece;
  }
  return lines.map((line) => line.trim());
}

export const widest = (texts: readonly string[], fontPx = FONT_PX) =>
  texts.reduce((most, text) => Math.max(most, textWidth(text, fontPx)), 0);
