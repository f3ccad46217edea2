import { defineConfig } from "vitest/config";

export default defineConfig({
  ssr: { resolve: { conditions: ["loom-source", "node"] } },
  test: {
    include: ["{src,test,examples}/**/*.test.ts"],
    globalSetup: ["test/support/global-setup.ts"],
    testTimeout: 60_000,
    hookTimeout: 60_000,
    expect: { requireAssertions: true, poll: { timeout: 20_000, interval: 10 } },
  },
});
