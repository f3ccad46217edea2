import type { TestProject } from "vitest/node";
import { chromiumPath } from "./chromium.ts";
import { startPostgres } from "./postgres-server.ts";

declare module "vitest" {
  interface ProvidedContext {
    postgresUrl: string;
  }
}

export default async function setup(project: TestProject): Promise<() => void> {
  // Installing a missing browser may take longer than any test is given.
  chromiumPath();
  // Tests kill processes and never the machine, so waiting for the disk would only slow them.
  const server = await startPostgres("-c fsync=off");
  project.provide("postgresUrl", server.url);
  return server.stop;
}
