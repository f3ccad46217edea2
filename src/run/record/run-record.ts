import type { CommandResult, RunCommand } from "./commands.ts";
import { parseCommand } from "./parse-command.ts";
import { RunMachine } from "./run-machine.ts";

/**
 * What was offered, chosen and admitted in a run, as a state machine with no clock and no storage.
 * A command that is answered with an `error` has changed nothing. Views list oldest first.
 */
export class RunRecord extends RunMachine {
  override execute<Command extends RunCommand>(command: Command): CommandResult<Command["type"]> {
    return super.execute(parseCommand(command) as Command);
  }
}
