// Arrays over raw memory: no header, no length, no bounds check.

import { allocate } from "./host";

/** @inline */
export function addressOf<T>(record: T): usize {
  return changetype<usize>(record);
}

/** `offsetof` leaves out tail padding. @inline */
export function strideOf<T>(): usize {
  return (offsetof<T>() + 7) & ~7;
}

/** Numbers or pointers, side by side. */
@unmanaged
export class Values<T> {
  @inline get(index: i32): T {
    return load<T>(changetype<usize>(this) + usize(index) * sizeof<T>());
  }

  @inline set(index: i32, value: T): void {
    store<T>(changetype<usize>(this) + usize(index) * sizeof<T>(), value);
  }

  @inline from(index: i32): Values<T> {
    return changetype<Values<T>>(changetype<usize>(this) + usize(index) * sizeof<T>());
  }
}

/** Whole records, side by side. */
@unmanaged
export class Records<T> {
  @inline at(index: i32): T {
    return changetype<T>(changetype<usize>(this) + usize(index) * strideOf<T>());
  }

  @inline from(index: i32): Records<T> {
    return changetype<Records<T>>(this.at(index));
  }
}

export function newValues<T>(count: i32): Values<T> {
  return changetype<Values<T>>(allocate(usize(count) * sizeof<T>()));
}

export function newRecords<T>(count: i32): Records<T> {
  return changetype<Records<T>>(allocate(usize(count) * strideOf<T>()));
}
