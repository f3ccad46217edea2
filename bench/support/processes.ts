/** Timing of whole processes. */

import { spawnSync } from "node:child_process";

// Reading extra certificates adds 30 ms to the start of every node, and is no part of the work.
delete process.env.NODE_EXTRA_CA_CERTS;

export interface Run {
  readonly seconds: number;
  readonly stdout: string;
  readonly stderr: string;
}

export function run(command: readonly string[]): Run {
  const started = performance.now();
  // A process starts with its parent's peak memory as its own, so a small shell stands between.
  const { status, stdout, stderr } = spawnSync("sh", ["-c", '"$@"; exit', "sh", ...command], { encoding: "utf8" });
  if (status !== 0) throw new Error(`${command.join(" ")} failed: ${stderr}`);
  return { seconds: (performance.now() - started) / 1000, stdout, stderr };
}

/** Runs the commands in turn, `times` over, and gives each one's median run. */
export function compare<Commands extends (readonly string[])[]>(
  times: number,
  ...commands: Commands
): { [Side in keyof Commands]: Run } {
  const rounds = Array.from({ length: times }, () => commands.map(run));
  const median = (side: number): Run =>
    rounds.map((round) => round[side] as Run).sort((a, b) => a.seconds - b.seconds)[times >> 1] as Run;
  return commands.map((_, side) => median(side)) as { [Side in keyof Commands]: Run };
}
