/**
 * A record of what really ran, kept outside the store. Each line is one appending write, so the file survives
 * SIGKILL and puts the lines of all processes in one order.
 */

import { appendFileSync, readFileSync } from "node:fs";

export interface StepRun {
  readonly pid: number;
  readonly execution: string;
  readonly step: string;
  readonly attempt: number;
  readonly idempotencyKey: string;
  /** What this run returned, which no other run does. */
  readonly value: string;
  /** The choices and earlier results that it acted on, by their ids. */
  readonly saw: Record<string, unknown>;
}

/** Written just before a frozen process continues. */
export interface Thaw {
  readonly thawed: number;
}

export function witness(file: string, line: StepRun | Thaw): void {
  appendFileSync(file, `${JSON.stringify(line)}\n`);
}

export function readWitness(file: string): (StepRun | Thaw)[] {
  // SIGKILL can cut short a write that crosses a page, and the next line then follows the stump.
  const lines = readFileSync(file, "utf8").split("\n").slice(0, -1);
  return lines.map((line) =>
    JSON.parse(line.slice(Math.max(line.lastIndexOf('{"pid"'), line.lastIndexOf('{"thawed"')))),
  );
}
