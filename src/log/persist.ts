import { setTimeout as sleep } from "node:timers/promises";
import { LoomError, messageOf, StoreUnavailableError } from "./errors.ts";

/** Long enough for a database to restart or fail over. */
const PATIENCE_MS = 60_000;

/** What the caller hears of a driver's error. */
export function storeError(error: unknown): LoomError {
  if (error instanceof LoomError) return error;
  const cause = messageOf(error) || String((error as { code?: string }).code);
  return new StoreUnavailableError(
    `The store failed: ${cause}. Once it is reachable and has room, repeat the call with the same id.`,
    { cause: error },
  );
}

/** Repeats `attempt`, with growing pauses, for as long as its errors are of a kind that passes. */
export async function persist<Result>(
  attempt: () => Result | Promise<Result>,
  passes: (error: unknown) => boolean,
  longestPauseMs: number,
): Promise<Result> {
  let deadline: number | undefined;
  for (let pause = 2; ; pause = Math.min(pause * 2, longestPauseMs)) {
    try {
      return await attempt();
    } catch (error) {
      deadline ??= performance.now() + PATIENCE_MS;
      if (!passes(error) || performance.now() > deadline) throw storeError(error);
    }
    await sleep(pause * (0.5 + Math.random()));
  }
}
