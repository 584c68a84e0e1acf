// The edges of an import. Repeated pairs are summed as they come, so memory follows pairs and not rows.

import { LIMITS } from "../../config/limits.js";
import { quote } from "../../errors.js";
import type { EdgeList } from "../graph.js";
import type { Roster } from "./neurons.js";
import { columnOf, RowError, readTable, textIn } from "./table.js";

const COLUMNS = {
  pre: ["pre_id", "pre_root_id", "body_pre", "presynaptic_id", "pre", "source", "from", "presynaptic_index"],
  post: ["post_id", "post_root_id", "body_post", "postsynaptic_id", "post", "target", "to", "postsynaptic_index"],
  count: ["synapse_count", "syn_count", "connectivity", "count", "weight", "synapses", "excitatory_x_connectivity"],
  sign: ["sign", "excitatory"],
};

/** MaleCNS's own threshold. */
export const MALE_CNS_MIN_COUNT = 5;

class Pairs {
  length = 0;
  #list: EdgeList = Pairs.#room(2 ** 12);
  /** Open addressing: an edge's position plus one, or zero. */
  #table = new Int32Array(2 ** 13);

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
    const list = this.#list;
    const slot = this.#slotOf(pre, post);
    const known = (this.#table[slot] as number) - 1;
    if (known >= 0 && list.sign[known] !== sign)
      throw new RowError(`expected the sign ${list.sign[known]}, which an earlier row gave this pair, got ${sign}`);
    const edge = known >= 0 ? known : this.length++;
    const total = (list.count[edge] as number) + count;
    if (total > LIMITS.synapses)
      throw new RowError(`expected at most ${LIMITS.synapses} synapses in a pair, got ${total}`);
    this.#table[slot] = edge + 1;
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

  #slotOf(pre: number, post: number): number {
    const [table, list] = [this.#table, this.#list];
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
    this.#table = new Int32Array(4 * this.length);
    for (let edge = 0; edge < this.length; edge++)
      this.#table[this.#slotOf(larger.pre[edge] as number, larger.post[edge] as number)] = edge + 1;
  }
}

export interface EdgeTable {
  /** By the roster's numbers. */
  list: EdgeList;
  hasSigns: boolean;
  rows: { read: number; electrical: number; unknown_neuron: number };
  /** For each source, its synapses by the transmitter that the rows name. */
  votes: Map<string, number>[];
}

function wholeIn(cell: unknown, what: string, least: number, most: number): number {
  if (typeof cell === "string" && cell.endsWith(".000"))
    throw new RowError(`expected ${what}, got ${quote(cell)}, which could be in thousands; write it without the point`);
  const value = Number(cell);
  if (Number.isInteger(value) && value >= least && value <= most && (value !== 0 || textIn(cell) !== "")) return value;
  // Some spreadsheets write 9,0.
  if (typeof cell === "string" && /^\s*-?\d+,0\s*$/.test(cell))
    return wholeIn(cell.replace(",", "."), what, least, most);
  throw new RowError(`expected ${what} from ${least} to ${most}, got ${quote(textIn(cell))}`);
}

export async function readEdges(
  path: string,
  roster: Roster,
  options: { dropUnknown: boolean; minCount: number },
): Promise<EdgeTable> {
  const pairs = new Pairs();
  const table = {
    hasSigns: false,
    rows: { read: 0, electrical: 0, unknown_neuron: 0 },
    votes: [] as EdgeTable["votes"],
  };
  const isNumber = (cell: string) => /^\s*-?[\d.]+\s*$/.test(cell);
  await readTable(path, {
    expects: "a header with columns such as pre_id, post_id and synapse_count, or only rows of those three numbers",
    impliedBy: (row) =>
      row.length >= 3 && row.length <= 4 && row.every(isNumber)
        ? ["pre", "post", "count", "sign"].slice(0, row.length)
        : undefined,
    begin: (header) => {
      const [pre = -1, post = -1, count = -1, sign = -1] = Object.values(COLUMNS).map((names) =>
        columnOf(header, names),
      );
      if (Math.min(pre, post, count) < 0) return undefined;
      const [transmitter, kind] = [header.indexOf("nt_type"), header.indexOf("type")];
      const product = sign < 0 ? header.indexOf("excitatory_x_connectivity") : -1;
      const byRow = header[pre] === "presynaptic_index";
      if (byRow && !roster.isClosed)
        throw new Error("its edges give rows of a table of neurons; expected that table too");
      // MaleCNS lists each pair once, so its weak edges need not be held.
      const least = header[pre] === "body_pre" && roster.isMaleCns ? options.minCount : 1;
      table.hasSigns = sign >= 0 || product >= 0;
      const neuronIn = (cell: unknown) => {
        const number = byRow ? wholeIn(cell, "a neuron's row", 0, roster.keys.length - 1) : roster.find(cell);
        if (number >= 0 || options.dropUnknown) return number;
        throw new RowError(
          `expected a listed neuron, got ${quote(textIn(cell))}; --drop-unknown leaves such edges out`,
        );
      };
      return {
        columns: [...new Set([pre, post, count, sign, product, transmitter, kind])].filter((at) => at >= 0),
        take(row) {
          table.rows.read++;
          if (kind >= 0 && /^(electrical|gap)/i.test(textIn(row[kind]))) return void table.rows.electrical++;
          const signed = product < 0 ? 0 : wholeIn(row[product], "a signed count", -LIMITS.synapses, LIMITS.synapses);
          const synapses = wholeIn(
            count === product ? Math.abs(signed) : row[count],
            "a whole count",
            1,
            LIMITS.synapses,
          );
          if (synapses < least) return;
          const source = neuronIn(row[pre]);
          const target = neuronIn(row[post]);
          if (source < 0 || target < 0) return void table.rows.unknown_neuron++;
          pairs.add(source, target, synapses, sign >= 0 ? wholeIn(row[sign], "a sign", -1, 1) : Math.sign(signed));
          if (transmitter < 0) return;
          const [votes = new Map<string, number>(), name] = [
            table.votes[source],
            textIn(row[transmitter]).toUpperCase(),
          ];
          table.votes[source] = votes.set(name, (votes.get(name) ?? 0) + synapses);
        },
      };
    },
  });
  return { ...table, list: pairs.list };
}
