import { shippedAssays } from "../assay/assay.js";
import { runAssay } from "../assay/run.js";
import { summaryOf, verdictRows } from "../assay/tables.js";
import { ConfigError } from "../errors.js";
import { changeOf, changesOf } from "./flags.js";
import { formatTable, printJson } from "./output.js";
import { type RunFlags, trialGauge, watched } from "./watch.js";

export async function run(
  source: string | undefined,
  { json, ...flags }: RunFlags & { snapshot?: string },
): Promise<void> {
  if (source === undefined) {
    const [stray] = Object.keys(flags);
    if (stray) throw new ConfigError([`--${stray}`], "expected an assay's name or file as well");
    return json ? printJson({ assays: shippedAssays() }) : console.log(shippedAssays().join("\n"));
  }
  const { out } = flags;
  const changes = [...(await changesOf(flags)), ...changeOf("snapshot", flags.snapshot)];
  const result = await watched("interrupted", trialGauge, (watch) => runAssay(source, { out, ...watch }, changes));
  if (json) return printJson(result);
  console.log(`${formatTable(verdictRows(result), 3)}\n\n${summaryOf(result)} They concern the model, not an animal.`);
  if (out) console.log(`The results are in ${out}`);
}
