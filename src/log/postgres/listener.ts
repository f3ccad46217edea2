import type { Pool, PoolClient } from "pg";

const RECONNECT_MS = 1000;

/** A pooler greets its clients with a process id of its own making. */
async function isPooled(client: PoolClient & { processID?: number }): Promise<boolean> {
  const { rows } = await client.query("SELECT pg_backend_pid()::text AS pid");
  return rows[0].pid !== String(client.processID);
}

/**
 * Calls `listener` on each NOTIFY, until the returned function is called. Where LISTEN is refused, nothing arrives,
 * and polling finds the work a little later. So too behind a pooler, where LISTEN would outlive its client on a
 * shared connection, and send notifications to strangers.
 */
export function listen(pool: Pool, channel: string, listener: () => void): () => void {
  let client: PoolClient | undefined;
  let timer: NodeJS.Timeout | undefined;
  // Listening holds a connection for good, which a very small pool cannot spare.
  let stopped = (pool.options.max ?? 10) < 4;

  const drop = (): void => {
    client?.release(true);
    client = undefined;
    clearTimeout(timer);
  };
  const lost = (error: unknown): void => {
    drop();
    const refused = (error as { code?: string }).code === "0A000";
    if (!stopped && !refused) timer = setTimeout(connect, RECONNECT_MS).unref();
  };
  const connect = async (): Promise<void> => {
    try {
      const opened = await pool.connect();
      client = opened.on("notification", listener).on("error", (error) => client === opened && lost(error));
      if (!stopped && (await isPooled(opened))) stopped = true;
      if (stopped) drop();
      else await opened.query(`LISTEN ${channel}`);
    } catch (error) {
      lost(error);
    }
  };

  if (!stopped) void connect();
  return () => {
    stopped = true;
    drop();
  };
}
