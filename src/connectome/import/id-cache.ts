// Remembers the neuron of each numeric id that a table has given. A Map would want each cell as a hashed string.

/** The most digits that always fit 31 bits. */
const HALF_DIGITS = 9;
/** Ids below this are looked up by position, which touches far less memory. */
const SMALL_IDS = 2 ** 20;
const ENTRY = 3;
const ZERO = "0".charCodeAt(0);

/** From two 32-bit halves to a neuron's number. */
class HalvesTable {
  /** Open addressing. An entry is the two halves, and then the number plus one, or zero. */
  #entries = new Int32Array(ENTRY * 2 ** 10);
  #mask = 2 ** 10 - 1;
  #size = 0;
  readonly #small = new Int32Array(SMALL_IDS);

  /** Asks `find` for what it has not seen, and keeps any answer but −1. */
  numberOf(high: number, low: number, cell: unknown, find: (cell: unknown) => number): number {
    const isSmall = high === 0 && low >>> 0 < SMALL_IDS;
    const known = (isSmall ? this.#small[low] : this.#entries[this.#entryOf(high, low) + 2]) as number;
    if (known > 0) return known - 1;
    const number = find(cell);
    if (isSmall) this.#small[low] = number + 1;
    else if (number >= 0) this.#put(high, low, number + 1);
    return number;
  }

  #entryOf(high: number, low: number): number {
    const entries = this.#entries;
    const hash = Math.imul(Math.imul(high, 0x85ebca6b) ^ low, 0x9e3779b1);
    for (let slot = hash ^ (hash >>> 15); ; slot++) {
      const at = ENTRY * (slot & this.#mask);
      if (entries[at + 2] === 0 || (entries[at + 1] === low && entries[at] === high)) return at;
    }
  }

  #put(high: number, low: number, value: number): void {
    if (2 * ++this.#size > this.#mask) this.#grow();
    const at = this.#entryOf(high, low);
    this.#entries[at] = high;
    this.#entries[at + 1] = low;
    this.#entries[at + 2] = value;
  }

  #grow(): void {
    const old = this.#entries;
    this.#entries = new Int32Array(2 * old.length);
    this.#mask = 2 * this.#mask + 1;
    this.#size = 1;
    for (let at = 0; at < old.length; at += ENTRY)
      if (old[at + 2] !== 0) this.#put(old[at] as number, old[at + 1] as number, old[at + 2] as number);
  }
}

/** −1 unless all are digits. */
function digitsIn(text: string, start: number, end: number): number {
  let value = 0;
  for (let at = start; at < end; at++) {
    const digit = text.charCodeAt(at) - ZERO;
    if (digit >>> 0 > 9) return -1;
    value = (10 * value + digit) | 0;
  }
  return value;
}

/** `find` must give the same number for the same id, once it has given one. It gives −1 for none. */
export function remembering(find: (cell: unknown) => number): (cell: unknown) => number {
  // A text's halves are decimal, and a number's binary.
  const [texts, numbers] = [new HalvesTable(), new HalvesTable()];
  const whole = new BigUint64Array(1);
  const halves = new Int32Array(whole.buffer);
  return (cell) => {
    if (typeof cell === "string" && cell.length > 0 && cell.length <= 2 * HALF_DIGITS) {
      const middle = Math.max(0, cell.length - HALF_DIGITS);
      const high = digitsIn(cell, 0, middle);
      const low = digitsIn(cell, middle, cell.length);
      if (high >= 0 && low >= 0) return texts.numberOf(high, low, cell, find);
    } else if (typeof cell === "number" && Number.isSafeInteger(cell) && cell >= 0)
      return numbers.numberOf((cell / 2 ** 32) | 0, cell | 0, cell, find);
    else if (typeof cell === "bigint" && BigInt.asUintN(64, cell) === cell) {
      whole[0] = cell;
      return numbers.numberOf(halves[1] as number, halves[0] as number, cell, find);
    }
    return find(cell);
  };
}
