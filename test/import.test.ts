import { createHash } from "node:crypto";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { importConnectome } from "salticid";
import { expect, test } from "vitest";
import { decodeGraph, labelAt, sourceOf } from "../dist/connectome/graph.js";
import { fileWith, scratch } from "./support";

const [A, B, C] = ["720575940624963787", "720575940624963788", "18446744073709551615"];
const NEURONS = `neuron_id,source_dataset,cell_type,side,transmitter,role,annotation_confidence
${C},x,"leg, left",L,,motor,1\n${A},x,touch,L,ACH,sensory,1\n${B},x,relay,R,Glutamate,interneuron,1\n`;
const EDGES = `pre_id,post_id,synapse_count,sign,sign_provenance,confidence
${B},${C},7,-1,x,1\n${A},${B},2,1,x,1\n${C},${C},1,0,x,1\n${A},${B},3,1,x,1\n`;

async function imported(edges, neurons = [], options = {}) {
  const out = join(scratch(), "graph");
  const files = { edges: fileWith("edges.csv", edges), neurons: neurons.map((text) => fileWith("neurons.csv", text)) };
  const result = await importConnectome({ ...files, out, ...options });
  const graph = decodeGraph(readFileSync(out));
  const rows = Array.from(graph.targets, (post, edge) =>
    [sourceOf(graph, edge), post, graph.counts[edge], graph.signs[edge]].join(" "),
  );
  return { ...result, graph, rows };
}

test("FlyBrain's tables keep 64-bit ids, self-edges and given signs, and sum pairs before the minimum", async () => {
  const { graph, rows, unsigned_edges } = await imported(EDGES, [NEURONS]);
  expect([[...graph.ids].map(String), rows, unsigned_edges]).toEqual([
    [A, B, C],
    ["0 1 5 1", "1 2 7 -1", "2 2 1 0"],
    1,
  ]);
  expect([labelAt(graph, "type", 2), labelAt(graph, "role", 2)]).toEqual(["leg, left", "motor"]);
  expect((await imported(EDGES, [NEURONS], { minCount: 5 })).rows).toEqual(["0 1 5 1", "1 2 7 -1"]);
});

test("without signs the transmitter decides, by the rule chosen, and overrides are recorded", async () => {
  const plain = `${A} ${B} 9.0\n${B}  ${C} 1\n${C} ${A} 4\n`;
  const signs = async (options) => (await imported(plain, [NEURONS], options)).graph.signs.join();
  expect([await signs({}), await signs({ signs: "shiu" }), await signs({ unknownSign: 1 })]).toEqual([
    "1,0,0",
    "1,-1,0",
    "1,1,1",
  ]);
  const overrides = [{ neurons: { role: "motor" }, sign: -1 }];
  const { graph } = await imported(plain, [NEURONS], { overrides });
  expect([graph.signs.join(), graph.provenance.overrides]).toEqual(["1,0,-1", overrides]);
});

test("Codex's rows are summed over neuropils, and vote on their source's transmitter", async () => {
  const rows = ["1,2,AL,3,GABA", "1,2,MB,2,ACH", "1,3,MB,2,ACH", "2,1,AL,4,ACH", "2,3,AL,4,GABA"];
  const edges = gzipSync(`pre_root_id,post_root_id,neuropil,syn_count,nt_type\n${rows.join("\n")}`);
  expect((await imported(edges)).rows).toEqual(["0 1 5 1", "0 2 2 1", "1 0 4 0", "1 2 4 0"]);
  const labels = [
    "root_id,nt_type\n1,GABA\n2,ACH\n3,\n",
    "root_id,super_class,class,side\n3,descending,,left\n9,optic,,\n",
  ];
  const { graph } = await imported(edges, labels);
  expect([graph.signs.join(), labelAt(graph, "role", 2)]).toEqual(["-1,-1,1,1", "descending"]);
});

test.each([
  ["a BOM and CRLF", (text) => `\ufeff${text.replaceAll("\n", "\r\n")}`],
  ["UTF-16 and tabs", (text) => Buffer.from(`\ufeff${text.replace(/,(?! )/g, "\t")}`, "utf16le")],
  ["mixed line ends", (text) => text.replace("\n", "\r\n").replace(/\n(?=7)/, "\r")],
  ["semicolons and capitals", (text) => text.replace(/,(?! )/g, ";").replace(/^.*/, (header) => header.toUpperCase())],
  ["a title and blank rows", (text) => `Table 1, as exported\n\n${text.replaceAll("\n", "\n,,\n")}`],
])("tables with %s give the same graph", async (_, saved) => {
  const [clean, other] = [await imported(EDGES, [NEURONS]), await imported(saved(EDGES), [saved(NEURONS)])];
  expect([other.digest, other.graph.labels]).toEqual([clean.digest, clean.graph.labels]);
});

test.each([
  [`${EDGES}${A},5,1,1\n`, NEURONS, /edges.csv:6: expected a listed neuron, got "5"/],
  [`${EDGES}\n${A},${B},1,-1\n`, NEURONS, /edges.csv:7: expected the sign 1, which an earlier row/],
  [`${EDGES}${A},${B},2.5,1\n`, NEURONS, /edges.csv:6: expected a whole count .* got "2.5"/],
  [`${EDGES}${A},${B},1.000,1\n`, NEURONS, /edges.csv:6: .*could be in thousands/],
  [`${EDGES}${A},${B},2\n`, NEURONS, /edges.csv:6: expected a sign/],
  [`${EDGES}7.20576E+17,${B},2,1\n`, NEURONS, /edges.csv:6: .*a spreadsheet/],
  [EDGES, `${NEURONS}${A},x\n`, /neurons.csv:5: expected each id once/],
  [EDGES, `${NEURONS}18446744073709551616,x\n`, /neurons.csv:5: expected an unsigned 64-bit id/],
  ["size,left,right\n1,2,3\n", NEURONS, /edges.csv: expected a header with columns/],
  [gzipSync(EDGES).subarray(0, 70), NEURONS, /edges.csv: unexpected end of file/],
])("a bad table is named with its line, and leaves nothing (%#)", async (edges, neurons, message) => {
  const out = join(scratch(), "graph");
  const options = { edges: fileWith("edges.csv", edges), neurons: [fileWith("neurons.csv", neurons)], out };
  await expect(importConnectome(options)).rejects.toThrow(message);
  expect(existsSync(out)).toBe(false);
});

test("sources are checked against sums, and a snapshot is never overwritten", async () => {
  const sums = (text) => fileWith("SUMS", `${createHash("sha256").update(text).digest("hex")}  data/edges.csv\n`);
  const { out, provenance } = await imported(EDGES, [], { sums: sums(EDGES) });
  expect(provenance.sums_checked).toBe(true);
  await expect(imported(EDGES, [], { sums: sums("other") })).rejects.toThrow(/edges.csv has the SHA-256/);
  await expect(imported(EDGES, [], { out })).rejects.toThrow(/expected a new file/);
});
