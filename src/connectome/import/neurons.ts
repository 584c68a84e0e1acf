// The neurons of an import, and their labels, from tables in any of the known shapes.

import * as z from "zod";
import { LIMITS } from "../../config/limits.js";
import { readConfigFile } from "../../config/node/config-file.js";
import { quote, SalticidError } from "../../errors.js";
import { type Graph, LABELS, type LabelName, labelOf } from "../graph.js";
import { columnOf, RowError, readTable, textIn } from "./table.js";

const ID_COLUMNS = ["neuron_id", "root_id", "bodyid", "body", "id", "", "neuron", "name"];

/** A label is the first of its columns that is not empty. */
const LABEL_COLUMNS: Record<LabelName, string[]> = {
  name: ["name"],
  type: ["cell_type", "primary_type", "type", "merge_class"],
  class: ["class", "class1"],
  superclass: ["superclass", "super_class", "simple_group"],
  side: ["side", "somaside", "rootside", "hemisphere"],
  role: ["role"],
  transmitter: ["transmitter", "nt_type", "consensus_nt"],
};

const ROLES: [RegExp, string][] = [
  [/(^|_)sensor(y|ies)$/, "sensory"],
  [/^(vnc_)?motor$/, "motor"],
  [/^(descending(_neuron)?|dvncs)$/, "descending"],
  [/^ascending(s|_neuron)?$/, "ascending"],
  [/./, "interneuron"],
];

const owmetaSchema = z.object({
  neuron_info: z.record(
    z.string(),
    z.tuple([z.unknown(), z.array(z.string()), z.unknown(), z.array(z.string())], z.unknown()),
  ),
});

/** An id without leading zeros, or a name. */
function keyOf(cell: unknown): string {
  const text = textIn(cell);
  const digits = /^0*(\d+)(\.0*)?$/.exec(text)?.[1];
  if (digits && BigInt(digits) < 2n ** 64n && (typeof cell !== "number" || Number.isSafeInteger(cell))) return digits;
  if (/^[\d.,]+e\+?\d+$/i.test(text) || typeof cell === "number")
    throw new RowError(`expected a whole id, got ${quote(text)}; a spreadsheet or a float column has lost its digits`);
  if (!/\p{L}/u.test(text)) throw new RowError(`expected an unsigned 64-bit id or a name, got ${quote(text)}`);
  return text;
}

/** Until `sorted`, neurons are numbered in the order they are met. */
export class Roster {
  readonly keys: string[] = [];
  readonly labels: Partial<Record<LabelName, string[]>> = {};
  /** Whether a file has listed them all, so that any other is unknown. */
  isClosed = false;
  /** Whether that was MaleCNS's, of which only a selection is used. */
  isMaleCns = false;
  readonly #numbers = new Map<string, number>();

  /** Gives −1 for an unknown one. */
  find(cell: unknown): number {
    const known = this.#numbers.get(typeof cell === "string" ? cell : String(cell));
    if (known !== undefined) return known;
    if (this.isClosed && typeof cell === "bigint") return -1;
    const key = keyOf(cell);
    // The worm's edges write DD01 where its labels write DD1.
    return (
      this.#numbers.get(key) ??
      (this.isClosed ? (this.#numbers.get(key.replace(/(?<=\D)0+(?=\d)/, "")) ?? -1) : this.#add(key))
    );
  }

  /** The first file lists the neurons, if `listing`. Others only add labels to those that are known. */
  async read(path: string, listing: boolean): Promise<void> {
    const labelled = new Set<number>();
    const take = (id: unknown, labelOf: (name: LabelName) => string) => {
      const number = this.find(id);
      if (number < 0) return;
      if (labelled.size === labelled.add(number).size)
        throw new RowError(`expected each id once, got ${textIn(id)} again`);
      for (const name of LABELS) {
        const value = labelOf(name);
        if (value) this.label(name)[number] ||= value;
      }
    };
    if (/\.json$/i.test(path)) this.#readOwmeta(path, take);
    else
      await readTable(path, {
        expects: `a header with a column of ids, such as ${ID_COLUMNS.slice(0, 3).join(", ")}`,
        begin: (header) => {
          const id = columnOf(header, ID_COLUMNS);
          if (id < 0 || !header.some(Boolean) || (header[id] === "" && id > 0)) return undefined;
          const positions = new Map(
            LABELS.map((name) => [name, LABEL_COLUMNS[name].map((own) => header.indexOf(own)).filter((at) => at >= 0)]),
          );
          const selects = listing && header[id] === "bodyid" && header.includes("superclass");
          this.isMaleCns ||= selects;
          return {
            columns: [id, ...[...positions.values()].flat()],
            take: (row) => {
              const labelOf = (name: LabelName) =>
                (positions.get(name) ?? []).map((at) => textIn(row[at])).find(Boolean) ?? "";
              if (!selects || /^(?!.*tbc)./.test(labelOf("superclass"))) take(row[id], labelOf);
            },
          };
        },
      });
    this.isClosed = true;
  }

  label(name: LabelName): string[] {
    this.labels[name] ??= [];
    return this.labels[name];
  }

  /** By ascending id. Named neurons are numbered in the order of their names. `indexOf` maps the numbers so far. */
  sorted(): Pick<Graph, "ids" | "labels"> & { indexOf: Int32Array } {
    const { keys } = this;
    const named = keys.some((key) => !/^\d+$/.test(key));
    if (named) this.labels.name = keys;
    for (const [number, superclass] of (this.labels.superclass ?? []).entries())
      this.label("role")[number] ||=
        ROLES.find(([pattern]) => pattern.test(superclass?.toLowerCase() ?? ""))?.[1] ?? "";
    const order = keys.map((key, number) => ({ key, number }));
    order.sort((a, b) => (named ? 0 : a.key.length - b.key.length) || (a.key < b.key ? -1 : 1));
    const indexOf = new Int32Array(keys.length);
    for (const [index, { number }] of order.entries()) indexOf[number] = index;
    const labels = Object.entries(this.labels).map(([name, texts]) => [
      name,
      labelOf(order.map(({ number }) => texts[number] ?? "")),
    ]);
    const ids = BigUint64Array.from(order, ({ key }, index) => BigInt(named ? index : key));
    return { ids, labels: Object.fromEntries(labels), indexOf };
  }

  #add(key: string): number {
    if (this.keys.length === LIMITS.neurons) throw new RowError(`expected at most ${LIMITS.neurons} neurons, got more`);
    // A piece of a string would keep the whole chunk that it was read in alive.
    const own = Buffer.from(key).toString();
    this.#numbers.set(own, this.keys.length);
    return this.keys.push(own) - 1;
  }

  /** OpenWorm's labels. A neuron with several transmitters has none that is known. */
  #readOwmeta(path: string, take: (id: string, labelOf: (name: LabelName) => string) => void): void {
    const { data } = owmetaSchema.safeParse(readConfigFile(path).value);
    if (!data) throw new SalticidError("BAD_FILE", `${path}: expected a table, or owmeta's JSON with its neuron_info`);
    for (const [name, [, roles, , transmitters]] of Object.entries(data.neuron_info)) {
      const labels: Partial<Record<LabelName, string>> = {
        role: roles.toSorted().join("+"),
        transmitter: transmitters.toSorted().join("+"),
      };
      take(name, (label) => labels[label] ?? "");
    }
  }
}
