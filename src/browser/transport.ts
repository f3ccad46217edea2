import type { SignalBatch } from "../signals/signal.ts";

/** Delivers a batch. It is sent again if this rejects, or gives a `Response` whose status asks for that. */
export type Send = (batch: SignalBatch) => unknown;

const TIMEOUT_MS = 15_000;

export function postTo(endpoint: string | URL, headers: Readonly<Record<string, string>> | undefined): Send {
  return (batch: SignalBatch): Promise<Response> =>
    fetch(endpoint, {
      method: "POST",
      headers: { "content-type": "application/json", ...headers },
      body: JSON.stringify(batch),
      // Any request may turn out to be the page's last. Unlike a beacon, this one also has an answer.
      keepalive: true,
      signal: AbortSignal.timeout(TIMEOUT_MS),
    });
}

/** Whether the host has answered for good, be it yes or no. */
export async function deliver(send: Send, batch: SignalBatch, onRefusal: (reason: string) => void): Promise<boolean> {
  try {
    const response = await send({ ...batch });
    if (!(response instanceof Response)) return true;
    // A request may count against the keepalive quota until its answer has been read.
    if (!response.bodyUsed) await response.text();
    const { ok, status } = response;
    if (status >= 500 || status === 408 || status === 429) return false;
    if (!ok) onRefusal(`the host answered ${status}, so a batch was dropped`);
    return true;
  } catch {
    return false;
  }
}
