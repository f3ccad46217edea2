import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { scratchFolder } from "../../../test/support/stores.ts";
import { type FileLogOptions, withFileLog } from "./file-log.ts";

export function saved(name: string, content: string | Uint8Array): string {
  const path = join(scratchFolder(), name);
  writeFileSync(path, content);
  return path;
}

export function readTrajectories(path: string, options: FileLogOptions = {}) {
  return withFileLog(path, options, async (log) => {
    const all = [];
    for await (const page of log.pages())
      for (const { executionId, unit, steps } of page)
        all.push({ executionId, unit, steps: steps.map((step) => ({ ...step, context: step.context })) });
    return all;
  });
}

/** Each step with its unit, and without the names that depend on how the file was laid out. */
export async function readSteps(path: string, options: FileLogOptions = {}) {
  const all = await readTrajectories(path, options);
  return all.flatMap(({ unit, steps }) => steps.map(({ decisionId: _, ...step }) => ({ unit, ...step })));
}
