/** Each command that is timed, and the SQL that its floor runs. */

import { fileURLToPath } from "node:url";

export interface Case {
  readonly name: string;
  /** A command that changes an execution takes another in each round. */
  args(round: number): readonly string[];
  readonly floor: string;
  readonly exit?: number;
  /** For work that cannot be done twice. */
  readonly once?: boolean;
}

export interface Subjects {
  readonly failed: readonly string[];
  readonly selection: string;
}

const FLOWS = fileURLToPath(new URL("./flows.mjs", import.meta.url));
const ONE_COMMIT = "UPDATE streams SET updated_at = updated_at + 1 WHERE name = 'execution/long'";

export function casesOf(kind: string, { failed, selection }: Subjects): Case[] {
  const owns = kind === "sqlite" ? "e.id > s.n << 28 AND e.id < (s.n + 1) << 28" : "e.n = s.n";
  const events = (where: string): string => `SELECT e.data FROM streams s JOIN events e ON ${owns} WHERE ${where}`;
  const newest = (limit: number): string => `SELECT * FROM streams ORDER BY n DESC LIMIT ${limit}`;
  const reading = (name: string, floor: string, ...more: string[]): Case => ({
    name,
    args: () => [...name.split(" "), ...more],
    floor,
  });
  const waiting = "s.status = 'waiting'";
  return [
    reading("executions", newest(50)),
    reading("executions --status failed", newest(50)),
    reading("executions --limit 10000", newest(10_000)),
    reading("show parked-9", newest(50)),
    reading("show long", events("s.name = 'execution/long'")),
    reading("show long --json", events("s.name = 'execution/long'")),
    reading("replay", events(waiting), "--flows", FLOWS),
    reading("approvals", events(`${waiting} AND e.type = 'note.recorded'`)),
    { name: "signal", args: (round) => ["signal", `parked-${round}`, "other"], floor: ONE_COMMIT },
    { name: "cancel", args: (round) => ["cancel", `parked-${round}`], floor: ONE_COMMIT },
    { name: "retry", args: (round) => ["retry", failed[round] as string], floor: ONE_COMMIT },
    // No worker runs, so the answer is stored and the command says so with 1.
    { name: "approve", args: () => ["approve", "desk", selection, "--wait", "0s"], floor: ONE_COMMIT, exit: 1 },
    {
      ...reading("compact --older-than 0s", "UPDATE events SET at = at + 1 WHERE type = 'step.completed'"),
      once: true,
    },
  ];
}
