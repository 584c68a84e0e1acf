// Compiles each target of asconfig.json, side by side, unless nothing has changed since the last time.

import { execFile } from "node:child_process";
import { createHash } from "node:crypto";
import { existsSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { OWN_ENTRIES } from "./layout-file.js";

const TRANSFORM = "./build/tools/kernel-transform.js";
const STAMP = "build/kernel.sha256";

const { targets } = JSON.parse(readFileSync("asconfig.json", "utf8")) as {
  targets: Record<string, { outFile: string }>;
};

function hashSources(): string {
  const sources = ["assembly", "tools"].flatMap((folder) =>
    readdirSync(folder, { recursive: true, encoding: "utf8" })
      .filter((file) => file.endsWith(".ts"))
      .map((file) => join(folder, file)),
  );
  const hash = createHash("sha256");
  for (const file of ["asconfig.json", "package.json", ...sources.sort()]) hash.update(readFileSync(file));
  return hash.digest("hex");
}

async function compile(target: string): Promise<void> {
  const command = [
    "node_modules/assemblyscript/bin/asc.js",
    `${OWN_ENTRIES[target] ?? "assembly/index"}.ts`,
    "--target",
    target,
    "--transform",
    TRANSFORM,
    ...process.argv.slice(2),
  ];
  const { stderr } = await promisify(execFile)(process.execPath, command).catch((error: { stderr: string }) => {
    console.error(error.stderr);
    process.exit(1);
  });
  process.stderr.write(stderr);
}

const stamp = `${hashSources()} ${process.argv.slice(2).join(" ")}`;
const outputs = [
  STAMP,
  "src/engine/generated/layout.ts",
  ...Object.keys(OWN_ENTRIES).map((target) => `src/engine/generated/${target}.ts`),
  ...Object.values(targets).map(({ outFile }) => outFile),
];
if (!outputs.every((file) => existsSync(file)) || readFileSync(STAMP, "utf8") !== stamp) {
  rmSync(STAMP, { force: true });
  await Promise.all(Object.keys(targets).map(compile));
  writeFileSync(STAMP, stamp);
}
