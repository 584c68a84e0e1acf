import { createHash } from "node:crypto";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import * as fc from "fast-check";
import { importConnectome, runExperiment } from "salticid";
import { expect, test } from "vitest";
import { decodeGraph, labelAt, sourceOf } from "../dist/spiking/graph.js";
import { select, selectorSchema, withRole } from "../dist/spiking/selector.js";
import { check, fileWith, scratch } from "./support";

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
  const labels = ["root_id,nt_type\n1,GABA\n2,ACH\n3,\n", "root_id,super_class,class,side\n3,descending,,left\n"];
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
  [`${EDGES}${A},5,1,1,x,1\n`, NEURONS, /edges.csv:6: expected a listed neuron, got "5"/],
  [`${EDGES}\n${A},${B},1,-1,x,1\n`, NEURONS, /edges.csv:7: expected the sign 1, which an earlier row/],
  [`${EDGES}${A},${B},2.5,1,x,1\n`, NEURONS, /edges.csv:6: expected a whole count .* got "2.5"/],
  [`${EDGES}${A},${B},1.000,1,x,1\n`, NEURONS, /edges.csv:6: .*could be in thousands/],
  [`${EDGES}${A},${B},2,,x,1\n`, NEURONS, /edges.csv:6: expected a sign/],
  [`${EDGES}7.20576E+17,${B},2,1,x,1\n`, NEURONS, /edges.csv:6: .*a spreadsheet/],
  [EDGES, `${NEURONS}${A},x,,,,,\n`, /neurons.csv:5: expected each id once/],
  [EDGES, `${NEURONS}18446744073709551616,x,,,,,\n`, /neurons.csv:5: expected an unsigned 64-bit id/],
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

const PLAIN = "pre,post,count\n";
const labelsOf = (graph, name) => Array.from(graph.ids, (_, neuron) => labelAt(graph, name, neuron));
const chosen = (graph, selector) => [...select(graph, selectorSchema.parse(selector))];
const latin1 = (text) => Buffer.from(text, "latin1");
const chain = (ids) => PLAIN + ids.map((id, at) => `${id},${ids[(at + 1) % ids.length]},1\n`).join("");
const LONG_IDS = Array.from({ length: 3000 }, (_, at) => 720575940600000001n + BigInt(at) * 7919n);

test.each([
  ...["NA", "NaN", "None", "null", "<NA>", "#N/A", "#REF!", ""].flatMap((id) => [
    [`${PLAIN}1,2,3\n${id},2,3\n`, /:3: expected an unsigned 64-bit id or a name/],
    [`${PLAIN}a,b,3\n${id},b,3\n`, /:3: expected an unsigned 64-bit id or a name/],
    [`${id},2,3\n1,2,3\n2,3,4\n`, /:1: expected 3 numbers/],
  ]),
  [`${PLAIN}1,2,3\n2,l2,3\n`, /:3: expected a number for an id, as the first is "1", got "l2"/],
  [`${PLAIN}1,2,1,200\n`, /:2: expected 3 cells, one for each column, got 4/],
  ["pre,post,count,\n1,2,3,\n1,3,1,200\n", /:3: expected 3 cells/],
  ["pre,post,count,note\n1,2,3,\n1,3,1,200,\n", /:3: expected 4 cells/],
  ["pre,post,count,note\n1,2,3,x\n1,3,1", /:3: expected 4 cells/],
  ["1 2 3\n1 3 1 200\n2 3 1\n", /:2: expected 3 cells/],
  ["1 2\n1 3 1\n2 3 1\n", /:1: expected 3 numbers/],
  ["1,2,x\n1,3,1\n2,3,1\n", /:1: expected 3 numbers/],
  [`1,3,1\n${PLAIN}1,2,3\n`, /:[12]: expected/],
  [`${PLAIN}1,2,3\n#1,3,3\n`, /:3: expected an unsigned/],
  [`${PLAIN}1,2,0x10\n`, /:2: expected a whole count/],
  ['pre,post,count,note\n1,2,3,"two\nlines"\n1,3,x,\n', /:4: expected a whole count/],
  ["pre,post,count,Count\n1,2,3,4\n", /expected each column once, got "count" twice/],
  [`${PLAIN}1,720575940624963840.0,3\n`, /:2: .*lost its digits/],
  [`${PLAIN}720575940624963000,720575940624963000,3\n`, /:2: .*lost its digits/],
  [chain(LONG_IDS.slice(0, 3).map((id) => BigInt(Number(id)))), /:2: .*lost its digits/],
  [chain(LONG_IDS.slice(1, 9).map(Number)), /lost its digits/],
  [chain(LONG_IDS.map((id, at) => (at % 50 ? id : id - (id % 1000n)))), /:2: .*lost its digits/],
  [latin1(`${PLAIN}a,b,1\ncellé,cellè,3\n`), /:3: expected UTF-8/],
  [gzipSync(latin1(`${PLAIN}${"a,b,1\r\n".repeat(20000)}cellé,b,3\n`)), /:20002: expected UTF-8/],
  [Buffer.from("count,pre,post\n1,a,é").subarray(0, -1), /:2: expected UTF-8/],
])("a row that cannot be read whole is refused by its line (%#)", (edges, message) =>
  expect(imported(edges)).rejects.toThrow(message),
);

test.each([
  "# made on Monday\n1 2 3\n# the rest\n2 3 4\n",
  "# post pre count\n2 1 3\n3 2 4\n",
  "Synapses from source to target by weight\npre,post,count\n1,2,3\n2,3,4\n",
  "pre,post,count\n1,2,3,\n2,3,4,\n",
  '"","pre","post","count"\n"1",1,2,3\n"2",2,3,4e+00\n',
  "source,from,to,weight\n7,1,2,3\n7,2,3,4\n",
])("%j has two edges", async (edges) => expect((await imported(edges)).rows).toEqual(["0 1 3 0", "1 2 4 0"]));

test("long ids that are round by chance are kept, but rounded ones are not dropped as unknown", async () => {
  expect(LONG_IDS.filter((id) => id % 1000n === 0n)).toHaveLength(3);
  expect([...(await imported(chain(LONG_IDS))).graph.ids]).toEqual(LONG_IDS);
  const cut = chain(LONG_IDS.map((id) => id - (id % 1000n)));
  await expect(imported(cut, [`id\n${LONG_IDS.join("\n")}`], { dropUnknown: true })).rejects.toThrow(/lost its digits/);
});

test("a cell more or less in any row is refused at that row", () =>
  check(
    fc.property(fc.constantFrom(",", "\t", ";", " "), fc.nat(5), fc.boolean(), async (delimiter, bad, more) => {
      const rows = Array.from({ length: 6 }, (_, at) => [at, at + 1, 2, 9].slice(0, at !== bad ? 3 : more ? 4 : 2));
      const text = [["pre", "post", "count"], ...rows].map((row) => row.join(delimiter)).join("\n");
      await expect(imported(text)).rejects.toThrow(`edges.csv:${bad + 2}: expected 3 cells`);
    }),
    30,
  ));

test.each(["neuron", "cell_id", "name", "Root ID"])("the column %s wins over pandas' index", async (column) => {
  const neurons = `Neuron table\n,${column},cell_type,transmitter\n0,2,c,GABA\n1,0,a,ACH\n2,1,b,NA\n`;
  const { graph } = await imported(`${PLAIN}0,1,1\n1,2,1\n2,0,1\n`, [neurons]);
  expect([labelsOf(graph, "type").join(), graph.signs.join()]).toEqual(["a,b,c", "1,0,-1"]);
});

test("of an index and names, the ids are what the edges use", async () => {
  const neurons = ",name,cell_type\n29,KC 0,kc\n7,APL,apl\n";
  const [numbered, named] = [await imported("29 7 1", [neurons]), await imported(`${PLAIN}KC 0,APL,1`, [neurons])];
  expect([[...numbered.graph.ids], numbered.rows, named.rows]).toEqual([[7n, 29n], ["1 0 1 0"], ["1 0 1 0"]]);
  for (const { graph } of [numbered, named]) expect(labelsOf(graph, "name")).toEqual(["APL", "KC 0"]);
  await expect(imported("0 1 1", [",segment_id\n0,1\n1,0\n"])).rejects.toThrow(/the ids could be in "segment_id"/);
});

test("a label table of another release is refused, and one of more or fewer neurons is counted", async () => {
  const withLabels = (ids, options) =>
    imported("1 2 1", ["id\n1\n2\n3\n", `id,class\n${ids.map((id) => `${id},x\n`).join("")}`], options);
  const counted = async (...given) => (await withLabels(...given)).provenance.neuron_tables[1];
  await expect(withLabels([1, 2, 9])).rejects.toThrow(/neurons.csv:4: .*"9".*another release/);
  await expect(withLabels([8, 9], { dropUnknown: true })).rejects.toThrow(/another release/);
  expect(await counted([1, 2, 9], { dropUnknown: true })).toMatchObject({ neurons: 2, left_out: 1 });
  expect(await counted([1, 2, 3, 9])).toMatchObject({ neurons: 3, left_out: 1 });
  expect(await counted([2])).toMatchObject({ neurons: 1, left_out: 0 });
});

test("an option that could not apply is refused", async () => {
  await expect(imported(EDGES, [], { signs: "shiu" })).rejects.toThrow(/gives its own signs/);
  await expect(imported(EDGES, [], { minCount: 8 })).rejects.toThrow(/at least one edge of 8 synapses/);
});

test("a neuron without a transmitter takes its connections' commonest", async () => {
  const edges = "pre_root_id,post_root_id,syn_count,nt_type\n1,2,9,ACH\n2,1,2,GABA\n2,3,9,\n3,1,1,ACH\n";
  const { graph } = await imported(edges, ["root_id,nt_type\n1,GABA\n2,\n3,unclear\n"]);
  expect([labelsOf(graph, "transmitter").join(), graph.signs.join()]).toEqual(["GABA,GABA,ACH", "-1,-1,-1,1"]);
});

const EXPORT = `Root ID,Predicted NT type,Super Class,Class,Sub Class,Soma side,Primary Cell Type,Seen
1,HIST,ol_sensory,visual,descending,left,R7,True\n2,ACH,cb_motor,,,right,MN9,False
3,ACH,sensory_ascending,gustatory,sugar/water,left,,7\n4,GABA,descending_neuron,,,left,DNp01,
5,ACH,sensory_descending,gustatory,sugar/water,right,,\n`;

test("Codex's export has its signs, types, sides and roles", async () => {
  const { graph } = await imported("1 2 1\n2 3 1\n", [EXPORT]);
  expect([graph.signs, ...["type", "side", "role"].map((name) => labelsOf(graph, name))].map(String)).toEqual([
    "-1,1",
    "R7,MN9,,DNp01,",
    "left,right,left,left,right",
    "sensory,motor,sensory,descending,sensory",
  ]);
});

test("every column is a label that neurons can be chosen by", async () => {
  const { graph, out } = await imported("3 2 200\n", [EXPORT]);
  for (const sugar of ["sugar/water", { sub_class: "Sugar/Water" }, { "Sub Class": ["sugar/water"] }, [3n, "5"]])
    expect(chosen(graph, sugar)).toEqual([2, 4]);
  expect(chosen(graph, { seen: true, super_class: "ol_sensory" })).toEqual([0]);
  expect(() => chosen(graph, "descending")).toThrow(/each of .*sub_class \(1\)/);
  expect(() => chosen(graph, "sugar")).toThrow(/did you mean "sugar\/water"/);
  expect(() => chosen(graph, 7)).toThrow(/got 7/);
  expect(() => chosen(graph, { sub_clas: "x" })).toThrow(/sub_clas: unknown key; did you mean "sub_class"/);
  const { runs } = await runExperiment({
    snapshot: out,
    steps: 900,
    drive: [{ neurons: { sub_class: "sugar/water" } }],
  });
  expect(runs[0].readout_spikes.mean).toBeGreaterThan(0);
});

test("a neuron with several roles or transmitters has each of them", async () => {
  const cell = (roles, transmitters) => [0, roles, 0, transmitters];
  const info = { A: cell(["motor", "interneuron"], ["Serotonin", "GABA"]), B1: cell(["motor"], []), C: cell([], []) };
  const neurons = [fileWith("owmeta.json", JSON.stringify({ neuron_info: info }))];
  const { graph } = await imported(`${PLAIN}A,B01,1\n`, [], { neurons });
  expect([[...withRole(graph, "motor")], chosen(graph, { transmitter: "gaba" })]).toEqual([[0, 1], [0]]);
});

test.each(["graph-roles-v1", "graph-v2"])("%s opens, and selects by each role", (name) => {
  const graph = decodeGraph(readFileSync(`test/samples/${name}.connectome`));
  expect(graph.digest).toBe("c78b812f31cec654ca63178fc78d9fafb2f0a2f647af09ef1087e135f54cef6e");
  expect(["motor", "sensory", "interneuron"].map((role) => chosen(graph, { role }))).toEqual([[0, 1], [2], [0, 3]]);
});
