import type { FlowRun } from "../replay/flow-run.ts";
import type { Span } from "../tracing.ts";

/** Runs a step's body or a decider, during which `ctx` is refused. Returns whether it is still running. */
export function runBody<Argument>(
  run: FlowRun,
  span: Span | undefined,
  body: (argument: Argument) => unknown,
  argument: Argument,
  end: (ok: boolean, result: unknown) => void,
): boolean {
  const { inTurn } = run;
  let ok = true;
  let result: unknown;
  run.inTurn = false;
  run.bodies++;
  try {
    result = span ? span.within(() => body(argument)) : body(argument);
  } catch (error) {
    ok = false;
    result = error;
  }
  run.inTurn = inTurn;
  const finish = (succeeded: boolean, outcome: unknown): void => {
    run.bodies--;
    end(succeeded, outcome);
  };
  if (!ok || typeof (result as PromiseLike<unknown> | undefined)?.then !== "function") {
    finish(ok, result);
    return false;
  }
  Promise.resolve(result).then(
    (value) => finish(true, value),
    (error: unknown) => finish(false, error),
  );
  return true;
}
