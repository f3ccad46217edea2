/** The least that a durable runtime could do: the same records and commits into one table, with no checks or index. */

import Sqlite from "better-sqlite3";
import pg from "pg";
import type { Contender, Work } from "./work.ts";

type Row = [flow: number, type: string, data: string];

interface Table {
  insert(rows: Row[]): Promise<unknown>;
  first(query: string): Promise<Record<string, unknown>>;
  close(): Promise<void>;
}

const CREATE = "CREATE TABLE events (flow bigint, type text, data text)";

function sqliteTable(path: string): Table {
  const db = new Sqlite(path);
  db.exec(`PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA fullfsync = true; ${CREATE}`);
  const insert = db.prepare("INSERT INTO events VALUES (?, ?, ?)");
  const insertAll = db.transaction((rows: Row[]) => {
    for (const row of rows) insert.run(row[0], row[1], row[2]);
  });
  return {
    insert: async (rows) => insertAll(rows),
    first: async (query) => db.prepare(query).get() as Record<string, unknown>,
    close: async () => void db.close(),
  };
}

async function postgresTable(url: string): Promise<Table> {
  const client = new pg.Client(url);
  await client.connect();
  await client.query(`${CREATE}; ALTER TABLE events ALTER data SET STORAGE EXTERNAL`);
  // JSON holds no line break, so a column can travel as lines, which spares escaping an array.
  const text = `INSERT INTO events SELECT * FROM unnest(
    string_to_array($1, E'\\n')::bigint[], string_to_array($2, E'\\n'), string_to_array($3, E'\\n'))`;
  return {
    insert: (rows) =>
      client.query({ name: "insert", text, values: [0, 1, 2].map((i) => rows.map((row) => row[i]).join("\n")) }),
    first: async (query) => (await client.query(query)).rows[0],
    close: () => client.end(),
  };
}

export async function open(location: string, work: Work): Promise<Contender> {
  const table = location.startsWith("postgres") ? await postgresTable(location) : sqliteTable(location);
  let rows: Row[] = [];
  let next: Promise<unknown> | undefined;
  let writing: Promise<unknown> = Promise.resolve();
  const record = (flow: number, type: string, data: object): void => void rows.push([flow, type, JSON.stringify(data)]);
  const commit = (): Promise<unknown> => {
    next ??= writing
      .then(() => new Promise(setImmediate))
      .then(() => {
        const batch = rows;
        rows = [];
        next = undefined;
        writing = table.insert(batch);
        return writing;
      });
    return next;
  };
  return {
    async run(n): Promise<number> {
      record(n, "started", { id: work.id(), input: n });
      record(n, "record", work.decision());
      const result = await work.steps(async (name) => {
        await commit();
        record(n, "record", { name, value: work.value() });
        return work.value();
      });
      record(n, "completed", { result });
      await commit();
      if (work.shape.outcome) {
        record(n, "outcome", { decisionId: "route", key: "csat", score: 0.8 });
        await commit();
      }
      return result;
    },
    async stored() {
      const count = async (type: string): Promise<number> =>
        Number((await table.first(`SELECT count(*) AS n FROM events WHERE type = '${type}'`)).n);
      return { flows: await count("completed"), records: await count("record") };
    },
    guarantee: async () => "commits as Loom does, but has no ids, conflicts, recovery or index",
    close: () => table.close(),
  };
}
