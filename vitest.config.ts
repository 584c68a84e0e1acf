import { defineConfig } from "vitest/config";

// Tests load the built package as users do; worker threads could load nothing else.
export default defineConfig({
  test: {
    include: ["test/*.test.ts"],
    maxWorkers: "100%",
    // Files share a process, so that the package is loaded and the kernel optimised once for each core.
    isolate: false,
    restoreMocks: true,
    setupFiles: ["test/setup.ts"],
    testTimeout: 60_000,
    server: { deps: { external: [/\/dist\//] } },
  },
});
