// What `#sha256` is in Node, where the system's is ten times as fast. In a browser it is @noble/hashes.

import { createHash } from "node:crypto";

export const sha256 = (bytes: Uint8Array): Uint8Array => createHash("sha256").update(bytes).digest();
