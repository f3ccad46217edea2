import { useLayoutEffect, useRef } from "preact/hooks";
import type { JobUpdate, Progress } from "../protocol.ts";
import { Cell, useCell } from "./cell.ts";
import { refreshes, request } from "./client.ts";

export interface JobState<Result> {
  readonly status: "idle" | "running" | "done" | "failed" | "cancelled";
  /** What was asked, as JSON. */
  readonly key?: string;
  readonly progress?: Progress;
  /** Until it is done, the result so far. */
  readonly result?: Result;
  readonly error?: string;
}

/** A long request. It goes on while the user looks at another page, and a new one replaces it. */
export class Job<Request extends object, Result> extends Cell<JobState<Result>> {
  readonly #path: string;
  #stop = new AbortController();

  constructor(path: string) {
    super({ status: "idle" });
    this.#path = path;
  }

  /** With `again`, the last result stays on show meanwhile, and `again` is added to the request. */
  async start(asked: Request, again?: Partial<Request>): Promise<void> {
    this.#stop.abort();
    this.#stop = new AbortController();
    const { signal } = this.#stop;
    const update = (change: Partial<JobState<Result>>): void => {
      if (!signal.aborted) this.set({ ...this.value, ...change });
    };
    this.set({ status: "running", key: JSON.stringify(asked), result: again && this.value.result });
    try {
      const response = await request(this.#path, { ...asked, ...again }, signal);
      for await (const { progress, partial, result, error } of updatesOf<Result>(response)) {
        if (error !== undefined) throw new Error(error);
        if (result !== undefined) return update({ status: "done", result });
        update({ progress, result: partial ?? this.value.result });
      }
      throw new Error("The studio stopped before it had finished.");
    } catch (error) {
      update({ status: "failed", error: (error as Error).message, result: undefined });
    }
  }

  cancel(): void {
    if (this.value.status !== "running") return;
    this.#stop.abort();
    this.set({ ...this.value, status: "cancelled" });
  }

  reset(): void {
    this.#stop.abort();
    this.set({ status: "idle" });
  }
}

async function* updatesOf<Result>({ body }: Response): AsyncGenerator<JobUpdate<Result>> {
  const reader = (body as NonNullable<typeof body>).pipeThrough(new TextDecoderStream()).getReader();
  let unfinished = "";
  for (let chunk = await reader.read(); !chunk.done; chunk = await reader.read()) {
    const lines = (unfinished + chunk.value).split("\n");
    unfinished = lines.pop() as string;
    for (const line of lines) yield JSON.parse(line);
  }
}

/** Keeps `job` answering `asked`: when that changes, when the view is opened, and with `fresh` on a refresh. */
export function useReading<Request extends object, Result>(
  job: Job<Request, Result>,
  asked: Request | undefined,
  fresh: Partial<Request> = {},
): JobState<Result> {
  const state = useCell(job);
  const key = JSON.stringify(asked);
  const round = useCell(refreshes);
  const seen = useRef(round);
  useLayoutEffect(() => {
    if (!asked) job.reset();
    else if (job.value.key !== key) job.start(asked);
    else if (job.value.status !== "running") job.start(asked, seen.current === round ? {} : fresh);
    seen.current = round;
  }, [key, round]);
  return state.key === key ? state : { status: asked ? "running" : "idle" };
}
