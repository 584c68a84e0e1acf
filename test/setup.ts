import { expect } from "vitest";

const bytesOf = (view) => Buffer.from(view.buffer, view.byteOffset, view.byteLength);

/** `toEqual` is slow over long typed arrays. Identical bytes settle it; anything else is left to its own comparison. */
function haveSameBytes(a, b) {
  return (ArrayBuffer.isView(a) && a.constructor === b?.constructor && bytesOf(a).equals(bytesOf(b))) || undefined;
}

expect.addEqualityTesters([haveSameBytes]);
