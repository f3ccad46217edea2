import type { Effects, Message } from "../execution-index.ts";
import type { Append, AppendResult } from "../store.ts";
import type { Database } from "./database.ts";

const CREATE = `
  INSERT INTO streams
    (name, tip, flow, version, tenant, principal, parent, status, owner, wake_at, epoch, started_at, updated_at)
  VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?) ON CONFLICT (name) DO NOTHING`;
const FIND = "SELECT n FROM streams WHERE name = ? AND tip = ? AND epoch = ?";
const ADVANCE = "UPDATE streams SET tip = ?, updated_at = ?, crashes = 0 WHERE n = ?";
const MOVE = "UPDATE streams SET tip = ?, updated_at = ?, crashes = 0, status = ?, owner = ?, wake_at = ? WHERE n = ?";
const ROW = "(? << 28 | ?, ?, ?, ?)";
const VALUES_PER_ROW = 5;
const ROWS_PER_INSERT = 16;
// OR FAIL spares SQLite a statement journal. A failure rolls back the whole transaction anyway.
const INSERT_ONE = `INSERT OR FAIL INTO events VALUES ${ROW}`;
const INSERT_MANY = INSERT_ONE + `, ${ROW}`.repeat(ROWS_PER_INSERT - 1);
const SEND = `
  INSERT INTO inbox (n, key, type, at, data) SELECT n, ?, ?, ?, ? FROM streams WHERE name = ? ON CONFLICT DO NOTHING`;
const TAKE = "UPDATE inbox SET data = NULL, due = false WHERE n = ? AND key = ?";
const SHRINK = "UPDATE events SET data = ? WHERE id = (? << 28 | ?)";

export function send(db: Database, { stream, key, type, at, data }: Message): boolean {
  return db.sql(SEND).run(key, type, at, data, stream).changes > 0;
}

/** Moves the stream's tip and returns its `n`, or undefined on a conflict. */
function moveTip(db: Database, { stream, expectedTip, events, execution }: Append, now: number): number | undefined {
  const tip = expectedTip + events.length;
  const { epoch = 0, identity, state } = execution ?? {};
  if (expectedTip === 0) {
    const { flow, version, tenant, principal, parent } = identity ?? {};
    const { status, owner, wakeAt } = state ?? {};
    const row = db
      .sql(CREATE)
      .run(stream, tip, flow, version, tenant, principal, parent, status, owner, wakeAt, epoch, now, now);
    return row.changes > 0 ? Number(row.lastInsertRowid) : undefined;
  }
  const n = db.sql(FIND).pluck().get(stream, expectedTip, epoch) as number | undefined;
  if (n === undefined) return undefined;
  if (state) db.sql(MOVE).run(tip, now, state.status, state.owner, state.wakeAt, n);
  else db.sql(ADVANCE).run(tip, now, n);
  return n;
}

function insertEvents(db: Database, values: readonly unknown[]): void {
  const chunk = ROWS_PER_INSERT * VALUES_PER_ROW;
  let start = 0;
  for (; start + chunk <= values.length; start += chunk) db.sql(INSERT_MANY).run(...values.slice(start, start + chunk));
  for (; start < values.length; start += VALUES_PER_ROW)
    db.sql(INSERT_ONE).run(...values.slice(start, start + VALUES_PER_ROW));
}

function applyEffects(db: Database, n: number, effects: Effects, now: number): void {
  if (effects.spawn) appendAll(db, effects.spawn, now);
  for (const message of effects.send ?? []) send(db, message);
  for (const key of effects.take ?? []) db.sql(TAKE).run(n, key);
  for (const { seq, data } of effects.shrink ?? []) db.sql(SHRINK).run(data, n, seq);
}

/** Writes a batch inside the caller's transaction. */
export function appendAll(db: Database, batch: readonly Append[], now: number): AppendResult[] {
  const values: unknown[] = [];
  const results = batch.map((request): AppendResult => {
    const n = moveTip(db, request, now);
    if (n === undefined) return "conflict";
    let seq = request.expectedTip;
    for (const { type, at, data } of request.events) values.push(n, ++seq, type, at, data);
    if (request.execution?.effects) applyEffects(db, n, request.execution.effects, now);
    return "appended";
  });
  insertEvents(db, values);
  return results;
}
