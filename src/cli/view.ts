import type { AddressInfo } from "node:net";
import { ConfigError } from "../errors.js";
import { exportSite } from "../view/publish.js";
import { serveSite } from "../view/serve.js";
import { buildSite } from "../view/site.js";
import { changesOf, wholeFlag } from "./flags.js";
import { printJson } from "./output.js";

interface Flags {
  policy?: string;
  set?: string[];
  port?: string;
  export?: string;
  json?: boolean;
}

export async function run(source: string | undefined, flags: Flags): Promise<void> {
  const port = wholeFlag("port", flags.port, 0, 65_535);
  if (flags.export !== undefined && port !== undefined)
    throw new ConfigError(["--port"], "is for serving; expected no --export");
  const site = await buildSite(source, flags.policy, await changesOf({ set: flags.set }));
  if (flags.export !== undefined) {
    await exportSite(site, flags.export);
    return flags.json
      ? printJson({ out: flags.export, files: [...site.keys()] })
      : console.log(`The viewer is in ${flags.export}; put it on any web host.`);
  }
  const bound = (await serveSite(site, port ?? 0)).address() as AddressInfo;
  const url = `http://127.0.0.1:${bound.port}/`;
  console.log(flags.json ? JSON.stringify({ url, port: bound.port }) : `The viewer is at ${url}`);
}
