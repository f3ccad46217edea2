import { spawn } from "node:child_process";
import { mkdirSync, renameSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { buildSync } from "esbuild";
import { type Child, connect } from "../support/child.ts";
import { readWitness, type StepRun } from "./witness.ts";
import type { WorkerApi, WorkerSettings } from "./worker.fixture.ts";

export type Worker = Child<WorkerApi>;

let program: string | undefined;

/** Bundled from today's sources, because these runs start many processes and compiling in each would be most of the work. */
function workerProgram(): string {
  if (program) return program;
  const here = (path: string): string => fileURLToPath(new URL(path, import.meta.url));
  program = here("../../.loom/faults/worker.mjs");
  mkdirSync(dirname(program), { recursive: true });
  const outfile = `${program}.${process.pid}`;
  const entryPoints = [here("worker.fixture.ts")];
  buildSync({ entryPoints, outfile, bundle: true, format: "esm", platform: "node", packages: "external" });
  renameSync(outfile, program);
  return program;
}

/** The worker processes on one store, with the witness that they share. */
export class Fleet {
  readonly store: string;
  readonly witness: string;
  readonly #workers: Worker[] = [];
  #closed = false;

  constructor(store: string, folder: string) {
    this.store = store;
    this.witness = join(folder, "witness.jsonl");
    writeFileSync(this.witness, "");
  }

  /** A process that has not opened the store yet. It can write no file past `fileBlocks` blocks of 512 bytes. */
  spawn(fileBlocks?: number): Worker {
    if (this.#closed) throw new Error("The fleet is closed.");
    const script = `${fileBlocks ? `ulimit -f ${fileBlocks}; ` : ""}exec "$0" "$1"`;
    const stdio = ["ignore", "inherit", "inherit", "ipc"] as const;
    const worker = connect<WorkerApi>(
      spawn("sh", ["-c", script, process.execPath, workerProgram()], { stdio: [...stdio] }),
    );
    this.#workers.push(worker);
    return worker;
  }

  async open(settings: Partial<WorkerSettings> = {}, worker: Worker = this.spawn()): Promise<Worker> {
    await worker.call("open", { store: this.store, witness: this.witness, ...settings });
    return worker;
  }

  runsOf(step: string): StepRun[] {
    return readWitness(this.witness).filter((line): line is StepRun => "step" in line && line.step === step);
  }

  async close(): Promise<void> {
    this.#closed = true;
    await Promise.all(this.#workers.map((worker) => worker.kill()));
  }
}
