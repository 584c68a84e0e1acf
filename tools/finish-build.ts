// What is left after the compilers: bundles the viewer's page, and lets the command be run.

import { chmodSync } from "node:fs";
import { build } from "esbuild";

await build({
  entryPoints: {
    main: "dist/view/page/main.js",
    worker: "dist/view/page/worker.js",
    index: "src/view/page/index.html",
    style: "src/view/page/style.css",
  },
  outdir: "dist/view/static",
  loader: { ".html": "copy" },
  bundle: true,
  minify: true,
  format: "esm",
  logLevel: "warning",
});
chmodSync("dist/cli/main.js", 0o755);
