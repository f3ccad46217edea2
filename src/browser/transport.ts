import type { SignalBatch } from "../signals/signal.ts";

/** Resolves once the host has answered for good. A rejection means that the batch is to be sent again. */
export type Send = (batch: SignalBatch) => unknown;

const TIMEOUT_MS = 15_000;

export function postTo(
  endpoint: string | URL,
  headers: Readonly<Record<string, string>> | undefined,
  onRefusal: (problem: string) => void,
): Send {
  return async (batch: SignalBatch): Promise<void> => {
    const response = await fetch(endpoint, {
      method: "POST",
      headers: { "content-type": "application/json", ...headers },
      body: JSON.stringify(batch),
      // Any request may turn out to be the page's last. Unlike a beacon, this one also has an answer.
      keepalive: true,
      signal: AbortSignal.timeout(TIMEOUT_MS),
    });
    // A request counts against the keepalive quota until its answer has been read.
    await response.text();
    const { ok, status } = response;
    if (status >= 500 || status === 408 || status === 429) return Promise.reject(response);
    if (!ok) onRefusal(`${endpoint} answered ${status}, so a batch was dropped`);
  };
}
