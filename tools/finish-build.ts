// What is left after the compilers: bundles the viewer's page and the large libraries, and lets the command be run.

import { chmodSync, globSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { build } from "esbuild";

const BUNDLING = { bundle: true, minify: true, format: "esm", logLevel: "warning", metafile: true } as const;

const page = await build({
  ...BUNDLING,
  entryPoints: {
    main: "dist/view/page/main.js",
    worker: "dist/view/page/worker.js",
    index: "src/view/page/index.html",
    style: "src/view/page/style.css",
  },
  outdir: "dist/view/static",
  loader: { ".html": "copy" },
});

const libraries = await build({
  ...BUNDLING,
  entryPoints: globSync("src/vendor/*.ts"),
  outdir: "dist/vendor",
  platform: "node",
  // Vega draws on it if it is installed, which SVG does not need.
  external: ["canvas"],
});
// They name packages that users do not have, and no public type needs them.
for (const path of globSync("dist/vendor/*.d.ts")) rmSync(path);

const bundled = Object.keys({ ...page.metafile.inputs, ...libraries.metafile.inputs }).flatMap(
  (path) => path.match(/.*node_modules\/(@[^/]+\/)?[^/]+/)?.[0] ?? [],
);
const notices = [...new Set(bundled)].sort().map((folder) => {
  const { name, version, license } = JSON.parse(readFileSync(`${folder}/package.json`, "utf8"));
  const texts = globSync(`${folder}/{LICENSE,LICENCE,license,NOTICE}*`).map((path) => readFileSync(path, "utf8"));
  return [`# ${name} ${version} (${license})`, ...texts].join("\n\n");
});
writeFileSync("dist/THIRD-PARTY-NOTICES.txt", notices.join("\n\n"));

chmodSync("dist/cli/main.js", 0o755);
