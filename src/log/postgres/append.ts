import { randomInt } from "node:crypto";
import { type Message, makesWork } from "../execution-index.ts";
import type { Append, AppendResult } from "../store.ts";
import { pack } from "./append-function.ts";
import { type Connection, inTransaction, type Query } from "./connection.ts";

/** Marks what one attempt wrote, so that a resend can tell its own rows from a rival's. */
export function newToken(): number {
  return randomInt(1, 2 ** 48);
}

/** Turns rows into one array for each column, which is how `unnest` takes them. */
export function columns(width: number, rows: readonly (readonly unknown[])[]): unknown[][] {
  const lists: unknown[][] = [];
  for (let column = 0; column < width; column++) lists.push(rows.map((row) => row[column]));
  return lists;
}

/** Each append's stream number, or 0 for a conflict. */
async function write(query: Query, s: string, batch: readonly Append[], token: number): Promise<number[]> {
  const heads: unknown[][] = [];
  const events: unknown[][] = [];
  for (const { stream, expectedTip, events: added, execution } of batch) {
    const { flow, version, tenant, principal, parent } = execution?.identity ?? {};
    const { status, owner, wakeAt } = execution?.state ?? {};
    const tip = expectedTip + added.length;
    heads.push([
      stream,
      expectedTip,
      tip,
      execution?.epoch ?? 0,
      flow,
      version,
      tenant,
      principal,
      parent,
      status,
      owner,
      wakeAt,
    ]);
    let seq = expectedTip;
    for (const { type, at, data } of added) events.push([heads.length, ++seq, type, at, data]);
  }
  const values = [pack([...columns(12, heads), ...columns(5, events)]), token, batch.some(makesWork)];
  const [row] = await query<[string]>(`SELECT ${s}.append($1, $2, $3)`, values, "array");
  return (row as [string])[0].split(",").map(Number);
}

/** Delivers messages, each marked with the token of its place in the list. */
export async function deliver(query: Query, s: string, messages: readonly Message[], token: number): Promise<void> {
  await query(
    `INSERT INTO ${s}.inbox (n, key, type, at, data, token)
     SELECT s.n, key, type, at, data, $6 + place
     FROM unnest($1::text[], $2::text[], $3::text[], $4::bigint[], $5::text[]) WITH ORDINALITY
       AS m(stream, key, type, at, data, place)
     JOIN ${s}.streams s ON s.name = m.stream ORDER BY place ON CONFLICT DO NOTHING`,
    [
      ...columns(
        5,
        messages.map(({ stream, key, type, at, data }) => [stream, key, type, at, data]),
      ),
      token,
    ],
  );
}

async function applyEffects(query: Query, s: string, batch: readonly Append[], ns: number[]): Promise<void> {
  const written = batch.flatMap(({ execution }, i) =>
    ns[i] && execution?.effects ? { n: ns[i], ...execution.effects } : [],
  );
  const spawn = written.flatMap((effects) => effects.spawn ?? []);
  const send = written.flatMap((effects) => effects.send ?? []);
  const take = written.flatMap(({ n, take = [] }) => take.map((key) => [n, key]));
  const shrink = written.flatMap(({ n, shrink = [] }) => shrink.map(({ seq, data }) => [n, seq, data]));
  for (let i = 0; i < spawn.length; i += 512) await write(query, s, spawn.slice(i, i + 512), 0);
  if (send.length > 0) await deliver(query, s, send, 0);
  if (take.length > 0) {
    await query(
      `UPDATE ${s}.inbox i SET data = NULL, due = false FROM unnest($1::bigint[], $2::text[]) AS t(n, key)
       WHERE (i.n, i.key) = (t.n, t.key)`,
      columns(2, take),
    );
  }
  if (shrink.length > 0) {
    await query(
      `UPDATE ${s}.events e SET data = t.data FROM unnest($1::bigint[], $2::int[], $3::text[]) AS t(n, seq, data)
       WHERE (e.n, e.seq) = (t.n, t.seq)`,
      columns(3, shrink),
    );
  }
}

/** The streams to which an earlier attempt with this token did write. */
async function alreadyWritten(query: Query, s: string, batch: readonly Append[], token: number): Promise<Set<string>> {
  const rows = await query<{ name: string }>(
    `SELECT name FROM unnest($1::text[], $2::int[]) AS a(name, seq)
     JOIN ${s}.streams USING (name) JOIN ${s}.events USING (n, seq) WHERE token = $3`,
    [
      ...columns(
        2,
        batch.map(({ stream, expectedTip }) => [stream, expectedTip + 1]),
      ),
      token,
    ],
  );
  return new Set(rows.map((row) => row.name));
}

export function commitBatch(connection: Connection, s: string, batch: readonly Append[]): Promise<AppendResult[]> {
  const token = newToken();
  let attempts = 0;
  return connection.retrying(async (query) => {
    const resent = attempts++ > 0;
    const writeWithEffects = async (): Promise<number[]> => {
      const ns = await write(query, s, batch, token);
      await applyEffects(query, s, batch, ns);
      return ns;
    };
    const hasEffects = batch.some((append) => append.execution?.effects);
    const ns = await (hasEffects ? inTransaction(query, writeWithEffects) : write(query, s, batch, token));
    // Asked after the resend, which has waited for the first attempt's locks and so knows how that ended.
    const earlier = resent ? await alreadyWritten(query, s, batch, token) : undefined;
    return batch.map(({ stream }, i) => (ns[i] || earlier?.has(stream) ? "appended" : "conflict"));
  });
}
