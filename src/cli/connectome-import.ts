import { LIMITS } from "../config/limits.js";
import { choice, parse } from "../config/parsing.js";
import { type ImportOptions, type ImportResult, importConnectome } from "../connectome/import/import.js";
import type { TableRecord } from "../connectome/import/neurons.js";
import { beneath, ConfigError, quote } from "../errors.js";
import { formatCount } from "../stats/format.js";
import { wholeFlag } from "./flags.js";
import { printJson } from "./output.js";

interface Flags extends Omit<ImportOptions, "edges" | "overrides" | "minCount" | "unknownSign"> {
  sign?: string[];
  minCount?: string;
  unknownSign?: string;
  json?: boolean;
}

function parseOverride(text: string) {
  const [, label, values, sign] = /^([^=]+)=(.+):([+-]?[01])$/.exec(text) ?? [];
  if (!label || !values)
    throw new ConfigError(["--sign"], `expected label=values:sign, such as class=APL:-1, got ${quote(text)}`);
  return { neurons: { [label]: values.split(",") }, sign: Number(sign) };
}

export async function run(
  edges: string,
  { sign = [], minCount, unknownSign = "0", json, ...rest }: Flags,
): Promise<void> {
  const result = await importConnectome({
    edges,
    ...rest,
    overrides: sign.map(parseOverride),
    unknownSign: beneath(["--unknown-sign"], () => Number(parse(choice(["-1", "0", "1"]), unknownSign))),
    minCount: wholeFlag("min-count", minCount, 1, LIMITS.synapses),
  });
  if (json) printJson(result);
  else describeImport(result);
}

export function describeImport(result: ImportResult): void {
  const [neurons, count, synapses, unsigned] = [
    result.neurons,
    result.edges,
    result.synapses,
    result.unsigned_edges,
  ].map(formatCount);
  console.log(
    `${neurons} neurons, ${count} edges and ${synapses} synapses. ${unsigned} edges have no known sign, and carry nothing.`,
  );
  const unknown = result.unknown_transmitters;
  if (unknown.length > 0)
    console.log(
      `The sign rule knows nothing of ${unknown.slice(0, 12).map(quote).join(", ")}${unknown.length > 12 ? " and more" : ""}.`,
    );
  const { electrical = 0, unknown_neuron = 0 } = result.provenance.rows as Record<string, number>;
  if (electrical + unknown_neuron > 0)
    console.log(
      `Left out: ${formatCount(electrical)} rows of gap junctions, and ${formatCount(unknown_neuron)} with a neuron that is not listed.`,
    );
  for (const table of result.provenance.neuron_tables as TableRecord[]) {
    const [used, leftOut, overruled] = [table.neurons, table.left_out, table.overruled].map(formatCount);
    console.log(
      `${table.file}: ${used} of the neurons` +
        (table.left_out > 0 ? `; rows of others, left out: ${leftOut}` : "") +
        (table.overruled > 0 ? `; labels that an earlier table overrules: ${overruled}.` : "."),
    );
  }
  console.log(`The snapshot is ${result.out}; digest ${result.digest}`);
}
