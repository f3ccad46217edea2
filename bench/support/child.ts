/** Calls the functions of a module that runs in a process of its own. */

import { type ChildProcess, fork } from "node:child_process";
import { once } from "node:events";

type Methods = Record<string, (...args: never[]) => unknown>;

export interface Child<Api extends Methods> {
  readonly process: ChildProcess;
  /** One call at a time. */
  call<Name extends keyof Api>(name: Name, ...args: Parameters<Api[Name]>): Promise<Awaited<ReturnType<Api[Name]>>>;
  stop(): Promise<void>;
}

/** The child's side. An error ends the process, which the parent's call reports. */
export function serve(api: Methods): void {
  process.on("message", async ([name, args]: [string, never[]]) => {
    process.send?.({ value: await api[name]?.(...args) });
  });
  process.on("disconnect", () => process.exit());
}

export function startChild<Api extends Methods>(module: URL): Child<Api> {
  const child = fork(module);
  const exited = once(child, "exit");
  return {
    process: child,
    async call(name, ...args) {
      child.send([name, args]);
      const died = exited.then(() => Promise.reject(new Error(`${module} ended during ${String(name)}.`)));
      const [{ value }] = await Promise.race([once(child, "message"), died]);
      return value;
    },
    async stop(): Promise<void> {
      if (child.connected) child.disconnect();
      await exited;
    },
  };
}
