// NumPy's PCG64, seeded as by SeedSequence([seed, episode]).spawn(n)[k].

export enum StreamName {
  spawn,
  predator,
  visual,
  olfactory,
  motor,
  delay,
  policy,
}

const MULTIPLIER_HIGH: u64 = 0x2360ed051fc65da4;
const MULTIPLIER_LOW: u64 = 0x4385df649fccf645;
const LOW_HALF: u64 = 0xffffffff;
const TWO_TO_MINUS_53: f64 = 1.0 / 9007199254740992.0;

@unmanaged
export class Stream {
  stateLow: u64;
  stateHigh: u64;
  incrementLow: u64;
  incrementHigh: u64;
  /** The unused half of the output that `next32` last took. */
  spare: u32;
  hasSpare: bool;

  @inline next(): u64 {
    const oldLow = this.stateLow;
    const product = oldLow * MULTIPLIER_LOW;
    const low = product + this.incrementLow;
    const crossed = oldLow * MULTIPLIER_HIGH + this.stateHigh * MULTIPLIER_LOW;
    const high = highProduct(oldLow) + crossed + this.incrementHigh + u64(low < product);
    this.stateLow = low;
    this.stateHigh = high;
    return rotr<u64>(high ^ low, high >> 58);
  }

  /** Uniform in [0, 1). */
  @inline unit(): f64 {
    return this.whole53() * TWO_TO_MINUS_53;
  }

  @inline private whole53(): f64 {
    return f64(i64(this.next() >> 11));
  }

  @inline between(low: f64, high: f64): f64 {
    return low + (high - low) * this.unit();
  }

  /** `between(-amplitude, amplitude)`. Scaling by a power of two is exact, so it need not wait for the draw. */
  @inline jitter(amplitude: f64): f64 {
    return this.whole53() * (amplitude * (2 * TWO_TO_MINUS_53)) - amplitude;
  }

  /** Uniform in 0 to count − 1, by Lemire's method. */
  index(count: i32): i32 {
    if (count == 1) return 0;
    const biased = u32(-count) % u32(count);
    let scaled: u64;
    do scaled = u64(this.next32()) * u64(count);
    while (u32(scaled) < biased);
    return i32(scaled >> 32);
  }

  @inline private next32(): u32 {
    this.hasSpare = !this.hasSpare;
    if (!this.hasSpare) return this.spare;
    const output = this.next();
    this.spare = u32(output >> 32);
    return u32(output);
  }

  /** `pool` comes from `entropyPool`; an episode's streams share it. */
  seed(pool: v128, name: StreamName): void {
    const keyed = mix(pool, hash(i32x4.splat(name), 16));
    const start = outputWords(keyed, 0);
    const sequence = outputWords(keyed, 4);
    const sequenceLow = u64(i64x2.extract_lane(sequence, 1));
    this.incrementHigh = (u64(i64x2.extract_lane(sequence, 0)) << 1) | (sequenceLow >> 63);
    this.incrementLow = (sequenceLow << 1) | 1;
    // One advance from a state of zero leaves the increment.
    this.stateLow = this.incrementLow + u64(i64x2.extract_lane(start, 1));
    this.stateHigh = this.incrementHigh + u64(i64x2.extract_lane(start, 0)) + u64(this.stateLow < this.incrementLow);
    this.next();
    this.spare = 0;
    this.hasSpare = false;
  }
}

/** The upper 64 bits of value × MULTIPLIER_LOW, for which WebAssembly has no instruction. @inline */
function highProduct(value: u64): u64 {
  const low = value & LOW_HALF;
  const high = value >> 32;
  // The multiplier's two halves add up to less than 2³², so this sum cannot overflow.
  const middle =
    high * (MULTIPLIER_LOW & LOW_HALF) + low * (MULTIPLIER_LOW >> 32) + ((low * (MULTIPLIER_LOW & LOW_HALF)) >> 32);
  return high * (MULTIPLIER_LOW >> 32) + (middle >> 32);
}

// SeedSequence hashes each word with the next term of a geometric series. The terms never depend
// on the data, so they are listed here, and the pool's four words are hashed side by side.

/** 0x43b0d7e5 × 0x931e8875ⁿ */
const POOL_TERMS = memory.data<u32>([
  0x43b0d7e5, 0xae5a53a9, 0x8488043d, 0x5a9057e1, 0x9205b1d5, 0xe9096e59, 0x8d5cb6ad, 0x9bb16511, 0x00c238c5,
  0x4d029a09, 0xcc132e1d, 0x83a97b41, 0xfa8ddcb5, 0xac4c06b9, 0x26ff5a8d, 0x0e554a71, 0x78c50da5, 0x39a4e469,
  0x01022bfd, 0x0c0282a1, 0x94693b95,
]);
/** 0x8b51f9dd × 0x58f38dedⁿ */
const OUTPUT_TERMS = memory.data<u32>([
  0x8b51f9dd, 0x464a0a99, 0x819d14a5, 0xd369fdc1, 0x501638ad, 0xa600c129, 0x8b0167f5, 0x5c1e2ed1, 0x301d747d,
]);

/** @inline */
function fold(words: v128): v128 {
  return v128.xor(words, i32x4.shr_u(words, 16));
}

/** @inline */
function mix(a: v128, b: v128): v128 {
  return fold(i32x4.sub(i32x4.mul(i32x4.splat(0xca01f9dd), a), i32x4.mul(i32x4.splat(0x4973f715), b)));
}

/** @inline */
function scramble(words: v128, terms: usize): v128 {
  return fold(i32x4.mul(v128.xor(words, v128.load(terms)), v128.load(terms + 4)));
}

/** Hashes four words, after `earlier` others. @inline */
function hash(words: v128, earlier: i32): v128 {
  return scramble(words, POOL_TERMS + earlier * 4);
}

/** @inline */
function outputWords(pool: v128, earlier: i32): v128 {
  return scramble(pool, OUTPUT_TERMS + earlier * 4);
}

export function entropyPool(seed: u32, episode: u32): v128 {
  let pool = hash(i32x4(seed, episode, 0, 0), 0);
  // Each word in turn is hashed three times and mixed into the other three; it keeps its own lane.
  let hashed = hash(i32x4.splat(i32x4.extract_lane(pool, 0)), 4);
  pool = i32x4.shuffle(pool, mix(pool, i32x4.shuffle(hashed, hashed, 3, 0, 1, 2)), 0, 5, 6, 7);
  hashed = hash(i32x4.splat(i32x4.extract_lane(pool, 1)), 7);
  pool = i32x4.shuffle(pool, mix(pool, i32x4.shuffle(hashed, hashed, 0, 3, 1, 2)), 4, 1, 6, 7);
  hashed = hash(i32x4.splat(i32x4.extract_lane(pool, 2)), 10);
  pool = i32x4.shuffle(pool, mix(pool, i32x4.shuffle(hashed, hashed, 0, 1, 3, 2)), 4, 5, 2, 7);
  hashed = hash(i32x4.splat(i32x4.extract_lane(pool, 3)), 13);
  return i32x4.shuffle(pool, mix(pool, hashed), 4, 5, 6, 3);
}

/** What a draw without a stream is for. */
export enum Chance {
  wind,
  patch,
  retina,
  harmless,
}

/** SplitMix64's finaliser. @inline */
function avalanche(word: u64): u64 {
  word = (word ^ (word >> 30)) * 0xbf58476d1ce4e5b9;
  word = (word ^ (word >> 27)) * 0x94d049bb133111eb;
  return word ^ (word >> 31);
}

/**
 * Uniform in [0, 1), and a pure function of its arguments. So it needs no state, disturbs no stream, and may be
 * drawn late, twice or never.
 * @inline
 */
export function chanceOf(seed: u32, episode: u32, purpose: Chance, counter: u64): f64 {
  const key = avalanche(((u64(seed) << 32) | episode) + u64(purpose + 1) * 0xd1b54a32d192ed03);
  return f64(i64(avalanche(key + (counter + 1) * 0x9e3779b97f4a7c15) >> 11)) * TWO_TO_MINUS_53;
}
