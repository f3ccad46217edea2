import { fork } from "node:child_process";
import { type Child, connect, type Methods } from "../../test/support/child.ts";

export { type Child, serve } from "../../test/support/child.ts";

/** Runs a module that calls `serve`. It inherits node's flags, so `--cpu-prof` profiles it too. */
export function startChild<Api extends Methods>(module: URL): Child<Api> {
  return connect(fork(module));
}
