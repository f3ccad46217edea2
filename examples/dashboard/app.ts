import { randomUUID } from "node:crypto";
import { type Context, Hono } from "hono";
import { getSignedCookie, setSignedCookie } from "hono/cookie";
import { csrf } from "hono/csrf";
import type { Loom } from "loom-runtime";
import { compileExperience, experiment, type MayView, type Viewer } from "loom-runtime/ui";
import { clientScript, stylesheet } from "./assets.ts";
import { layouts, sources } from "./layouts.ts";
import { page } from "./page.ts";
import { reportPanel } from "./report-panel.ts";
import { simulateVisitors } from "./simulated-visitors.ts";

/** No visitor may see what things cost, so that card is a placeholder. */
const mayView: MayView<Viewer> = ({ source }) => source !== "spend";

export async function createApp(loom: Loom, pseudonymKey: string): Promise<Hono> {
  const layout = experiment(loom, {
    name: "layout",
    variants: ["flat", "tabs"],
    outcomes: ["task-approved"],
    pseudonymKey,
  });

  // A signed cookie stands in for your login.
  async function viewerOf(c: Context): Promise<Viewer | undefined> {
    const id = await getSignedCookie(c, pseudonymKey, "visitor");
    return id ? { id, tenant: "demo" } : undefined;
  }

  async function newViewer(c: Context): Promise<Viewer> {
    const id = randomUUID();
    await setSignedCookie(c, "visitor", id, pseudonymKey, { httpOnly: true, sameSite: "Lax" });
    return { id, tenant: "demo" };
  }

  const [script, styles] = await Promise.all([clientScript(), stylesheet()]);
  const app = new Hono().use(csrf());
  app.get("/client.js", (c) => c.body(script, 200, { "content-type": "text/javascript" }));
  app.get("/style.css", (c) => c.body(styles, 200, { "content-type": "text/css" }));

  app.get("/", async (c) => {
    const viewer = (await viewerOf(c)) ?? (await newViewer(c));
    const options = { viewer, sources, mayView, pseudonymKey };
    const compiled = {
      flat: await compileExperience(layouts.flat, options),
      tabs: await compileExperience(layouts.tabs, options),
    };
    const { variant, view } = await layout.assign(viewer, { nodes: (chosen) => compiled[chosen].nodes });
    return c.html(page(variant, { ...compiled[variant].surface, view }));
  });

  app.post("/signals", async (c) => layout.handle(c.req.raw, await viewerOf(c)));

  app.get("/report", async (c) => {
    const viewer = await viewerOf(c);
    return c.html(reportPanel(viewer && (await layout.summary(viewer)), await layout.report()));
  });
  app.get("/report.json", async (c) => c.json(await layout.report()));

  // A real host settles on a schedule, a day or so after each first visit.
  app.post("/finish", async (c) => {
    if (c.req.query("simulate") !== undefined) await simulateVisitors(layout, 500);
    await layout.settle({ olderThan: 0 });
    await newViewer(c);
    return c.redirect("/", 303);
  });
  return app;
}
