// The pairs of neurons that an import has met, each with its sum of synapses.

import { LIMITS } from "../../config/limits.js";
import type { EdgeList } from "../../spiking/graph.js";
import { RowError } from "./cells.js";

/** A longer copy, with an entry at `index`. */
function reaching(list: Int32Array, index: number): Int32Array {
  const longer = new Int32Array(2 * index + 2);
  longer.set(list);
  return longer;
}

export class Pairs {
  length = 0;
  #list: EdgeList = Pairs.#room(2 ** 12);
  /**
   * Most tables keep each source's rows together, and then a pair can only repeat within the run under way.
   * That needs two short lists, by neuron: 1 for each source so far, and the latest edge to each target, plus one.
   */
  #sources: Int32Array = new Int32Array();
  #latestTo: Int32Array = new Int32Array();
  #source = -1;
  #runStart = 0;
  /** For any other table, from the first source that returns. Open addressing: an edge's position plus one, or zero. */
  #table: Int32Array | undefined;

  static #room(edges: number): EdgeList {
    return {
      pre: new Int32Array(edges),
      post: new Int32Array(edges),
      count: new Int32Array(edges),
      sign: new Int8Array(edges),
    };
  }

  add(pre: number, post: number, count: number, sign: number): void {
    if (this.length === this.#list.pre.length) this.#grow();
    if (pre !== this.#source && !this.#table) this.#beginRun(pre);
    const list = this.#list;
    const edge = this.#table ? this.#edgeInTable(this.#table, pre, post) : this.#edgeInRun(post);
    if (edge === this.length) this.length++;
    else if (list.sign[edge] !== sign)
      throw new RowError(`expected the sign ${list.sign[edge]}, which an earlier row gave this pair, got ${sign}`);
    const total = (list.count[edge] as number) + count;
    if (total > LIMITS.synapses)
      throw new RowError(`expected at most ${LIMITS.synapses} synapses in a pair, got ${total}`);
    list.pre[edge] = pre;
    list.post[edge] = post;
    list.count[edge] = total;
    list.sign[edge] = sign;
  }

  get list(): EdgeList {
    const { pre, post, count, sign } = this.#list;
    const { length } = this;
    return {
      pre: pre.subarray(0, length),
      post: post.subarray(0, length),
      count: count.subarray(0, length),
      sign: sign.subarray(0, length),
    };
  }

  #beginRun(source: number): void {
    if (source >= this.#sources.length) this.#sources = reaching(this.#sources, source);
    if (this.#sources[source]) this.#fillTable();
    this.#sources[source] = 1;
    this.#source = source;
    this.#runStart = this.length;
  }

  /** A new pair's position is `length`. */
  #edgeInRun(post: number): number {
    if (post >= this.#latestTo.length) this.#latestTo = reaching(this.#latestTo, post);
    if ((this.#latestTo[post] as number) <= this.#runStart) this.#latestTo[post] = this.length + 1;
    return (this.#latestTo[post] as number) - 1;
  }

  #edgeInTable(table: Int32Array, pre: number, post: number): number {
    const slot = this.#slotOf(table, pre, post);
    table[slot] ||= this.length + 1;
    return (table[slot] as number) - 1;
  }

  #fillTable(): void {
    const { pre, post } = this.#list;
    const table = new Int32Array(2 * pre.length);
    for (let edge = 0; edge < this.length; edge++)
      table[this.#slotOf(table, pre[edge] as number, post[edge] as number)] = edge + 1;
    this.#table = table;
  }

  #slotOf(table: Int32Array, pre: number, post: number): number {
    const list = this.#list;
    const hash = Math.imul(Math.imul(pre, 0x9e3779b1) ^ post, 0x85ebca6b);
    for (let slot = hash ^ (hash >>> 15); ; slot++) {
      slot &= table.length - 1;
      const edge = (table[slot] as number) - 1;
      if (edge < 0 || (list.pre[edge] === pre && list.post[edge] === post)) return slot;
    }
  }

  #grow(): void {
    if (this.length >= LIMITS.edges) throw new RowError(`expected at most ${LIMITS.edges} edges, got more`);
    const larger = Pairs.#room(2 * this.length);
    for (const key of ["pre", "post", "count", "sign"] as const) larger[key].set(this.#list[key]);
    this.#list = larger;
    if (this.#table) this.#fillTable();
  }
}
