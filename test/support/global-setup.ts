import type { TestProject } from "vitest/node";
import { startPostgres } from "./postgres-server.ts";

declare module "vitest" {
  interface ProvidedContext {
    postgresUrl: string;
  }
}

export default async function setup(project: TestProject): Promise<() => void> {
  // Tests kill processes and never the machine, so waiting for the disk would only slow them.
  const server = await startPostgres("-c fsync=off");
  project.provide("postgresUrl", server.url);
  return server.stop;
}
