import type { ClaimRequest, ExecutionIndex, ExecutionRow, Message, RowFilter } from "../execution-index.ts";
import { GroupCommit } from "../group-commit.ts";
import { listQuery, shelveMailStatement } from "../shared-sql.ts";
import { columns, deliver, newToken } from "./append.ts";
import { type Connection, inTransaction } from "./connection.ts";
import { COMMIT_DURABLY, NOW } from "./fragments.ts";
import { listen } from "./listener.ts";

const FREE = "owner = NULL, status = 'queued', epoch = epoch + 1";

export class PostgresExecutions implements ExecutionIndex {
  readonly pollMs: number = 100;
  readonly #connection: Connection;
  readonly #s: string;
  readonly #outbox: GroupCommit<Message, boolean>;

  constructor(connection: Connection, schema: string) {
    this.#connection = connection;
    this.#s = schema;
    this.#outbox = new GroupCommit({
      commit: (messages) => this.#deliver(messages),
      weigh: (message) => 1 + (message.data.length >> 14),
    });
  }

  list(filter: RowFilter): Promise<ExecutionRow[]> {
    const values: unknown[] = [];
    const value = (bound: unknown): string => `$${values.push(bound)}`;
    const among = (list: readonly string[]): string => `= ANY(${value(list)})`;
    const query = listQuery(`${this.#s}.streams`, filter, { value, among, aside: (column) => column });
    return this.#connection.query(query, values);
  }

  send(message: Message): Promise<boolean> {
    return this.#outbox.submit(message);
  }

  inbox(streams: readonly string[]): Promise<Message[]> {
    return this.#connection.query(
      `SELECT name AS stream, key, type, at, data FROM ${this.#s}.streams JOIN ${this.#s}.inbox USING (n)
       WHERE name = ANY($1) AND data IS NOT NULL ORDER BY id`,
      [streams],
    );
  }

  async withMail(worker: string): Promise<string[]> {
    const rows = await this.#connection.query<{ name: string }>(
      `SELECT name FROM ${this.#s}.streams WHERE n = ANY(${this.#mailed()}) AND owner || '' = $1`,
      [worker],
    );
    return rows.map((row) => row.name);
  }

  async claim({ worker, flows, limit, crashes = 2 ** 30 }: ClaimRequest): Promise<string[]> {
    const streams = `${this.#s}.streams`;
    const known = "(flow, version) IN (SELECT * FROM unnest($2::text[], $3::text[]))";
    // Not repeated after a lost answer: the worker must hear that it may own executions it does not know of.
    const rows = await this.#connection.writer.once((query) =>
      query<{ name: string }>(
        `WITH mailed AS (
           SELECT n FROM ${streams} WHERE n = ANY(${this.#mailed()}) AND owner IS NULL AND status || '' = 'waiting' AND ${known}
           LIMIT $4 FOR UPDATE SKIP LOCKED
         ), due AS (
           SELECT n FROM unnest($2::text[], $3::text[]) AS f(flow, version), LATERAL (
             SELECT n, wake_at FROM ${streams} s WHERE (s.flow, s.version) = (f.flow, f.version) AND wake_at <= ${NOW}
             AND crashes < $5 ORDER BY wake_at LIMIT $4 FOR UPDATE SKIP LOCKED) found
           ORDER BY wake_at, n)
         UPDATE ${streams} SET owner = $1, status = 'running', wake_at = NULL, epoch = epoch + 1
         WHERE n = ANY(ARRAY(SELECT n FROM mailed UNION ALL SELECT n FROM due LIMIT $4)) RETURNING name`,
        [worker, flows.map((flow) => flow.name), flows.map((flow) => flow.version), limit, crashes],
      ),
    );
    return rows.map((row) => row.name);
  }

  async renew(worker: string, leaseMs: number): Promise<void> {
    const s = this.#s;
    await this.#connection.writer.retrying(async (query) => {
      // A lease that ran out during an outage says nothing of the others, so they get time to renew too.
      const [lease] = await query<{ unbroken: boolean }>(
        `WITH before AS (SELECT expires_at FROM ${s}.workers WHERE id = $1)
         INSERT INTO ${s}.workers VALUES ($1, ${NOW} + $2) ON CONFLICT (id) DO UPDATE SET expires_at = excluded.expires_at
         RETURNING coalesce((SELECT expires_at >= ${NOW} FROM before), true) AS unbroken`,
        [worker, leaseMs],
      );
      if (!lease?.unbroken) return;
      await query(
        `WITH gone AS (DELETE FROM ${s}.workers WHERE expires_at < ${NOW})
         UPDATE ${s}.streams SET ${FREE}, crashes = crashes + 1, wake_at = ${NOW} + (random() * crashes * $1)::bigint
         WHERE n = ANY(ARRAY(
           SELECT n FROM ${s}.streams WHERE owner IS NOT NULL
           AND owner NOT IN (SELECT id FROM ${s}.workers WHERE expires_at >= ${NOW}) FOR UPDATE SKIP LOCKED))`,
        [leaseMs / 8],
      );
      await query(shelveMailStatement(`${s}.streams`, `${s}.inbox`));
    });
  }

  async release(worker: string, streams?: readonly string[]): Promise<void> {
    await this.#connection.writer.query(
      `WITH freed AS (
         UPDATE ${this.#s}.streams SET ${FREE}, wake_at = ${NOW} WHERE owner = $1 AND ($2::text[] IS NULL OR name = ANY($2))
       ), gone AS (DELETE FROM ${this.#s}.workers WHERE id = $1 AND $2 IS NULL)
       SELECT pg_notify($3, '')`,
      [worker, streams, this.#channel()],
    );
  }

  watch(listener: () => void): () => void {
    return listen(this.#connection.pool, this.#s, listener);
  }

  /** Commits the messages that are queued. */
  flush(): Promise<void> {
    return this.#outbox.idle();
  }

  #channel(): string {
    return this.#s.slice(1, -1);
  }

  /** The few streams with mail. Queries start from these, and `|| ''` keeps the planner off a broader index. */
  #mailed(): string {
    return `ARRAY(SELECT DISTINCT n FROM ${this.#s}.inbox WHERE due)`;
  }

  #deliver(messages: Message[]): Promise<boolean[]> {
    const s = this.#s;
    const token = newToken();
    return this.#connection.writer.retrying((query) =>
      inTransaction(query, async () => {
        await deliver(query, s, messages, token);
        const rows = await query<{ accepted: boolean }>(
          `SELECT EXISTS (
             SELECT FROM ${s}.streams s JOIN ${s}.inbox i USING (n) WHERE name = m.stream AND i.key = m.key AND token = $3 + place
           ) AS accepted, pg_notify($4, ''), ${COMMIT_DURABLY}
           FROM unnest($1::text[], $2::text[]) WITH ORDINALITY AS m(stream, key, place) ORDER BY place`,
          [
            ...columns(
              2,
              messages.map(({ stream, key }) => [stream, key]),
            ),
            token,
            this.#channel(),
          ],
        );
        return rows.map((row) => row.accepted);
      }),
    );
  }
}
