import { execFileSync, type SpawnSyncOptions } from "node:child_process";
import { chownSync, existsSync, mkdtempSync, readdirSync, rmSync } from "node:fs";
import { type AddressInfo, createServer } from "node:net";
import { tmpdir } from "node:os";
import { delimiter, join } from "node:path";
import { installPackage } from "./install-package.ts";

export interface PostgresServer {
  readonly url: string;
  readonly port: number;
  /** Stops it as a crash would, and starts it again. */
  restart(): void;
  stop(): void;
}

const DEBIAN = "/usr/lib/postgresql";

function findBinaries(): string | undefined {
  const versions = existsSync(DEBIAN) ? readdirSync(DEBIAN).sort((a, b) => Number(b) - Number(a)) : [];
  const folders = [
    ...versions.map((version) => join(DEBIAN, version, "bin")),
    ...(process.env.PATH ?? "").split(delimiter),
  ];
  return folders.find((folder) => existsSync(join(folder, "initdb")) && existsSync(join(folder, "postgres")));
}

/** Postgres refuses to run as root. */
export function serverUser(): Pick<SpawnSyncOptions, "uid" | "gid"> {
  if (process.getuid?.() !== 0) return {};
  const id = (flag: string): number => Number(execFileSync("id", [flag, "nobody"], { encoding: "utf8" }));
  return { uid: id("-u"), gid: id("-g") };
}

export async function freePort(): Promise<number> {
  const server = createServer();
  await new Promise<void>((resolve) => server.listen(0, "127.0.0.1", resolve));
  const { port } = server.address() as AddressInfo;
  await new Promise((resolve) => server.close(resolve));
  return port;
}

/** A throwaway server on loopback, with Postgres's default durability unless `options` say otherwise. */
export async function startPostgres(options: string = ""): Promise<PostgresServer> {
  const binaries = findBinaries() ?? installPackage("postgresql", findBinaries);
  const folder = mkdtempSync(join(tmpdir(), "loom-postgres-"));
  const user = serverUser();
  if (user.uid !== undefined) chownSync(folder, user.uid, user.gid as number);
  const run = (program: string, ...args: string[]): void => {
    execFileSync(join(binaries, program), ["-D", join(folder, "data"), ...args], {
      ...user,
      cwd: folder,
      stdio: "pipe",
    });
  };
  const port = await freePort();
  const settings = `-p ${port} -k ${folder} -c listen_addresses=127.0.0.1 -c max_connections=300 ${options}`;
  const start = (): void => run("pg_ctl", "-w", "-l", join(folder, "log"), "-o", settings, "start");
  const crash = (): void => run("pg_ctl", "-w", "-m", "immediate", "stop");
  run("initdb", "--no-sync", "-U", "loom", "-A", "trust", "-E", "UTF8", "--locale=C");
  start();
  return {
    url: `postgres://loom@127.0.0.1:${port}/postgres`,
    port,
    restart(): void {
      crash();
      start();
    },
    stop(): void {
      crash();
      rmSync(folder, { recursive: true, force: true });
    },
  };
}
