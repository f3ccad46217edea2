import { inspect } from "node:util";
import { CommanderError } from "commander";
import { visibleLines } from "../studio/visible-text.ts";

/** A script can tell a refusal from a mistake in its input, and both from a fault. */
export const EXIT = Object.freeze({ refused: 1, badInput: 2, fault: 3 });

/** Tells the user why a command ended. A `LoomError` names its cause and remedy, so only a fault gets a stack. */
export async function reportFailure(error: unknown): Promise<void> {
  if (error instanceof CommanderError) {
    process.exitCode = error.exitCode === 0 ? 0 : EXIT.badInput;
    return;
  }
  const { LoomError } = await import("../index.ts");
  const expected = error instanceof LoomError;
  process.stderr.write(`error: ${visibleLines(expected ? error.message : inspect(error))}\n`);
  process.exitCode = expected ? EXIT.badInput : EXIT.fault;
}

/** Ends the process once its output is written. A user's module may have opened a pool, which would keep it alive. */
export function exitWhenFlushed(): void {
  process.stdout.write("", () => process.stderr.write("", () => process.exit()));
}
