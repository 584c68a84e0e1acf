// Makes a snapshot of a connectome from its published tables.

import { existsSync } from "node:fs";
import { basename, dirname } from "node:path";
import * as z from "zod";
import { LIMITS } from "../../config/limits.js";
import { readTextFile } from "../../config/node/text-file.js";
import { choice, flag, parse, section, text, whole } from "../../config/parsing.js";
import { beneath, ConfigError, SalticidError } from "../../errors.js";
import { buildGraph, encodeGraph, type Graph, labelAt } from "../../spiking/graph.js";
import { select, selectorSchema } from "../../spiking/selector.js";
import { isFile, recordOfFile, writeWhole } from "../../store/files.js";
import { VERSION } from "../../version.js";
import { hasNumberedEnds, MALE_CNS_MIN_COUNT, readEdges } from "./edges.js";
import { Roster } from "./neurons.js";

const CONSERVATIVE: Record<string, number> = { acetylcholine: 1, ach: 1, gaba: -1, histamine: -1, hist: -1 };
const AMINES = ["dopamine", "serotonin", "octopamine", "da", "ser", "5ht", "5-ht", "oct"].map(
  (name) => [name, 1] as const,
);
const SIGN_RULES = {
  conservative: new Map(Object.entries(CONSERVATIVE)),
  shiu: new Map([...Object.entries({ ...CONSERVATIVE, glutamate: -1, glut: -1, glu: -1 }), ...AMINES]),
};

const sign = whole(-1, 1);

export const TABLE_KEYS = {
  edges: text(),
  /** The first lists the neurons, and the others add labels. */
  neurons: z.array(text()).default([]),
  /** For a table without signs; conservative if not given. */
  signs: choice(["conservative", "shiu"]).optional(),
  /** For neurons whose transmitter decides nothing. */
  unknownSign: sign.default(0),
  /** Later ones win. */
  overrides: z.array(section({ neurons: selectorSchema, sign })).default([]),
  minCount: whole(1, LIMITS.synapses).optional(),
  dropUnknown: flag().default(false),
  /** A file in the form that sha256sum writes. */
  sums: text().optional(),
  dataset: text().optional(),
  licence: text().optional(),
  /** What the graph must come to. */
  expect: section({ neurons: whole(1, LIMITS.neurons), edges: whole(1, LIMITS.edges) }).optional(),
};

const optionsSchema = section({ ...TABLE_KEYS, out: text().min(1) });

export type ImportOptions = z.input<typeof optionsSchema>;

export interface ImportResult {
  out: string;
  bytes: number;
  digest: string;
  neurons: number;
  edges: number;
  synapses: number;
  /** These are kept, and carry nothing. */
  unsigned_edges: number;
  /** Those that the sign rule was asked about, and does not know. */
  unknown_transmitters: string[];
  /** The names that neurons can be chosen by. */
  labels: string[];
  provenance: Graph["provenance"];
}

async function hashSources(paths: readonly string[], sums: string | undefined) {
  const lines = sums === undefined ? [] : [...readTextFile(sums).matchAll(/^\s*([\da-f]{64})\s+\*?(.+?)\s*$/gim)];
  const sources = [];
  for (const path of paths) {
    if (!isFile(path)) throw new SalticidError("BAD_FILE", `${path}: no such file`);
    const [file, record] = [basename(path), await recordOfFile(path)];
    const listed = lines
      .filter(([, , name]) => name?.split(/[\\/]/).at(-1) === file)
      .map(([, sum]) => sum?.toLowerCase());
    if (sums !== undefined && !listed.includes(record.sha256))
      throw new SalticidError(
        "BAD_FILE",
        `${path} has the SHA-256 ${record.sha256}, and ${sums} expects ${listed[0] ?? "no file of that name"}`,
      );
    sources.push({ file, ...record });
  }
  return sources;
}

/** A tie leaves it unknown. */
function commonest(votes: Map<string, number>): string {
  const [first, second] = [...votes].sort(([, a], [, b]) => b - a);
  return first && first[1] !== second?.[1] ? first[0] : "";
}

/** The graph of some tables, in memory. */
export async function assembleGraph(given: Omit<ImportOptions, "out">): Promise<Graph> {
  const {
    edges,
    neurons: neuronFiles,
    sums,
    dataset,
    licence,
    expect,
    ...settings
  } = parse(section(TABLE_KEYS), given);
  const sources = await hashSources([edges, ...neuronFiles], sums);
  const roster = new Roster();
  for (const path of neuronFiles) await roster.read(path, settings.dropUnknown, () => hasNumberedEnds(edges));
  const minCount = settings.minCount ?? (roster.isMaleCns ? MALE_CNS_MIN_COUNT : 1);
  const dropUnknown = settings.dropUnknown || roster.isMaleCns;
  const { list, hasSigns, rows, votes } = await readEdges(edges, roster, { ...settings, minCount, dropUnknown });
  if (!list.count.some((count) => count >= minCount)) {
    const wanted = minCount > 1 ? ` of ${minCount} synapses or more` : "";
    throw new SalticidError("BAD_FILE", `${edges}: expected at least one edge${wanted}, got none`);
  }
  votes.forEach((own, number) => {
    roster.setTransmitter(number, commonest(own));
  });

  const { indexOf, ...neurons } = roster.sorted();
  const rule = settings.signs ?? "conservative";
  const signOf = Int8Array.from(
    neurons.ids.keys(),
    (neuron) => SIGN_RULES[rule].get(labelAt(neurons, "transmitter", neuron).toLowerCase()) ?? settings.unknownSign,
  );
  const isOverridden = new Uint8Array(signOf.length);
  settings.overrides.forEach((override, at) => {
    for (const neuron of beneath(["overrides", at], () => select(neurons, override.neurons))) {
      signOf[neuron] = override.sign;
      isOverridden[neuron] = 1;
    }
  });
  for (let edge = 0; edge < list.pre.length; edge++) {
    const source = indexOf[list.pre[edge] as number] as number;
    list.pre[edge] = source;
    list.post[edge] = indexOf[list.post[edge] as number] as number;
    list.sign[edge] =
      hasSigns && !isOverridden[source] ? list.sign[edge] || settings.unknownSign : (signOf[source] as number);
  }
  const provenance = {
    dataset: dataset ?? null,
    licence: licence ?? null,
    sources,
    sums_checked: sums !== undefined,
    sign_rule: hasSigns ? "given" : rule,
    unknown_sign: settings.unknownSign,
    overrides: settings.overrides,
    min_count: minCount,
    rows,
    neuron_tables: roster.tables,
    salticid: VERSION,
  };
  const graph = buildGraph({ ...neurons, provenance }, list, minCount);
  if (!expect || (expect.neurons === graph.ids.length && expect.edges === graph.targets.length)) return graph;
  const found = `${graph.ids.length} and ${graph.targets.length}`;
  throw new SalticidError(
    "BAD_FILE",
    `${edges}: expected ${expect.neurons} neurons and ${expect.edges} edges, got ${found}`,
  );
}

export function requireNewFile(out: string): void {
  if (existsSync(out)) throw new ConfigError(["out"], `expected a new file, got ${out}, which exists`);
  if (!existsSync(dirname(out))) throw new ConfigError(["out"], `expected a file in a folder that exists, got ${out}`);
}

export async function importConnectome(given: ImportOptions): Promise<ImportResult> {
  const { out, ...options } = parse(optionsSchema, given);
  requireNewFile(out);
  const graph = await assembleGraph(options);
  const { bytes } = await writeWhole(out, encodeGraph(graph));
  let [synapses, unsigned] = [0, 0];
  for (let edge = 0; edge < graph.counts.length; edge++) {
    synapses += graph.counts[edge] as number;
    unsigned += graph.signs[edge] === 0 ? 1 : 0;
  }
  return {
    out,
    bytes,
    digest: graph.digest,
    neurons: graph.ids.length,
    edges: graph.targets.length,
    synapses,
    unsigned_edges: unsigned,
    unknown_transmitters: (graph.labels.transmitter?.values ?? []).filter(
      (name) =>
        name &&
        graph.provenance.sign_rule !== "given" &&
        !SIGN_RULES[options.signs ?? "conservative"].has(name.toLowerCase()),
    ),
    labels: Object.keys(graph.labels),
    provenance: graph.provenance,
  };
}
