// The kernel's memory, as the host sees it. The host lays all of it out, and frees none.

import { createMemory } from "#kernels";
import { LIMITS } from "../config/limits.js";
import { SalticidError } from "../errors.js";
import { PAGE_BYTES } from "./memory.js";

export const CACHE_LINE = 64;

/** A field of one of the kernel's records; see generated/layout.ts. */
export interface Field {
  readonly offset: number;
  readonly type: "bool" | "u8" | "u16" | "i32" | "u32" | "f32" | "f64";
}

type Values<Layout> = { [Name in keyof Layout]?: number | boolean };

export interface ArrayType<T> {
  new (buffer: ArrayBuffer, byteOffset: number, length: number): T;
  readonly BYTES_PER_ELEMENT: number;
}

const refusalOf = (bytes: number, cause: unknown) =>
  new SalticidError(
    "OUT_OF_MEMORY",
    `the system refused ${Math.ceil(bytes / 2 ** 20)} MB of memory; ` +
      "use fewer environments, worlds or threads, or raise `ulimit -v` if it is set",
    { cause },
  );

export class Heap {
  view: DataView;
  /** The first page holds the kernel's constants. */
  #top = PAGE_BYTES;

  /** A thread that is handed another's memory must not allocate in it. */
  constructor(readonly memory = createMemory()) {
    this.view = new DataView(memory.buffer);
  }

  get allocatedBytes(): number {
    return this.#top;
  }

  /** Gives the address of zeroed bytes, which start a cache line. */
  allocate(bytes: number): number {
    const address = this.#top;
    const top = address + Math.ceil(bytes / CACHE_LINE) * CACHE_LINE;
    if (top >= LIMITS.memoryBytes) {
      const needed = (top / 2 ** 30).toFixed(1);
      throw new SalticidError(
        "OUT_OF_MEMORY",
        `this needs ${needed} GiB or more, and one kernel holds 4; use fewer environments or worlds`,
      );
    }
    if (top > this.view.byteLength) this.#grow(top);
    this.#top = top;
    return address;
  }

  /** Growing is slow, and pages cost nothing until touched, so it is done in strides. */
  #grow(bytes: number): void {
    const size = this.view.byteLength;
    // Under `ulimit -v` the memory may have room for less than a whole stride.
    for (let wanted = Math.min(LIMITS.memoryBytes, Math.max(bytes, 2 * size, 2 ** 22)); ;) {
      try {
        this.memory.grow(Math.ceil((wanted - size) / PAGE_BYTES));
        break;
      } catch (cause) {
        if (wanted > bytes) wanted = Math.max(bytes, Math.floor((size + wanted) / 2));
        else throw refusalOf(bytes, cause);
      }
    }
    this.view = new DataView(this.memory.buffer);
  }

  /** The memory is shared, so a view of it stays valid however much it grows. */
  array<T>(Type: ArrayType<T>, length: number, address = this.allocate(length * Type.BYTES_PER_ELEMENT)): T {
    return new Type(this.memory.buffer, address, length);
  }

  /** Copies bytes in, and gives their address. */
  store(values: ArrayBufferView): number {
    const copy = this.array(Uint8Array, values.byteLength);
    copy.set(new Uint8Array(values.buffer, values.byteOffset, values.byteLength));
    return copy.byteOffset;
  }

  read(record: number, { offset, type }: Field): number {
    const at = record + offset;
    switch (type) {
      case "bool":
      case "u8":
        return this.view.getUint8(at);
      case "u16":
        return this.view.getUint16(at, true);
      case "i32":
        return this.view.getInt32(at, true);
      case "u32":
        return this.view.getUint32(at, true);
      case "f32":
        return this.view.getFloat32(at, true);
      case "f64":
        return this.view.getFloat64(at, true);
    }
  }

  write(record: number, { offset, type }: Field, value: number): void {
    const at = record + offset;
    if (type === "f64") this.view.setFloat64(at, value, true);
    else if (type === "f32") this.view.setFloat32(at, value, true);
    else if (type === "i32" || type === "u32") this.view.setUint32(at, value, true);
    else if (type === "u16") this.view.setUint16(at, value, true);
    else this.view.setUint8(at, value);
  }

  /** Writes each of `values` to the field of its name. */
  fill<Layout extends object>(record: number, layout: Layout, values: Values<Layout>): void {
    for (const name in values) this.write(record, layout[name] as Field, Number(values[name]));
  }

  /** Gives the address of the first of some records, which lie side by side. */
  createAll<Layout extends { $bytes: number }>(layout: Layout, records: readonly Values<Layout>[]): number {
    const first = this.allocate(records.length * layout.$bytes);
    for (const [index, values] of records.entries()) this.fill(first + index * layout.$bytes, layout, values);
    return first;
  }

  create<Layout extends { $bytes: number }>(layout: Layout, values: Values<Layout>): number {
    return this.createAll(layout, [values]);
  }
}
