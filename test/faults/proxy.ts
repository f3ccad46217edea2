import { once } from "node:events";
import { type AddressInfo, connect, createServer, type Socket } from "node:net";
import { onTestFinished } from "vitest";

/** Joins the two ends of one connection, and decides what passes between them. */
export type Relay = (client: Socket, server: Socket) => void;

/** The URL of a proxy on loopback to the test's own database at `url`. */
export async function proxyTo(url: string, relay: Relay): Promise<string> {
  const address = new URL(url);
  const target = { host: address.hostname, port: Number(address.port), noDelay: true };
  const sockets: Socket[] = [];
  const proxy = createServer({ noDelay: true }, (client) => {
    const server = connect(target);
    sockets.push(client, server);
    // Each byte is one character, so messages can be searched and passed on unchanged.
    for (const socket of [client, server])
      socket
        .setEncoding("latin1")
        .setDefaultEncoding("latin1")
        .on("error", () => {});
    server.on("close", () => client.destroy());
    relay(client, server);
  });
  await once(proxy.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => {
    proxy.close();
    for (const socket of sockets) socket.destroy();
  });
  address.port = String((proxy.address() as AddressInfo).port);
  return address.href;
}
