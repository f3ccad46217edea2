import type { Command } from "commander";
import { collect, collectList, parseDuration, parseJson, parseLimit } from "../option-values.ts";
import { addStoreOptions } from "../store-options.ts";
import type { CompactFlags, ControlFlags, SignalFlags } from "./control.ts";
import type { ListFlags } from "./list.ts";
import type { ReplayFlags } from "./replay.ts";
import type { ShowFlags } from "./show.ts";

export function registerExecutions(program: Command): void {
  const command = (name: string, description: string): Command =>
    addStoreOptions(program.command(name)).description(description).option("--json", "print JSON");

  command("executions", "list executions, newest first")
    .option("--flow <name>", "only those of this flow")
    .option("--status <list>", "only those with one of these statuses, such as failed,halted", collectList)
    .option("--parent <id>", "only the children of this execution")
    .option("--limit <count>", "list at most this many", parseLimit, 50)
    .option("--after <id>", "continue after this execution")
    .action(async (flags: ListFlags): Promise<void> => (await import("./list.ts")).listExecutions(flags));

  command("show", "print an execution's timeline, or with --json every value in full")
    .argument("<id>", "the execution")
    .action(async (id: string, flags: ShowFlags): Promise<void> => (await import("./show.ts")).show(id, flags));

  command("signal", "send a signal, which is kept until the flow waits for it")
    .argument("<id>", "the execution")
    .argument("<name>", "the name that the flow gives ctx.waitFor")
    .argument("[payload]", "JSON", parseJson)
    .option("--key <key>", "makes the command safe to repeat: only the first signal with this key is kept")
    .action(async (id: string, name: string, payload: { value: unknown } | undefined, flags: SignalFlags) =>
      (await import("./control.ts")).signal(id, name, payload?.value, flags),
    );

  command("cancel", "stop an execution and its children")
    .argument("<id>", "the execution")
    .action(async (id: string, flags: ControlFlags): Promise<void> => (await import("./control.ts")).cancel(id, flags));

  command("retry", "resume a failed or halted execution where it stopped")
    .argument("<id>", "the execution")
    .action(async (id: string, flags: ControlFlags): Promise<void> => (await import("./control.ts")).retry(id, flags));

  command("compact", "drop finished executions' step values, after which they cannot be retried, forked or replayed")
    .requiredOption("--older-than <duration>", "only those unchanged for this long, such as 30d", parseDuration)
    .action(async (flags: CompactFlags): Promise<void> => (await import("./control.ts")).compact(flags));

  command("replay", "check code against stored histories, without running a step or writing anything")
    .argument("[id...]", "the executions (default: every unfinished one of the module's flows)")
    .requiredOption(
      "--flows <module>",
      "a module that exports flows, alone or in arrays or objects (repeatable)",
      collect,
    )
    .action(
      async (ids: string[], flags: ReplayFlags): Promise<void> => (await import("./replay.ts")).replay(ids, flags),
    );
}
