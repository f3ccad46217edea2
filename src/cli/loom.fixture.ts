import { execFile } from "node:child_process";
import { fileURLToPath } from "node:url";
import { FROM_SOURCE } from "../../test/support/processes.ts";

export const LOOM_ARGS = [...FROM_SOURCE, fileURLToPath(new URL("./main.ts", import.meta.url))];

/** Runs the `loom` command from source, in a process of its own. */
export function runLoom(args: string[], cwd?: string): Promise<{ code: unknown; stdout: string; stderr: string }> {
  return new Promise((resolve) => {
    execFile(process.execPath, [...LOOM_ARGS, ...args], { cwd }, (error, stdout, stderr) =>
      resolve({ code: error ? error.code : 0, stdout, stderr }),
    );
  });
}
