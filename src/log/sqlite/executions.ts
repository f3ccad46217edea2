import type { ClaimRequest, ExecutionIndex, ExecutionRow, Message, RowFilter } from "../execution-index.ts";
import { GroupCommit } from "../group-commit.ts";
import { listQuery, shelveMailStatement } from "../shared-sql.ts";
import { send } from "./append.ts";
import type { Database } from "./database.ts";
import { hasExited, pidSpace } from "./processes.ts";

const KNOWN = "(flow, version) IN (SELECT value ->> 'name', value ->> 'version' FROM json_each(:flows))";
const WITH_MAIL = "inbox i INDEXED BY inbox_due CROSS JOIN streams s ON s.n = i.n WHERE due";
// Asked flow by flow, so that a backlog of flows that this worker does not know costs it nothing.
const DUE = `SELECT s.n FROM json_each(:flows) f CROSS JOIN streams s WHERE s.n IN (
  SELECT n FROM streams WHERE flow = f.value ->> 'name' AND version = f.value ->> 'version' AND wake_at <= :now
  AND crashes < :crashes ORDER BY wake_at LIMIT +:limit)`;
const CLAIMABLE = `
  SELECT * FROM (SELECT DISTINCT s.n FROM ${WITH_MAIL} AND owner IS NULL AND status = 'waiting' AND ${KNOWN} LIMIT +:limit)
  UNION ALL SELECT * FROM (${DUE} ORDER BY s.wake_at, s.n LIMIT +:limit)
  LIMIT +:limit`;
const CLAIM = `UPDATE streams SET owner = :worker, status = 'running', wake_at = NULL, epoch = epoch + 1
  WHERE n IN (${CLAIMABLE}) RETURNING name`;
const FREE = "UPDATE streams INDEXED BY streams_owned SET owner = NULL, status = 'queued', epoch = epoch + 1";
const REAP = `${FREE}, crashes = crashes + 1, wake_at = :now + abs(random() % (1 + crashes * :spread))
  WHERE owner IS NOT NULL AND owner NOT IN (SELECT id FROM workers)`;
const RELEASE = `${FREE}, wake_at = :now
  WHERE owner = :worker AND (:streams IS NULL OR name IN (SELECT value FROM json_each(:streams)))`;
const INBOX = `SELECT name AS stream, key, type, at, data FROM streams s CROSS JOIN inbox i ON i.n = s.n
  WHERE name IN (SELECT value FROM json_each(?)) AND data IS NOT NULL ORDER BY i.id`;

export class SqliteExecutions implements ExecutionIndex {
  readonly pollMs: number = 25;
  readonly #db: Database;
  readonly #listeners = new Set<() => void>();
  readonly #pidSpace = pidSpace();
  readonly #outbox: GroupCommit<Message, boolean>;

  constructor(db: Database) {
    this.#db = db;
    this.#outbox = new GroupCommit({
      commit: (messages) => db.write(() => messages.map((message) => send(db, message))),
      weigh: (message) => 1 + (message.data.length >> 14),
    });
  }

  list(filter: RowFilter): Promise<ExecutionRow[]> {
    const values: unknown[] = [];
    const value = (bound: unknown): string => {
      values.push(bound);
      return "?";
    };
    const among = (list: readonly string[]): string =>
      `IN (SELECT value FROM json_each(${value(JSON.stringify(list))}))`;
    const query = listQuery("streams", filter, { value, among, aside: (column) => `+${column}` });
    return this.#db.read(() => this.#db.sql(query).all(values) as ExecutionRow[]);
  }

  async send(message: Message): Promise<boolean> {
    const accepted = await this.#outbox.submit(message);
    this.notify();
    return accepted;
  }

  inbox(streams: readonly string[]): Promise<Message[]> {
    return this.#db.read(() => this.#db.sql(INBOX).all(JSON.stringify(streams)) as Message[]);
  }

  withMail(worker: string): Promise<string[]> {
    return this.#db.read(() => this.#column(`SELECT DISTINCT name FROM ${WITH_MAIL} AND owner = ?`, worker));
  }

  async claim({ worker, flows, limit, crashes = 2 ** 30 }: ClaimRequest): Promise<string[]> {
    const request = { worker, flows: JSON.stringify(flows), limit, crashes, now: Date.now() };
    // Looking first spares an idle worker the write lock.
    const found = await this.#db.read(() => this.#column(CLAIMABLE, { ...request, limit: 1 }));
    return found.length === 0 ? [] : this.#db.write(() => this.#column(CLAIM, request));
  }

  renew(worker: string, leaseMs: number): Promise<void> {
    const db = this.#db;
    return db.write(() => {
      const now = Date.now();
      db.sql("REPLACE INTO workers VALUES (?, ?, ?, ?)").run(worker, now + leaseMs, this.#pidSpace, process.pid);
      const pids = this.#column<number>("SELECT pid FROM workers WHERE pid_space = ?", this.#pidSpace);
      db.sql(
        "DELETE FROM workers WHERE expires_at < ? OR (pid_space = ? AND pid IN (SELECT value FROM json_each(?)))",
      ).run(now, this.#pidSpace, JSON.stringify(pids.filter(hasExited)));
      db.sql(REAP).run({ now, spread: Math.ceil(leaseMs / 8) });
      db.sql(shelveMailStatement("streams", "inbox")).run();
    });
  }

  async release(worker: string, streams?: readonly string[]): Promise<void> {
    await this.#db.write(() => {
      this.#db.sql(RELEASE).run({ worker, now: Date.now(), streams: streams ? JSON.stringify(streams) : null });
      if (!streams) this.#db.sql("DELETE FROM workers WHERE id = ?").run(worker);
    });
    this.notify();
  }

  watch(listener: () => void): () => void {
    this.#listeners.add(listener);
    return () => void this.#listeners.delete(listener);
  }

  /** Commits the messages that are queued. */
  flush(): Promise<void> {
    return this.#outbox.idle();
  }

  notify(): void {
    for (const listener of this.#listeners) listener();
  }

  #column<Value = string>(query: string, parameter: unknown): Value[] {
    return this.#db.sql(query).pluck().all(parameter) as Value[];
  }
}
