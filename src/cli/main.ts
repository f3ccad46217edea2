#!/usr/bin/env node
/**
 * The `loom` command. What this file imports only declares commands and flags. Each body is loaded
 * with `import()` when its command runs, so that `loom --help` starts nearly as fast as `node`.
 */

import { Command } from "commander";
import manifest from "../../package.json" with { type: "json" };
import { registerApprovals } from "./approvals-commands.ts";
import { registerExecutions } from "./executions/commands.ts";
import { exitWhenFlushed, reportFailure, watchProcess } from "./exit.ts";
import { registerLearn } from "./learn/commands.ts";
import { registerStudio } from "./studio-command.ts";

watchProcess();

const program = new Command("loom")
  .description("Inspect a Loom store, and learn from logged decisions.")
  .version(manifest.version)
  .showHelpAfterError("Add --help to see what it takes.")
  .exitOverride();

registerExecutions(program);
registerLearn(program);
registerApprovals(program);
registerStudio(program);

program.parseAsync().catch(reportFailure).then(exitWhenFlushed);
