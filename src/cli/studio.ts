import { once } from "node:events";
import { basename } from "node:path";
import { InvalidInputError, type Loom } from "../index.ts";
import type { Policy } from "../learning/index.ts";
import { startStudio } from "../studio/index.ts";
import { principalOf } from "./approvals.ts";
import { authorOf } from "./learn/pins.ts";
import { policyOf } from "./learn/policy-spec.ts";
import { print } from "./output.ts";
import type { StoreOptions } from "./store-options.ts";
import { withLoom } from "./with-loom.ts";

export interface StudioFlags extends StoreOptions {
  readonly port?: number;
  readonly policy?: readonly string[];
  readonly readOnly?: boolean;
  readonly by?: string;
  readonly as?: string;
  readonly tenant?: string;
}

export async function studio(flags: StudioFlags): Promise<void> {
  const { port, readOnly } = flags;
  const options = { port, readOnly, by: authorOf(flags), principal: principalOf(flags), label: labelOf(flags) };
  const policies = await policiesOf(flags.policy ?? []);
  await withLoom(flags, readOnly ? "read" : "write", async (loom: Loom): Promise<void> => {
    const server = await startStudio({ ...options, loom, policies });
    const stopped = Promise.race([once(process, "SIGINT"), once(process, "SIGTERM")]);
    print(
      `The studio for ${options.label} is at`,
      "",
      `  ${server.url}`,
      "",
      "That address holds this launch's token, so keep it to yourself. Ctrl+C stops the studio.",
    );
    await stopped;
    await server.close();
  });
}

/** The label is on every page, and so in every screenshot. It has no folder, user or password. */
function labelOf({ store, schema }: StoreOptions): string {
  if (!store.includes("://")) return basename(store);
  const database = URL.canParse(store) ? new URL(store).pathname.slice(1) : "";
  return [database || "postgres", schema].filter(Boolean).join(".");
}

async function policiesOf(specs: readonly string[]): Promise<Policy<unknown>[]> {
  const policies: Policy<unknown>[] = [];
  for (const spec of specs) {
    const policy = await policyOf(spec);
    if (policies.some(({ id, version }) => id === policy.id && version === policy.version)) {
      throw new InvalidInputError(`${spec} has the id and version of an earlier --policy. Give each its own.`);
    }
    policies.push(policy);
  }
  return policies;
}
