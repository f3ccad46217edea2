/** Calls the functions of a module that runs in a process of its own. */

import type { ChildProcess } from "node:child_process";

export type Methods = Record<string, (...args: never[]) => unknown>;

interface Answer {
  readonly n: number;
  readonly value?: unknown;
  readonly error?: { readonly message: string; readonly code?: string };
}

export interface Child<Api extends Methods> {
  readonly process: ChildProcess;
  readonly exited: Promise<void>;
  /** Rejects with the function's error, or with the code `CHILD_ENDED` if the process ends first. */
  call<Name extends keyof Api>(name: Name, ...args: Parameters<Api[Name]>): Promise<Awaited<ReturnType<Api[Name]>>>;
  /** Lets the process exit by itself, so that a profile is written. */
  stop(): Promise<void>;
  kill(): Promise<void>;
}

/** The child's side. It ends when its parent does. */
export function serve(api: Methods): void {
  process.on("message", async ({ n, name, args }: { n: number; name: string; args: never[] }) => {
    try {
      process.send?.({ n, value: await api[name]?.(...args) });
    } catch (error) {
      const { message, code } = error as NodeJS.ErrnoException;
      process.send?.({ n, error: { message, code } });
    }
  });
  process.on("disconnect", () => process.exit());
}

/** The parent's side, for a process that was started with an IPC channel. */
export function connect<Api extends Methods>(child: ChildProcess): Child<Api> {
  const pending = new Map<number, (answer: Answer) => void>();
  const error = { message: "The process ended before it answered.", code: "CHILD_ENDED" };
  let calls = 0;
  const settle = (answer: Answer): void => {
    pending.get(answer.n)?.(answer);
    pending.delete(answer.n);
  };
  child.on("message", settle);
  const exited = new Promise<void>((resolve) => child.once("exit", () => resolve()));
  void exited.then(() => {
    for (const n of pending.keys()) settle({ n, error });
  });
  return {
    process: child,
    exited,
    async call(name, ...args) {
      const n = calls++;
      const answer = await new Promise<Answer>((resolve) => {
        pending.set(n, resolve);
        child.send({ n, name, args }, (failed) => failed && settle({ n, error }));
      });
      if (answer.error) throw Object.assign(new Error(answer.error.message), answer.error);
      return answer.value as never;
    },
    stop(): Promise<void> {
      if (child.connected) child.disconnect();
      return exited;
    },
    kill(): Promise<void> {
      child.kill("SIGKILL");
      return exited;
    },
  };
}
