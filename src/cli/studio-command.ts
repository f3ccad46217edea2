import type { Command } from "commander";
import { collect, parsePort } from "./option-values.ts";
import { addStoreOptions } from "./store-options.ts";
import type { StudioFlags } from "./studio.ts";

export function registerStudio(program: Command): void {
  addStoreOptions(program.command("studio"))
    .description("serve a local web page of decisions, evaluations, experiments and executions")
    .option("--port <number>", "the loopback port, or 0 for any (default: 4780, or any if that is taken)", parsePort)
    .option("--policy <policy>", "a policy.json or ./module.mjs to offer as a candidate (repeatable)", collect)
    .option("--read-only", "open the store for reading, with no promoting, rolling back or approving")
    .option("--by <who>", "who to name in the pin history (default: your login)")
    .option("--as <id>", "the principal that answers approvals (default: the host)")
    .option("--tenant <tenant>", "that principal's tenant")
    .action(async (flags: StudioFlags): Promise<void> => (await import("./studio.ts")).studio(flags));
}
