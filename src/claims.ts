// Every body that a connectome's claim can be tested in, registered in this one place.

import { readConfigFile } from "./config/node/config-file.js";
import type { Change } from "./config/overrides.js";
import { isRecord, respell } from "./config/parsing.js";
import { type ClaimOptions, type ClaimStudy, testSubject } from "./connectome/claim/claim.js";
import { isFile } from "./store/files.js";

function namesABody(policy: string): boolean {
  const config = /\.(ya?ml|json)$/i.test(policy) && isFile(policy) && readConfigFile(policy).value;
  return isRecord(config) && "body" in respell(config, ["body"]);
}

/** `policy` is a mapping file, or "circuit". One that names no body is the spider's. */
export async function testClaim(
  policy: string,
  study: ClaimStudy | string = {},
  options: ClaimOptions = {},
  flags: readonly Change[] = [],
) {
  if (namesABody(policy))
    return testSubject(await (await import("./hexapod/mapping.js")).hexapodSubject(policy), study, options, flags);
  return testSubject((await import("./connectome/claim/spider.js")).spiderSubject(policy), study, options, flags);
}
