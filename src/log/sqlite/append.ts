import type { Effects, Message } from "../execution-index.ts";
import type { Append } from "../store.ts";
import type { Database } from "./database.ts";

const CREATE = `
  INSERT INTO streams (name, tip, flow, version, principal, parent, status, owner, wake_at, epoch, started_at, updated_at)
  VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?) ON CONFLICT (name) DO NOTHING`;
const FIND = "SELECT n FROM streams WHERE name = ? AND tip = ? AND epoch = ?";
const ADVANCE = "UPDATE streams SET tip = ?, updated_at = ?, crashes = 0 WHERE n = ?";
const MOVE = "UPDATE streams SET tip = ?, updated_at = ?, crashes = 0, status = ?, owner = ?, wake_at = ? WHERE n = ?";
const INSERT_EVENT = "INSERT INTO events VALUES (? << 28 | ?, ?, ?, ?)";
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
    const { flow, version, principal, parent } = identity ?? {};
    const { status, owner, wakeAt } = state ?? {};
    const row = db
      .sql(CREATE)
      .run(stream, tip, flow, version, principal, parent, status, owner, wakeAt, epoch, now, now);
    return row.changes > 0 ? Number(row.lastInsertRowid) : undefined;
  }
  const n = db.sql(FIND).pluck().get(stream, expectedTip, epoch) as number | undefined;
  if (n === undefined) return undefined;
  if (state) db.sql(MOVE).run(tip, now, state.status, state.owner, state.wakeAt, n);
  else db.sql(ADVANCE).run(tip, now, n);
  return n;
}

function applyEffects(db: Database, n: number, effects: Effects, now: number): void {
  for (const child of effects.spawn ?? []) append(db, child, now);
  for (const message of effects.send ?? []) send(db, message);
  for (const key of effects.take ?? []) db.sql(TAKE).run(n, key);
  for (const { seq, data } of effects.shrink ?? []) db.sql(SHRINK).run(data, n, seq);
}

/** Writes one append inside the caller's transaction. False on a conflict. */
export function append(db: Database, request: Append, now: number): boolean {
  const n = moveTip(db, request, now);
  if (n === undefined) return false;
  const insert = db.sql(INSERT_EVENT);
  let seq = request.expectedTip;
  for (const { type, at, data } of request.events) insert.run(n, ++seq, type, at, data);
  if (request.execution?.effects) applyEffects(db, n, request.execution.effects, now);
  return true;
}
