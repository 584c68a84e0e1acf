// The ids of an import's neurons: all unsigned 64-bit numbers, or all names.

import { LIMITS } from "../../config/limits.js";
import { quote } from "../../errors.js";
import { detached, isMissing, labelIn, RowError, textIn } from "./cells.js";
import { remembering } from "./id-cache.js";
import type { Cursor } from "./layout.js";

const LOST_DIGITS = "a spreadsheet or a float column has lost its digits";
/** A spreadsheet keeps this many digits of a number. */
const KEPT_DIGITS = 15;
/** Of a table's new or unlisted ids, this many are looked at for rounding. */
const SAMPLE = 10_000;

const isNumber = (key: string) => /^\d+$/.test(key);

/** Whether most of some cells are numbers, and not names. */
export function isNumbered(cells: readonly unknown[]): boolean {
  const texts = cells.map(labelIn).filter(Boolean);
  return 2 * texts.filter((text) => /^[\d.,e+-]+$/i.test(text)).length >= texts.length;
}

/** An id without leading zeros, or a name. */
function keyOf(cell: unknown): string {
  const text = textIn(cell);
  const [, digits, point] = /^0*(\d+)(\.0*)?$/.exec(text) ?? [];
  const isFloat = typeof cell === "number" || point !== undefined;
  if (digits && (isFloat ? Number(digits) < 2 ** 53 : digits.length < 20 || BigInt(digits) < 2n ** 64n)) return digits;
  if ((digits && isFloat) || /^[\d.,]+e\+?\d+$/i.test(text))
    throw new RowError(`expected a whole id, got ${quote(text)}; ${LOST_DIGITS}`);
  // Quotes and line breaks are left by a row that was split wrongly, and U+FFFD by a wrong encoding.
  const isName = typeof cell === "string" && /\p{L}/u.test(text) && !/^"|[\p{Cc}\ufffd]/u.test(text);
  if (!isName || isMissing(text)) throw new RowError(`expected an unsigned 64-bit id or a name, got ${quote(text)}`);
  return text.normalize();
}

/** The gap between neighbouring doubles at an id. */
const floatStep = (id: string) => 2 ** Math.max(0, Math.floor(Math.log2(Number(id))) - 52);

/**
 * The marks that rounding leaves on an id. A sound one has each by a chance of one in `step`.
 * `fewest` prove it if all ids have the mark, and `fewestAmong` if others do not.
 */
const ROUNDINGS = [
  {
    step: (id: string) => 10 ** (id.length - KEPT_DIGITS),
    marks: (id: string) => /^0+$/.test(id.slice(KEPT_DIGITS)),
    fewest: 1,
    fewestAmong: 2,
  },
  // A double, written in full or in its shortest digits. FlyWire has stretches in which 174 of 1,000 ids are doubles.
  { step: floatStep, marks: (id: string) => BigInt(Number(id)) === BigInt(id), fewest: 2, fewestAmong: 500 },
  { step: floatStep, marks: (id: string) => String(Number(id)) === id, fewest: 2, fewestAmong: 500 },
];

/**
 * One in a thousand of FlyWire's ids really ends in 000, so no id proves anything alone. A table is refused if all of
 * its long ids have a mark, or far more than chance explains.
 */
class RoundingCheck {
  readonly #tallies = ROUNDINGS.map((rounding) => ({ ...rounding, long: 0, marked: 0, expected: 0, id: "", row: 0 }));

  #looked = 0;

  /** Is given each id once. */
  add(id: string, row: number): void {
    if (id.length <= KEPT_DIGITS || !isNumber(id) || this.#looked++ >= SAMPLE) return;
    for (const tally of this.#tallies) {
      const step = tally.step(id);
      if (step === 1) continue;
      tally.long++;
      tally.expected += 1 / step;
      if (tally.marks(id) && tally.marked++ === 0) Object.assign(tally, { id, row });
    }
  }

  finish(): void {
    for (const { long, marked, expected, fewest, fewestAmong, id, row } of this.#tallies) {
      if (marked < fewest || marked < Math.min(long, 8 * expected)) continue;
      // Chernoff's bound on the chance of so many.
      const chance = Math.exp(marked - expected + marked * Math.log(expected / marked));
      if (marked === long || (marked >= fewestAmong && chance < 1e-4))
        throw new RowError(
          `expected a whole id, got ${quote(id)}, and ${marked} of the table's first ${long} long ids are rounded like it; ${LOST_DIGITS}`,
          row,
        );
    }
  }
}

export interface IdReader {
  /** A neuron's number, or −1 if it is not listed. */
  find(cell: unknown): number;
  /** Refuses the table if its ids were rounded. */
  end(): void;
}

/** Numbers the neurons in the order they are met. */
export class Ids {
  readonly keys: string[] = [];
  /** Whether a file has listed them all, so that any other is unknown. */
  isClosed = false;
  readonly #numbers = new Map<string, number>();

  get areNames(): boolean {
    return !isNumber(this.keys[0] ?? "0");
  }

  /** For one table. */
  readerOf(cursor: Readonly<Cursor>): IdReader {
    const numbers = this.#numbers;
    const rounding = new RoundingCheck();
    const strangers = new Set<string>();
    const meet = (cell: unknown) => {
      const key = keyOf(cell);
      this.#checkKind(key);
      // The worm's edges write DD01 where its labels write DD1.
      const known = numbers.get(key) ?? (this.isClosed ? numbers.get(key.replace(/(?<=\D)0+(?=\d)/, "")) : undefined);
      if (known !== undefined) return known;
      if (!this.isClosed || (strangers.size < SAMPLE && strangers.size < strangers.add(key).size))
        rounding.add(key, cursor.row);
      return this.isClosed ? -1 : this.#add(key);
    };
    return {
      find: remembering((cell) => {
        if (typeof cell === "string") return numbers.get(cell) ?? meet(cell);
        if (typeof cell !== "bigint")
          return (Number.isSafeInteger(cell) ? numbers.get(String(cell)) : undefined) ?? meet(cell);
        // Most of MaleCNS's 152 million rows are of bodies that are not listed.
        return numbers.get(String(cell)) ?? (strangers.size === SAMPLE && cell >= 0n ? -1 : meet(cell));
      }),
      end: () => rounding.finish(),
    };
  }

  /** One name among numbers would make names of them all, and renumber them. */
  #checkKind(key: string): void {
    const first = this.keys[0] ?? key;
    if (isNumber(key) !== isNumber(first))
      throw new RowError(
        `expected ${this.areNames ? "a name" : "a number"} for an id, as the first is ${quote(first)}, got ${quote(key)}`,
      );
  }

  #add(key: string): number {
    if (this.keys.length === LIMITS.neurons) throw new RowError(`expected at most ${LIMITS.neurons} neurons, got more`);
    const own = detached(key);
    this.#numbers.set(own, this.keys.length);
    return this.keys.push(own) - 1;
  }
}
