import { once } from "node:events";
import { connect } from "node:net";
import type { View } from "loom-runtime/ui";
import { batchOf } from "./traffic.ts";

const CONNECTIONS = 64;

/** Requests are made beforehand and sent on bare sockets, so that the server and not the client sets the pace. */
export function requestsFor(views: readonly View[], from: number, count: number): Buffer[] {
  return Array.from({ length: count }, (_, i) => {
    const viewer = (from + i) % views.length;
    const body = JSON.stringify(batchOf(views[viewer] as View, from + i, Math.floor((from + i) / views.length)));
    const headers = `host: localhost\r\nx-viewer: ${viewer}\r\ncontent-type: application/json\r\ncontent-length: ${body.length}`;
    return Buffer.from(`POST /signals HTTP/1.1\r\n${headers}\r\n\r\n${body}`);
  });
}

/** Sends them all, one at a time on each connection, and gives the requests a second. */
export async function send(port: number, requests: readonly Buffer[]): Promise<number> {
  const sockets = Array.from({ length: CONNECTIONS }, () => connect({ port, host: "127.0.0.1", noDelay: true }));
  await Promise.all(sockets.map((socket) => once(socket, "connect")));
  let next = 0;
  const started = performance.now();
  await Promise.all(
    sockets.map((socket) => {
      const proceed = (): unknown => (next < requests.length ? socket.write(requests[next++] as Buffer) : socket.end());
      socket.on("data", (response: Buffer) => {
        if (response.toString("latin1", 9, 12) === "204") proceed();
        else socket.destroy(new Error(`The server answered:\n${response}`));
      });
      proceed();
      return once(socket, "close");
    }),
  );
  return requests.length / ((performance.now() - started) / 1000);
}
