import { defineConfig } from "vitest/config";
import usual from "../vitest.config.ts";

// These are slow, or need more than Node: `chromium`, `firefox-esr`, `pdftotext` and `redis-server` on PATH.
export default defineConfig({ test: { ...usual.test, include: ["test/suites/*.test.ts"], testTimeout: 120_000 } });
