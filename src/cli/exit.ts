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
  // A failed write is reported a tick after its callback.
  process.stdout.write("", () => process.stderr.write("", () => setImmediate(() => process.exit())));
}

/** Gives the failures that reach no command's promise their exit codes. */
export function watchProcess(): void {
  process.stderr.on("error", (): void => {});
  process.stdout.on("error", ({ code, message }: NodeJS.ErrnoException): void => {
    // A reader such as `head` may leave early. The command still ends with its own exit code.
    if (code === "EPIPE" || process.exitCode === EXIT.fault) return;
    process.stderr.write(`error: The output could not be written: ${message}\n`);
    process.exitCode = EXIT.fault;
  });
  // Node would exit with 1, which here means a refusal.
  process.on("uncaughtException", (error: unknown): void => {
    process.exitCode = EXIT.fault;
    process.stderr.write(`error: ${visibleLines(inspect(error))}\n`);
    exitWhenFlushed();
  });
}
