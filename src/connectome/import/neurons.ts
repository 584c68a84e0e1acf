// The neurons of an import, and their labels, from tables in any of the known shapes.

import { basename } from "node:path";
import * as z from "zod";
import { readConfigFile } from "../../config/node/config-file.js";
import { quote, SalticidError, unreadable } from "../../errors.js";
import { type Graph, LABELS, type Label, type LabelName, labelOf, plainName } from "../../spiking/graph.js";
import { roleOf } from "../../spiking/roles.js";
import { detached, labelIn, RowError, textIn } from "./cells.js";
import { Ids, isNumbered } from "./ids.js";
import { type Cursor, columnOf, type Layout, type RowReader } from "./layout.js";
import { firstRows, readTable } from "./table.js";
import { wormClasses } from "./worm.js";

const ID_COLUMNS = [
  ...["neuron_id", "root_id", "pt_root_id", "bodyid", "body", "cell_id", "node_id", "skeleton_id", "skid", "id"],
  ...["neuron", "cell", "name"],
];
/** What pandas and R call a table's index, once it has been saved and read again. */
const INDEX_COLUMNS = ["unnamed:_0", "__index_level_0__"];

/** A standard label is the first of its columns that is not empty. */
const LABEL_COLUMNS: Record<LabelName, string[]> = {
  name: ["name"],
  type: ["cell_type", "primary_type", "primary_cell_type", "type", "merge_class"],
  class: ["class", "cell_class", "class1"],
  superclass: ["superclass", "simple_group"],
  side: ["side", "soma_side", "root_side", "hemisphere"],
  role: ["role"],
  transmitter: [
    ...["transmitter", "neurotransmitter", "nt_type", "consensus_nt"],
    ...["predicted_nt_type", "predicted_nt", "top_nt", "verified_nt_type"],
  ],
};

/** The columns that may hold the ids, best first. An index without a name comes last. */
function idColumnsIn(header: readonly string[]): number[] {
  const index = header[0] === "" && header.some(Boolean) ? 0 : columnOf(header, INDEX_COLUMNS);
  return [...ID_COLUMNS.map((name) => columnOf(header, [name])), index].filter((at) => at >= 0);
}

const LAYOUT: Layout = {
  expects: "a header with a column of ids, such as neuron_id, root_id or bodyId",
  isHeader: (header) => idColumnsIn(header).length > 0,
};

/**
 * The best column that has numbers if the edges have, and names if they have. In `,name`, the larva's ids are the
 * index, whereas a table of named neurons from pandas has only its rows' numbers there.
 */
async function findIdColumn(path: string, header: string[], wantsNumbers: () => Promise<boolean>): Promise<number> {
  const columns = idColumnsIn(header);
  const isIndex = (at: number) => columnOf([header[at] ?? ""], ID_COLUMNS) < 0;
  if (columns.length === 1 && !columns.some(isIndex)) return columns[0] as number;
  const samples = await firstRows(path, LAYOUT, () => columns);
  const numbers = columns.length === 1 || (await wantsNumbers());
  const best = Math.max(
    0,
    samples.findIndex((cells) => cells.some(labelIn) && isNumbered(cells) === numbers),
  );
  const [column = 0, cells = []] = [columns[best], samples[best]];
  const rival = header.find((name, at) => !columns.includes(at) && /(^|_)id$|[^aeiou]id$/.test(name));
  const start = Number(cells[0]);
  if (isIndex(column) && rival && start <= 1 && cells.every((cell, row) => Number(cell) === start + row))
    throw new Error(
      `the ids could be in ${quote(rival)}, or in the column without a name, which only counts the rows; name the right one neuron_id`,
    );
  return column;
}

/** Each label's name, and the columns that fill it: the standard ones, and then every column under its own name. */
function labelsIn(header: readonly string[], id: number, areNames: boolean): [name: string, columns: number[]][] {
  const standard = LABELS.map((name): [string, number[]] => [
    name,
    // Named neurons have their ids for names.
    name === "name" && areNames
      ? []
      : LABEL_COLUMNS[name].map((own) => columnOf(header, [own])).filter((at) => at >= 0),
  ]);
  const others = header.flatMap((column, at): typeof standard => {
    const plain = plainName(column);
    const namesake = standard.find(([name]) => name === plain);
    if (at === id || plain === "" || namesake?.[1][0] === at) return [];
    const isTaken = namesake !== undefined || plain === "id" || plain === "evidence";
    return [[isTaken ? `${plain}_column` : column.replace(/^_+/, ""), [at]]];
  });
  return [...standard, ...others].filter(([, columns]) => columns.length > 0);
}

/** One label, by the neurons' numbers. Each value is held once. */
class LabelColumn {
  readonly #values = [""];
  readonly #codeOf = new Map([["", 0]]);
  #codes = new Uint32Array(1024);

  constructor(readonly name: string) {}

  get isEmpty(): boolean {
    return this.#values.length === 1;
  }

  at(number: number): string {
    return this.#values[this.#codes[number] ?? 0] as string;
  }

  set(number: number, value: string): void {
    if (number >= this.#codes.length) {
      const larger = new Uint32Array(2 * number);
      larger.set(this.#codes);
      this.#codes = larger;
    }
    let code = this.#codeOf.get(value);
    if (code === undefined) {
      const own = detached(value);
      code = this.#values.push(own) - 1;
      this.#codeOf.set(own, code);
    }
    this.#codes[number] = code;
  }

  inOrder(numbers: Uint32Array): Label {
    const codes = numbers.map((number) => this.#codes[number] ?? 0);
    // A value that no neuron has must not be there to select.
    const newCodes = new Int32Array(this.#values.length).fill(-1);
    const values: string[] = [];
    for (let index = 0; index < codes.length; index++) {
      const code = codes[index] as number;
      if (newCodes[code] === -1) newCodes[code] = values.push(this.#values[code] as string) - 1;
      codes[index] = newCodes[code] as number;
    }
    return { values, codes };
  }
}

const owmetaSchema = z.object({
  neuron_info: z.record(
    z.string(),
    z.tuple([z.unknown(), z.array(z.string()), z.unknown(), z.array(z.string())], z.unknown()),
  ),
});

/** What became of one table of neurons. */
export interface TableRecord {
  file: string;
  /** The graph's neurons that it has a row for. */
  neurons: number;
  /** Its rows of others. */
  left_out: number;
  /** Its labels for which an earlier table had given another value. */
  overruled: number;
}

export class Roster {
  readonly ids = new Ids();
  readonly tables: TableRecord[] = [];
  /** Whether the neurons were listed by MaleCNS's table, of which only a selection is used. */
  isMaleCns = false;
  readonly #labels = new Map<string, LabelColumn>();

  /** The first file lists the neurons. Others only add labels to those. */
  async read(path: string, dropUnknown: boolean, edgesHaveNumbers: () => Promise<boolean>): Promise<void> {
    const { ids } = this;
    if (/\.json$/i.test(path)) this.#readOwmeta(path, dropUnknown);
    else
      await readTable(path, LAYOUT, async (header, cursor) => {
        const id = await findIdColumn(path, header, ids.isClosed ? async () => !ids.areNames : edgesHaveNumbers);
        return this.#reading(path, header, id, cursor, dropUnknown);
      });
    ids.isClosed = true;
  }

  hasTransmitter(number: number): boolean {
    return !/^(|unknown|unclear|unk)$/i.test(this.#labels.get("transmitter")?.at(number) ?? "");
  }

  setTransmitter(number: number, transmitter: string): void {
    if (transmitter) this.#label("transmitter").set(number, transmitter);
  }

  /** By ascending id. Named neurons are numbered in the order of their names. `indexOf` maps the numbers so far. */
  sorted(): Pick<Graph, "ids" | "labels"> & { indexOf: Int32Array } {
    const { keys, areNames } = this.ids;
    const [superclass, role] = [this.#label("superclass"), this.#label("role")];
    if (!superclass.isEmpty)
      for (const number of keys.keys()) if (!role.at(number)) role.set(number, roleOf(superclass.at(number)));
    const keyAt = (number: number) => keys[number] as string;
    const order = Uint32Array.from(keys.keys()).sort(
      (a, b) => (areNames ? 0 : keyAt(a).length - keyAt(b).length) || (keyAt(a) < keyAt(b) ? -1 : 1),
    );
    const indexOf = new Int32Array(keys.length);
    for (const [index, number] of order.entries()) indexOf[number] = index;
    const filled = [...this.#labels.values()].filter((label) => !label.isEmpty);
    const labels = Object.fromEntries(filled.map((label) => [label.name, label.inOrder(order)]));
    if (areNames) labels.name = labelOf(Array.from(order, keyAt));
    const ids = BigUint64Array.from(order, (number, index) => BigInt(areNames ? index : keyAt(number)));
    return { ids, labels, indexOf };
  }

  #label(name: string): LabelColumn {
    const label = this.#labels.get(plainName(name)) ?? new LabelColumn(name);
    this.#labels.set(plainName(name), label);
    return label;
  }

  #reading(path: string, header: string[], id: number, cursor: Readonly<Cursor>, dropUnknown: boolean): RowReader {
    const { ids } = this;
    const isListing = !ids.isClosed;
    const selectedBy = isListing && header[id] === "bodyid" ? header.indexOf("superclass") : -1;
    this.isMaleCns ||= selectedBy >= 0;
    const record = { file: basename(path), neurons: 0, left_out: 0, overruled: 0 };
    this.tables.push(record);
    const reader = ids.readerOf(cursor);
    const seen: boolean[] = [];
    let stranger: { id: string; row: number } | undefined;
    let labels: { label: LabelColumn; columns: number[] }[] | undefined;
    return {
      columns: [...header.keys()],
      take: (row) => {
        if (selectedBy >= 0 && !/^(?!.*tbc)./.test(labelIn(row[selectedBy]))) return void record.left_out++;
        const cell = row[id];
        if (typeof cell === "string" && header[id] && cell.trim().toLowerCase() === header[id] && ids.areNames)
          throw new RowError("expected a neuron, got the header again");
        const number = reader.find(cell);
        if (number < 0) {
          stranger ??= { id: textIn(cell), row: cursor.row };
          return void record.left_out++;
        }
        if (seen[number]) throw new RowError(`expected each id once, got ${textIn(cell)} again`);
        seen[number] = true;
        record.neurons++;
        labels ??= labelsIn(header, id, ids.areNames).map(([name, columns]) => ({ label: this.#label(name), columns }));
        for (const { label, columns } of labels) {
          let value = "";
          for (const at of columns) value ||= labelIn(row[at]);
          if (!value) continue;
          if (!label.at(number)) label.set(number, value);
          else if (label.at(number) !== value) record.overruled++;
        }
      },
      end: () => {
        reader.end();
        const unlabelled = ids.keys.length - record.neurons;
        // A table of more neurons, or of fewer, is usual. One that has others in place of ours is of another release.
        if (stranger && unlabelled > 0 && (record.neurons === 0 || !(dropUnknown || this.isMaleCns)))
          throw new RowError(
            `expected a listed neuron, got ${quote(stranger.id)}. ${record.left_out} of this table's ids are not listed, ` +
              `and it lacks ${unlabelled} that are; is it of another release?` +
              (record.neurons > 0 ? " --drop-unknown uses the rest" : ""),
            stranger.row,
          );
        if (record.neurons === 0) throw new Error("expected at least one neuron, got none");
      },
    };
  }

  /** OpenWorm's labels, in which a neuron may have several roles and transmitters. */
  #readOwmeta(path: string, dropUnknown: boolean): void {
    const { data } = owmetaSchema.safeParse(readConfigFile(path).value);
    if (!data) throw new SalticidError("BAD_FILE", `${path}: expected a table, or owmeta's JSON with its neuron_info`);
    try {
      const reading = this.#reading(path, ["neuron", "role", "transmitter", "type"], 0, { row: 0 }, dropUnknown);
      const classOf = wormClasses(Object.keys(data.neuron_info));
      for (const [name, [, roles, , transmitters]] of Object.entries(data.neuron_info))
        reading.take([name, roles.toSorted().join("+"), transmitters.toSorted().join("+"), classOf(name)]);
      reading.end?.();
    } catch (cause) {
      throw unreadable(path, cause);
    }
  }
}
