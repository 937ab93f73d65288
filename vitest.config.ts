import { availableParallelism } from "node:os";
import { defineConfig } from "vitest/config";

/** Files that take many whole runs, or wait for a real clock. */
const LONG = "test/**/*.long.test.ts";

const project = (name: string, include: string[], exclude: string[] = []) => ({
  extends: true as const,
  test: { name, include, exclude },
});

export default defineConfig({
  test: {
    testTimeout: 120_000,
    hookTimeout: 120_000,
    // One more than the cores, since some tests spend their time waiting for a lease, a schedule or a time limit.
    maxWorkers: availableParallelism() + 1,
    // Files share a worker, and so load the source once. Each test has a scratch machine of its own.
    isolate: false,
    globalSetup: ["test/support/build.ts"],
    projects: [
      project("default", ["test/**/*.test.ts"], ["test/real-*/**", "test/fixtures/**", LONG]),
      project("long", [LONG]),
      project("agents", ["test/real-agents/**/*.test.ts"]),
      project("llama", ["test/real-llama/**/*.test.ts"]),
      project("tools", ["test/real-tools/**/*.test.ts"]),
    ],
  },
});
