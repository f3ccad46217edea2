// What a command cannot do without: start Node, load the driver, run one query and parse the JSON in its rows.
import { createRequire } from "node:module";

const [store, sql] = process.argv.slice(2);
const require = createRequire(import.meta.url);

async function rowsOf() {
  if (!store.includes("://")) {
    const db = new (require("better-sqlite3"))(store);
    db.pragma("synchronous = FULL");
    const statement = db.prepare(sql);
    return statement.reader ? statement.iterate() : [statement.run()];
  }
  const client = new (require("pg").Client)({ connectionString: store, options: "-c search_path=loom" });
  await client.connect();
  return (await client.query(sql).finally(() => client.end())).rows;
}

for (const { data } of await rowsOf()) if (data) JSON.parse(data);
