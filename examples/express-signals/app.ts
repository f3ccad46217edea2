import { getRequestListener } from "@hono/node-server";
import express, { type Express, type Request } from "express";
import type { Experiment, Viewer } from "loom-runtime/ui";

export const NODES = ["chart", "table"];

/** `viewerOf` is your authentication: it must name the signed-in user, and never believe a request's body. */
export function createApp(layout: Experiment, viewerOf: (request: Request) => Viewer | undefined): Express {
  const app = express();

  // Before express.json(), which would consume the body and skips the text/plain that a beacon sends.
  app.post("/signals", (request, response) => {
    const viewer = viewerOf(request);
    const adapt = getRequestListener((fetchRequest) => layout.handle(fetchRequest, viewer), {
      overrideGlobalObjects: false,
    });
    return adapt(request, response);
  });
  app.use(express.json());

  // The page renders `variant`, and gives `view` to its SignalCollector.
  app.get("/layout", async (request, response) => {
    const viewer = viewerOf(request);
    if (!viewer) response.sendStatus(401);
    else response.set("cache-control", "no-store").json(await layout.assign(viewer, { nodes: NODES }));
  });
  return app;
}
