/** One Hono server, whose only route is the floor or one of Loom's two ways to ingest. */

import { once } from "node:events";
import type { AddressInfo } from "node:net";
import { serve as listen } from "@hono/node-server";
import { Hono } from "hono";
import { createLoom, type Loom, type NewEvent } from "loom-runtime";
import {
  experiment,
  type IngestResult,
  SeenLog,
  seenLogExposure,
  signalHandler,
  type View,
  type Viewer,
} from "loom-runtime/ui";
import { GroupCommit } from "../../src/log/group-commit.ts";
import { serve } from "../support/child.ts";
import { inLanes } from "../support/measure.ts";
import { partsOn } from "./parts.ts";
import { NODES, OUTCOMES, pseudonymKey, viewerOf } from "./traffic.ts";

interface Route {
  show(viewer: Viewer): Promise<View>;
  handle(request: Request, viewer: Viewer): Promise<Response>;
}

let storedSignals = 0;
const onResult = ({ accepted }: IngestResult): void => {
  storedSignals += accepted;
};

const ROUTES = {
  /** Parses the JSON, and inserts all that waits as one append to one stream, which is the least a store can do. */
  async floor({ store }: Loom): Promise<Route> {
    let tip = 0;
    const inserts = new GroupCommit({
      async commit(events: NewEvent[]): Promise<boolean[]> {
        const appended = (await store.append({ stream: "floor/batches", expectedTip: tip, events })) === "appended";
        tip += events.length;
        return events.map(() => appended);
      },
    });
    return {
      show: async () => ({ experienceId: "home", versionHash: "9f2c" }),
      async handle(request: Request): Promise<Response> {
        const data = await request.text();
        const { signals } = JSON.parse(data);
        if (await inserts.submit({ type: "batch", at: Date.now(), data })) storedSignals += signals.length;
        return new Response(null, { status: 204 });
      },
    };
  },

  async "one decision"({ store }: Loom): Promise<Route> {
    const seenLog = new SeenLog({ store, pseudonymKey });
    const { ingestor, link } = partsOn(store, seenLogExposure(seenLog, { versionIsEnough: false }));
    const view = await link("home");
    return {
      show: (viewer) => seenLog.record(viewer, view, { nodes: NODES }).then(() => view),
      handle: signalHandler(ingestor, { onResult }),
    };
  },

  async experiment(loom: Loom): Promise<Route> {
    const layout = experiment(loom, {
      name: "home",
      variants: ["flat", "tabs"],
      outcomes: OUTCOMES,
      pseudonymKey,
      onResult,
    });
    return { show: async (viewer) => (await layout.assign(viewer, { nodes: NODES })).view, handle: layout.handle };
  },
};

export type RouteName = keyof typeof ROUTES;

const api = {
  async start(name: RouteName, store: string, viewers: number): Promise<{ port: number; views: View[] }> {
    const route = await ROUTES[name](await createLoom({ store }));
    const views: View[] = [];
    await inLanes(
      512,
      (n) => n < viewers,
      async (n) => (views[n] = await route.show(viewerOf(n))),
    );
    const app = new Hono().post("/signals", (c) =>
      route.handle(c.req.raw, viewerOf(c.req.header("x-viewer") as string)),
    );
    const server = listen({ fetch: app.fetch, port: 0, hostname: "127.0.0.1" });
    await once(server, "listening");
    return { port: (server.address() as AddressInfo).port, views };
  },
  storedSignals: (): number => storedSignals,
};

export type ServerApi = typeof api;
serve(api);
