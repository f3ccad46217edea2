import { spawn } from "node:child_process";
import { once } from "node:events";
import { chmodSync, existsSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, join } from "node:path";
import { installPackage } from "./install-package.ts";
import { freePort, serverUser } from "./postgres-server.ts";

export interface Pooler {
  readonly url: string;
  /** Kills it, and starts it again. */
  restart(): Promise<void>;
  stop(): Promise<void>;
}

function findProgram(): string | undefined {
  const folders = [...(process.env.PATH ?? "").split(delimiter), "/usr/sbin"];
  return folders.map((folder) => join(folder, "pgbouncer")).find(existsSync);
}

/** PgBouncer in transaction mode, taking `size` connections to the server on `serverPort` in turn. */
export async function startPgBouncer(serverPort: number, size: number): Promise<Pooler> {
  const program = findProgram() ?? installPackage("pgbouncer", findProgram);
  const folder = mkdtempSync(join(tmpdir(), "loom-pgbouncer-"));
  chmodSync(folder, 0o755);
  const port = await freePort();
  const settings = [
    ...["[databases]", `postgres = host=127.0.0.1 port=${serverPort} user=loom`, "[pgbouncer]"],
    ...["listen_addr = 127.0.0.1", `listen_port = ${port}`, "unix_socket_dir =", "auth_type = any"],
    ...["pool_mode = transaction", `default_pool_size = ${size}`, "server_round_robin = 1", "server_login_retry = 1"],
  ];
  writeFileSync(join(folder, "pgbouncer.ini"), settings.join("\n"), { mode: 0o644 });

  async function start(): Promise<() => Promise<void>> {
    const child = spawn(program, ["pgbouncer.ini"], { ...serverUser(), cwd: folder, stdio: "pipe" });
    const exited = once(child, "exit");
    let log = "";
    await new Promise<void>((resolve, reject) => {
      child.stderr.on("data", (chunk) => {
        log += chunk;
        if (log.includes("process up")) resolve();
      });
      exited.then(() => reject(new Error(`PgBouncer ended: ${log}`)), reject);
    });
    return async () => {
      child.kill("SIGKILL");
      await exited;
    };
  }

  let kill = await start();
  return {
    url: `postgres://loom@127.0.0.1:${port}/postgres`,
    async restart(): Promise<void> {
      await kill();
      kill = await start();
    },
    async stop(): Promise<void> {
      await kill();
      rmSync(folder, { recursive: true });
    },
  };
}
