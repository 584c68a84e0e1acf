import { type FetchOptions, fetchConnectome, listConnectomes } from "../connectome/fetch/fetch.js";
import { ConfigError } from "../errors.js";
import { describeImport } from "./connectome-import.js";
import { formatTable, printJson } from "./output.js";
import { watched } from "./watch.js";

type Flags = Pick<FetchOptions, "out" | "registry" | "mirror" | "cache"> & { json?: boolean };

const megabytes = (bytes: number) => (bytes / 1e6).toFixed(1);

const gauge = ({ file, bytes, totalBytes }: { file: string; bytes: number; totalBytes: number }) => ({
  done: bytes,
  total: totalBytes,
  note: `${megabytes(bytes)}/${megabytes(totalBytes)} MB  ${file}`,
});

export async function run(name: string | undefined, { json, ...options }: Flags): Promise<void> {
  if (name === undefined) {
    const stray = Object.keys(options).find((key) => key !== "registry");
    if (stray) throw new ConfigError([`--${stray}`], "expected the name of a data set as well");
    const datasets = await listConnectomes(options.registry);
    if (json) return printJson({ datasets });
    const rows = datasets.map((own) => [own.name, `${megabytes(own.bytes)} MB`, own.licence, own.title]);
    return console.log(formatTable([["name", "download", "licence", ""], ...rows], 4));
  }
  const result = await watched("interrupted; run the same command to carry on", gauge, (watch) =>
    fetchConnectome(name, { ...options, ...watch }),
  );
  if (json) return printJson(result);
  describeImport(result);
  console.log(`Licence: ${result.licence}\nCite: ${result.cite}`);
}
