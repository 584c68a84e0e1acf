// node test/walk-throughs.js FOLDER
// Follows each walk-through as a reader would, and holds it to the output that it shows. FOLDER has a copy of the worm's files.

import assert from "node:assert/strict";
import { execSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, readFileSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { fetchConnectome } from "salticid";
import { withMirror } from "./mirror.js";

const scratch = mkdtempSync(join(tmpdir(), "salticid-"));
const [bin, cache] = [join(scratch, "bin"), join(scratch, "cache")];
mkdirSync(bin);
symlinkSync(resolve("dist/cli/main.js"), join(bin, "salticid"));
const env = { ...process.env, PATH: `${bin}:${process.env.PATH}`, SALTICID_CACHE: cache };
await withMirror(process.argv[2], (mirror) => fetchConnectome("worm", { mirror, cache, out: join(scratch, "worm") }));

async function run(command, cwd) {
  if (!command.startsWith("salticid view")) return execSync(command, { cwd, env, encoding: "utf8" });
  const viewer = spawn("sh", ["-c", `exec ${command}`], { cwd, env, stdio: ["ignore", "pipe", "inherit"] });
  const [url] = String(await once(viewer.stdout, "data")).match(/http:\S+/);
  assert.ok((await (await fetch(`${url}catalogue.json`)).json()).conditions.length > 0);
  viewer.kill();
  return "";
}

for (const page of ["your-own-idea", "your-own-agent", "your-own-screen"]) {
  const folder = mkdtempSync(join(scratch, page));
  let [printed, checked] = [[], 0];
  for (const [, kind, text] of readFileSync(`docs/${page}.md`, "utf8").matchAll(/^```(\w+)\n(.*?)^```/gms)) {
    const lines = text.split("\n").filter(Boolean);
    if (kind === "sh") {
      printed = [];
      for (const command of lines) printed.push(...(await run(command, folder)).split("\n"));
    } else if (kind === "text") {
      for (const line of lines)
        assert.ok(printed.includes(line), `${page} shows\n${line}\nbut got\n${printed.join("\n")}`);
      checked += lines.length;
    } else writeFileSync(join(folder, lines[0].split(" ")[1]), text);
  }
  assert.ok(checked > 0);
  console.log(`${page} runs, and prints the ${checked} lines that it shows.`);
}
rmSync(scratch, { recursive: true });
