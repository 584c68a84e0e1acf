import { addressOf, newValues } from "./arrays";

/** A set of small whole numbers, a bit each. */
@unmanaged
export class BitSet {
  @inline word(index: i32): u64 {
    return load<u64>(changetype<usize>(this) + usize(index) * 8);
  }

  @inline setWord(index: i32, word: u64): void {
    store<u64>(changetype<usize>(this) + usize(index) * 8, word);
  }

  add(member: i32): void {
    this.setWord(member >> 6, this.word(member >> 6) | (u64(1) << member));
  }

  /** Removes `first` to `last`, inclusive. */
  removeRange(first: i32, last: i32): void {
    for (let index = first >> 6; index <= last >> 6; index++) {
      const fromFirst = u64.MAX_VALUE << max(0, first - index * 64);
      const toLast = u64.MAX_VALUE >> max(0, index * 64 + 63 - last);
      this.setWord(index, this.word(index) & ~(fromFirst & toLast));
    }
  }

  copyFrom(source: BitSet, words: i32): void {
    for (let index = 0; index < words; index++) this.setWord(index, source.word(index));
  }

  count(words: i32): i32 {
    let count = 0;
    for (let index = 0; index < words; index++) count += i32(popcnt(this.word(index)));
    return count;
  }

  /** The member that has `rank` smaller members. */
  nth(rank: i32): i32 {
    let index = 0;
    while (rank >= i32(popcnt(this.word(index)))) rank -= i32(popcnt(this.word(index++)));
    return index * 64 + nthBit(this.word(index), rank);
  }
}

/** @inline */
export function wordsFor(members: i32): i32 {
  return (members + 63) >> 6;
}

export function newBitSet(members: i32): BitSet {
  return changetype<BitSet>(addressOf(newValues<u64>(wordsFor(members))));
}

/** The position of the set bit that has `rank` set bits below it. @inline */
export function nthBit(bits: u64, rank: i32): i32 {
  for (let skipped = 0; skipped < rank; skipped++) bits &= bits - 1;
  return i32(ctz(bits));
}
