import { useLayoutEffect, useState } from "preact/hooks";
import { Cell, useCell } from "./cell.ts";
import { token } from "./token.ts";

const POLL_MS = 2000;
const SLOWEST_POLL_MS = 10_000;
/** Between those bounds, polling takes about one part in this many of the server's time. */
const POLL_RATIO = 20;

/** Rises whenever everything on show should be read again. */
export const refreshes = new Cell<number>(0);

export function refresh(): void {
  refreshes.set(refreshes.value + 1);
}

export async function request(path: string, body?: object, signal?: AbortSignal): Promise<Response> {
  const sent = token.value;
  const headers = { Authorization: `Bearer ${sent}`, "Content-Type": "application/json" };
  const init = { method: body ? "POST" : "GET", headers, body: JSON.stringify(body), signal };
  const response = await fetch(`/api${path}`, init).catch((cause: unknown) => {
    throw new Error("The studio does not answer. Is loom studio still running?", { cause });
  });
  if (response.status === 401 && token.value === sent) token.set(null);
  if (!response.ok) throw new Error((await response.json()).error);
  return response;
}

export async function call<Result>(path: string, body?: object, signal?: AbortSignal): Promise<Result> {
  return (await request(path, body, signal)).json();
}

export interface Query<Data> {
  readonly data?: Data;
  readonly error?: string;
  /** `data` is still that of an earlier path. */
  readonly stale: boolean;
}

/** Reads `path`, and with `live` keeps reading it while the tab is in view. */
export function useQuery<Data>(path: string, { live = false }: { live?: boolean } = {}): Query<Data> {
  const [state, setState] = useState<{ path?: string; data?: Data; error?: string }>({});
  const round = useCell(refreshes);
  useLayoutEffect(() => {
    const stop = new AbortController();
    let timer: ReturnType<typeof setTimeout> | undefined;
    const read = async (): Promise<void> => {
      const began = performance.now();
      const answer = await call<Data>(path, undefined, stop.signal).then(
        (data) => ({ data }),
        (error: Error) => ({ error: error.message }),
      );
      if (stop.signal.aborted) return;
      setState((last) => ({ path, data: last.path === path ? last.data : undefined, ...answer }));
      if (live) later(Math.min(SLOWEST_POLL_MS, Math.max(POLL_MS, POLL_RATIO * (performance.now() - began))));
    };
    const later = (ms: number): void => {
      timer = setTimeout(() => (document.hidden ? later(POLL_MS) : read()), ms);
    };
    read();
    return () => {
      stop.abort();
      clearTimeout(timer);
    };
  }, [path, live, round]);
  return { data: state.data, error: state.path === path ? state.error : undefined, stale: state.path !== path };
}
