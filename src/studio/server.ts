import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { createServer, type Server } from "node:http";
import type { AddressInfo } from "node:net";
import { getRequestListener } from "@hono/node-server";
import { Hono } from "hono";
import { InvalidInputError } from "../index.ts";
import { messageOf } from "../learning/index.ts";
import { api } from "./api.ts";
import { ownOriginOnly, requireToken, strictHeaders } from "./guard.ts";
import type { StudioOptions } from "./options.ts";
import { pageFiles } from "./page-files.ts";
import { RightOfWay } from "./right-of-way.ts";

/** The same port at each launch keeps saved and shared links working. */
const USUAL_PORT = 4780;

export interface Studio {
  readonly origin: string;
  readonly token: string;
  /** The address to open. Its token is in the fragment, which a browser sends to no one. */
  readonly url: string;
  /** Stops listening, and cancels whatever is being read. */
  close(): Promise<void>;
}

export async function startStudio(options: StudioOptions): Promise<Studio> {
  const token = randomBytes(24).toString("base64url");
  const way = new RightOfWay();
  const app = new Hono()
    .use(strictHeaders, ownOriginOnly)
    .use("/api/*", requireToken(token))
    .get("*", (_, next) => {
      way.claim();
      return next();
    })
    .route("/api", api(options, way))
    .route("/", await pageFiles(options.pageFolder));
  const server = createServer(getRequestListener(app.fetch, { overrideGlobalObjects: false }));
  if (options.port !== undefined) await listen(server, options.port);
  else await listen(server, USUAL_PORT).catch(() => listen(server, 0));

  const origin = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  return {
    origin,
    token,
    url: `${origin}/#token=${token}`,
    async close(): Promise<void> {
      server.close().closeAllConnections();
      await once(server, "close");
    },
  };
}

async function listen(server: Server, port: number): Promise<void> {
  try {
    await once(server.listen(port, "127.0.0.1"), "listening");
  } catch (cause) {
    throw new InvalidInputError(`The studio cannot use port ${port}: ${messageOf(cause)} Give another --port.`, {
      cause,
    });
  }
}
