import { type Command, Option } from "commander";
import { collect, parseCount, parseNumber } from "../option-values.ts";
import { addStoreOptions } from "../store-options.ts";
import type { EvalFlags } from "./eval.ts";
import type { ExportFlags } from "./export.ts";
import { addGateFlags, addRewardRange, addSourceFlags } from "./flags.ts";
import type { PinFlags } from "./pins.ts";
import type { PromoteFlags } from "./promote.ts";
import type { ReportFlags } from "./report.ts";
import type { TrainFlags } from "./train.ts";

const BY = "who to name in the pin history (default: your login)";

export function registerLearn(program: Command): void {
  const learn = program.command("learn").description("evaluate, train and promote policies on logged decisions");
  const command = (name: string, description: string): Command =>
    learn.command(name).description(description).option("--json", "print JSON");

  addRewardRange(
    addSourceFlags(command("report", "show each decision's traffic and rewards, and what would stop an evaluation")),
  ).action(async (flags: ReportFlags) => (await import("./report.ts")).report(flags));

  const evaluate = command("eval", "estimate from the log whether another policy would do better")
    .requiredOption("--policy <policy>", "uniform, always:ACTION, policy.json or ./module.mjs (repeatable)", collect)
    .option("--check", "exit 1 if the gate refuses a policy");
  addGateFlags(addSourceFlags(evaluate)).action(async (flags: EvalFlags) =>
    (await import("./eval.ts")).evaluate(flags),
  );

  const train = command("train", "fit a policy on the earlier part of the log, and write it to a file")
    .requiredOption("--out <file>", "the policy file to write, such as policy.json")
    .addOption(new Option("--algorithm <name>", '(default: "linucb")').choices(["linucb", "thompson"]))
    .option("--id <name>", "the policy's id (default: the file's name)")
    .option("--hold-out <share>", "the later share of the log that is left for evaluation (default: 0.5)", parseNumber)
    .option("--optimism <alpha>", "how much an uncertain action is favoured", parseNumber)
    .option("--epsilon <share>", "the share of choices made uniformly", parseNumber)
    .option("--max-features <count>", "the most features to encode a context in", parseCount);
  addSourceFlags(train).action(async (flags: TrainFlags) => (await import("./train.ts")).train(flags));

  const promote = command("promote", "evaluate a policy against the current pin, and pin it if the gate agrees")
    .argument("[name]", "the pin's name (default: the decision's)")
    .requiredOption("--policy <policy>", "policy.json, uniform or always:ACTION")
    .option("--floor <share>", "the share of traffic that keeps exploring (default: 0.05)", parseNumber)
    .option("--by <who>", BY);
  addGateFlags(addSourceFlags(promote, { pins: true })).action(async (name: string | undefined, flags: PromoteFlags) =>
    (await import("./promote.ts")).promote(name, flags),
  );

  addStoreOptions(command("rollback", "serve again what was served before the current pin"))
    .argument("<name>", "the pin's name")
    .option("--by <who>", BY)
    .action(async (name: string, flags: PinFlags) => (await import("./pins.ts")).rollback(name, flags));

  addStoreOptions(command("pins", "show who pinned what, when, and on what evidence"))
    .argument("[name]", "one pin's name (default: all)")
    .action(async (name: string | undefined, flags: PinFlags) => (await import("./pins.ts")).pins(name, flags));

  const exporting = command("export", "write decisions and their rewards for DuckDB or another learner")
    .requiredOption("--out <file>", "a .jsonl or .parquet file")
    .option("--force", "replace the file if it exists");
  addSourceFlags(exporting).action(async (flags: ExportFlags) => (await import("./export.ts")).exportLog(flags));
}
