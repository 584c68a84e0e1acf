import { report } from "../results.js";
import { printJson } from "./output.js";

export async function run(folder: string, { out, json }: { out?: string; json?: boolean }): Promise<void> {
  const path = await report(folder, { out });
  if (json) printJson({ path });
  else console.log(`The report is in ${path}`);
}
