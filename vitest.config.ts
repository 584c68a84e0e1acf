import { defineConfig } from "vitest/config";

// Tests load the built package as users do; worker threads could load nothing else.
export default defineConfig({
  test: {
    include: ["test/*.test.ts"],
    maxWorkers: "100%",
    testTimeout: 60_000,
    server: { deps: { external: [/\/dist\//] } },
  },
});
