// The floor for a store: reads its decisions and outcomes straight from SQLite, parses them, and does nothing else.
import Database from "better-sqlite3";

const page = new Database(process.argv[2], { fileMustExist: true })
  .prepare(
    `SELECT id, type, at, data FROM events
     WHERE id > ? AND type IN ('decision.recorded', 'outcome.recorded') ORDER BY id LIMIT 2000`,
  )
  .raw();

let decisions = 0;
for (let rows = page.all(0); rows.length > 0; rows = page.all(rows.at(-1)[0])) {
  for (const [, type, , data] of rows) if (JSON.parse(data) && type === "decision.recorded") decisions++;
}
console.log(JSON.stringify({ decisions }));
