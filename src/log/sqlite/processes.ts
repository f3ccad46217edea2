/** Processes that share a SQLite file share a machine, so a dead one need not be waited out. */

import { readlinkSync } from "node:fs";
import { hostname } from "node:os";

/** Names the processes among which a pid means the same, which containers on one machine are not. */
export function pidSpace(): string {
  try {
    return `${hostname()} ${readlinkSync("/proc/self/ns/pid")}`;
  } catch {
    return hostname();
  }
}

export function hasExited(pid: number): boolean {
  try {
    process.kill(pid, 0);
    return false;
  } catch (error) {
    return (error as NodeJS.ErrnoException).code === "ESRCH";
  }
}
