import { type Context, Hono, type MiddlewareHandler } from "hono";
import { bodyLimit } from "hono/body-limit";
import type { ZodType } from "zod";
import { ExecutionNotFoundError, type Loom, LoomError } from "../index.ts";
import { messageOf } from "../learning/index.ts";
import { approve, deny, pendingApprovals } from "../run/index.ts";
import { experimentReport, listExperiments } from "../ui/index.ts";
import { isPortable, nameOfGiven } from "./candidates.ts";
import { Evaluations } from "./evaluations.ts";
import { eventValue, executionDetail, executionPage } from "./executions.ts";
import { approvalOf, GovernedRuns } from "./governed-run.ts";
import { Jobs } from "./jobs.ts";
import type { StudioOptions } from "./options.ts";
import { PinRows, pinRow } from "./pin-rows.ts";
import type { Evaluation, Launch } from "./protocol.ts";
import * as requests from "./requests.ts";
import type { RightOfWay } from "./right-of-way.ts";
import { Scan } from "./scan.ts";
import { Summaries } from "./summaries.ts";

const MAX_BODY_BYTES = 1024 * 1024;
const LISTED_APPROVALS = 50;
const VERDICT_WAIT_MS = 3000;

async function body<Value>(c: Context, schema: ZodType<Value>): Promise<Value> {
  return requests.parse(schema, await c.req.json().catch(() => undefined));
}

function query<Value>(c: Context, schema: ZodType<Value>): Value {
  return requests.parse(schema, c.req.query());
}

export function api(options: StudioOptions, way: RightOfWay): Hono {
  const { loom, label, readOnly = false, by, principal, policies = [] } = options;
  const launch: Launch = { label, readOnly, by, principal, policies: policies.map(nameOfGiven) };
  const jobs = new Jobs(loom.store, way);
  const summaries = new Summaries();
  const evaluations = new Evaluations(options);
  const pins = new PinRows();
  const runs = new GovernedRuns();
  const answerer = { principal, wait: VERDICT_WAIT_MS };
  const writes: MiddlewareHandler = async (c, next) =>
    readOnly ? c.json({ error: "This studio was launched with --read-only." }, 403) : next();
  const stoppable = <Result>(c: Context, use: (view: Loom) => Promise<Result>): Promise<Result> =>
    new Scan(loom.store, c.req.raw.signal).read(use);

  const app = new Hono();
  app.use(bodyLimit({ maxSize: MAX_BODY_BYTES, onError: (c) => c.json({ error: "A request may hold 1 MiB." }, 413) }));
  app.onError((error, c) => {
    const status = error instanceof ExecutionNotFoundError ? 404 : error instanceof LoomError ? 400 : 500;
    return c.json({ error: messageOf(error) }, status);
  });
  app.get("/launch", (c) => c.json(launch));

  app.post("/summary", async (c) => {
    const request = await body(c, requests.SummaryRequest);
    return jobs.answer(c, (scan) => summaries.read(scan, request));
  });

  app.post("/evaluate", async (c) => {
    const request = await body(c, requests.EvaluationRequest);
    return jobs.answer<Evaluation>(c, (scan, preview) => evaluations.run(scan, request, preview));
  });
  app.get("/policy", (c) => {
    const { policy } = evaluations.find(query(c, requests.CandidateRequest));
    return isPortable(policy) ? c.json(policy) : c.json({ error: "That policy is code, and has no file." }, 400);
  });
  app.post("/promote", writes, async (c) => {
    const request = await body(c, requests.CandidateRequest);
    return jobs.answer(c, (scan) => evaluations.promote(scan, request));
  });
  app.get("/pins", async (c) => c.json(await stoppable(c, (view) => pins.read(view))));
  app.post("/rollback", writes, async (c) => {
    const { name, revision } = await body(c, requests.RollbackRequest);
    return c.json(pinRow(await loom.rollback(name, { by, expectedRevision: revision })));
  });

  app.get("/experiments", async (c) => c.json(await listExperiments(loom)));
  app.post("/experiment", async (c) => {
    const { name } = await body(c, requests.ExperimentRequest);
    return jobs.answer(c, async (scan) => {
      await scan.begin("Reading the experiment");
      return scan.read((view) => experimentReport(view, name));
    });
  });

  app.get("/executions", async (c) => c.json(await executionPage(loom, query(c, requests.ListRequest))));
  app.get("/execution", async (c) => c.json(await executionDetail(loom, query(c, requests.DetailRequest))));
  app.get("/value", async (c) => c.json(await eventValue(loom, query(c, requests.ValueRequest))));
  app.get("/run", async (c) => {
    const { id } = query(c, requests.RunRequest);
    return c.json(await stoppable(c, (view) => runs.read(view, id)));
  });
  app.get("/approvals", async (c) => {
    const pending = await stoppable(c, (view) => pendingApprovals(view, { limit: LISTED_APPROVALS }));
    return c.json(pending.map(approvalOf));
  });
  app.post("/approve", writes, async (c) => {
    const { arguments: edited, ...approval } = await body(c, requests.ApproveRequest);
    return c.json(await approve(loom, approval, { ...answerer, arguments: edited }));
  });
  app.post("/deny", writes, async (c) => {
    const { reason, ...approval } = await body(c, requests.DenyRequest);
    return c.json(await deny(loom, approval, { ...answerer, reason }));
  });
  return app;
}
