// The edges of an import. Repeated pairs are summed as they come, so memory follows pairs and not rows.

import { LIMITS } from "../../config/limits.js";
import { quote } from "../../errors.js";
import type { EdgeList } from "../../spiking/graph.js";
import { labelIn, RowError, textIn, wholeIn } from "./cells.js";
import { isNumbered } from "./ids.js";
import { columnOf, type Layout } from "./layout.js";
import type { Roster } from "./neurons.js";
import { Pairs } from "./pairs.js";
import { firstRows, readTable } from "./table.js";

const ENDS = [
  ["pre_id", "post_id"],
  ["pre_root_id", "post_root_id"],
  ["pre_pt_root_id", "post_pt_root_id"],
  ["body_pre", "body_post"],
  ["bodyid_pre", "bodyid_post"],
  ["presynaptic_id", "postsynaptic_id"],
  ["pre", "post"],
  ["source", "target"],
  ["from", "to"],
] as const;
/** Shiu's, which count the rows of the table of neurons. */
const ENDS_BY_ROW = ["presynaptic_index", "postsynaptic_index"] as const;
const SIGNED_COUNT = "excitatory_x_connectivity";
const COUNTS = ["synapse_count", "syn_count", "connectivity", "count", "weight", "synapses", SIGNED_COUNT];

/** The positions of source and target: two columns that belong together, or else any two. */
function endsIn(header: readonly string[]): number[] {
  const pairs = [...ENDS, ENDS_BY_ROW].map((names) => names.map((name) => columnOf(header, [name])));
  const anyOf = (end: 0 | 1) =>
    columnOf(
      header,
      ENDS.map((names) => names[end]),
    );
  return pairs.find((pair) => !pair.includes(-1)) ?? [anyOf(0), anyOf(1)];
}

const LAYOUT: Layout = {
  expects: "a header with columns such as pre_id, post_id and synapse_count, or only rows of those three numbers",
  isHeader: (header) => ![...endsIn(header), columnOf(header, COUNTS)].includes(-1),
  impliedBy: (row) =>
    row.length >= 3 && row.length <= 4 && row.every((cell) => /^\s*[+-]?[\d.]+(e[+-]?\d+)?\s*$/i.test(cell))
      ? ["pre", "post", "count", "sign"].slice(0, row.length)
      : undefined,
};

/** MaleCNS's own threshold. */
export const MALE_CNS_MIN_COUNT = 5;

export interface EdgeTable {
  /** By the roster's numbers. */
  list: EdgeList;
  hasSigns: boolean;
  rows: { read: number; electrical: number; unknown_neuron: number };
  /** For each source without a transmitter, its synapses by the transmitter that the rows name. */
  votes: Map<string, number>[];
}

interface EdgeOptions {
  dropUnknown: boolean;
  minCount: number;
  /** The rule for signs, if the user chose one. */
  signs?: string | undefined;
}

/** Whether the edges give their neurons by number, and not by name. */
export async function hasNumberedEnds(path: string): Promise<boolean> {
  const [sources = []] = await firstRows(path, LAYOUT, (header) => endsIn(header).slice(0, 1));
  return isNumbered(sources);
}

export async function readEdges(path: string, roster: Roster, options: EdgeOptions): Promise<EdgeTable> {
  const pairs = new Pairs();
  const table = {
    hasSigns: false,
    rows: { read: 0, electrical: 0, unknown_neuron: 0 },
    votes: [] as EdgeTable["votes"],
  };
  await readTable(path, LAYOUT, (header, cursor) => {
    const [pre = -1, post = -1] = endsIn(header);
    const count = columnOf(header, COUNTS);
    const sign = columnOf(header, ["sign", "excitatory"]);
    const product = sign < 0 ? columnOf(header, [SIGNED_COUNT]) : -1;
    const transmitter = columnOf(header, ["nt_type", "transmitter", "neurotransmitter"]);
    const kind = columnOf(header, ["type", "synapse_type", "connection_type"]);
    const byRow = pre === columnOf(header, [ENDS_BY_ROW[0]]);
    if (byRow && !roster.ids.isClosed)
      throw new Error("its edges give rows of a table of neurons; expected that table too");
    table.hasSigns = sign >= 0 || product >= 0;
    if (table.hasSigns && options.signs)
      throw new Error(`it gives its own signs, so the rule ${quote(options.signs)} would not apply; leave --signs out`);
    // MaleCNS lists each pair once, so its weak edges need not be held. A table by region repeats its pairs.
    const isByRegion = header.some((name) => /roi|neuropil|region/.test(name));
    const least = header[pre] === "body_pre" && roster.isMaleCns && !isByRegion ? options.minCount : 1;
    const ids = roster.ids.readerOf(cursor);
    const neuronIn = (cell: unknown) => {
      const number = byRow ? wholeIn(cell, "a neuron's row", 0, roster.ids.keys.length - 1) : ids.find(cell);
      if (number >= 0 || options.dropUnknown) return number;
      throw new RowError(`expected a listed neuron, got ${quote(textIn(cell))}; --drop-unknown leaves such edges out`);
    };
    const hasTransmitter = roster.ids.keys.map((_, number) => transmitter >= 0 && roster.hasTransmitter(number));
    return {
      columns: [...new Set([pre, post, count, sign, product, transmitter, kind])].filter((at) => at >= 0),
      take(row) {
        table.rows.read++;
        if (kind >= 0 && /^(electric|gap|[eg]j$)/i.test(textIn(row[kind]))) return void table.rows.electrical++;
        const signed = product < 0 ? 0 : wholeIn(row[product], "a signed count", -LIMITS.synapses, LIMITS.synapses);
        const given = count === product ? Math.abs(signed) : row[count];
        const synapses = wholeIn(given, "a whole count", 1, LIMITS.synapses);
        if (synapses < least) return;
        const source = neuronIn(row[pre]);
        const target = neuronIn(row[post]);
        if (source < 0 || target < 0) return void table.rows.unknown_neuron++;
        pairs.add(source, target, synapses, sign >= 0 ? wholeIn(row[sign], "a sign", -1, 1) : Math.sign(signed));
        if (transmitter < 0 || hasTransmitter[source]) return;
        const name = labelIn(row[transmitter]).toUpperCase();
        if (!name) return;
        const votes = table.votes[source] ?? new Map<string, number>();
        table.votes[source] = votes.set(name, (votes.get(name) ?? 0) + synapses);
      },
      end: ids.end,
    };
  });
  return { ...table, list: pairs.list };
}
