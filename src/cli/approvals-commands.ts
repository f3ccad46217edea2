import type { Command } from "commander";
import type { ApproveFlags, DenyFlags, ListFlags } from "./approvals.ts";
import { parseDuration, parseJson, parseLimit } from "./option-values.ts";
import { addStoreOptions } from "./store-options.ts";

export function registerApprovals(program: Command): void {
  addStoreOptions(program.command("approvals"))
    .description("list the actions that wait for approval")
    .argument("[execution]", "only those of this execution")
    .option("--flow <name>", "only those of this flow")
    .option("--limit <count>", "list at most this many", parseLimit)
    .option("--json", "print JSON")
    .action(async (execution: string | undefined, flags: ListFlags): Promise<void> => {
      await (await import("./approvals.ts")).listApprovals(execution, flags);
    });

  answerCommand(program, "approve")
    .description("approve one selection, with its arguments or with edited ones")
    .option("--arguments <json>", "input for the action's schema, in place of the proposed arguments", parseJson)
    .action(async (executionId: string, selectionId: string, flags: ApproveFlags): Promise<void> => {
      await (await import("./approvals.ts")).approveSelection({ executionId, selectionId }, flags);
    });

  answerCommand(program, "deny")
    .description("deny one selection")
    .requiredOption("--reason <text>", "why, which the run's selector is told")
    .action(async (executionId: string, selectionId: string, flags: DenyFlags): Promise<void> => {
      await (await import("./approvals.ts")).denySelection({ executionId, selectionId }, flags);
    });
}

function answerCommand(program: Command, name: string): Command {
  return addStoreOptions(program.command(name))
    .argument("<execution>", "the execution that waits")
    .argument("<selection>", "the selection, as `loom approvals` lists it")
    .option("--as <id>", "the principal that the governor is asked about (default: the host)")
    .option("--tenant <tenant>", "that principal's tenant")
    .option("--wait <duration>", "how long to wait for a worker's verdict (default: 10s)", parseDuration)
    .option("--json", "print JSON");
}
