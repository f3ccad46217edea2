import { once } from "node:events";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";
import { createOpenAICompatible } from "@ai-sdk/openai-compatible";
import { expect, onTestFinished, test } from "vitest";
import { z } from "zod";
import { freshStore } from "../../../test/support/stores.ts";
import { createLoom, defineFlow } from "../../index.ts";
import { plannerProvenance } from "./provenance.ts";
import { ReferencePlanner } from "./reference-planner.ts";
import { errors, flat, p99, payroll, sources, tabs } from "./trees.fixture.ts";

/** The AI SDK's real client, talking to a server that gives `answers` in turn. A number is an HTTP status. */
async function serveModel(...answers) {
  const requests = [];
  const server = createServer(async (request, response) => {
    requests.push(await json(request));
    const answer = answers.shift();
    if (answer === "hang") return;
    if (typeof answer === "number") return response.writeHead(answer).end();
    const content = typeof answer === "string" ? answer : JSON.stringify({ root: answer });
    const choices = [{ message: { role: "assistant", content }, finish_reason: "stop" }];
    response.writeHead(200, { "content-type": "application/json" });
    response.end(JSON.stringify({ choices, usage: { prompt_tokens: 100, completion_tokens: 10 } }));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => {
    server.closeAllConnections();
    server.close();
  });
  const baseURL = `http://127.0.0.1:${server.address().port}`;
  const model = createOpenAICompatible({ name: "local", baseURL, supportsStructuredOutputs: true })("small");
  return { model, requests, prompt: (i) => JSON.parse(requests[i].messages[1].content) };
}

const variants = { flat: { containerRoles: ["flat"] }, tabs: { guidance: "Prefer grouped tabs." } };
const taking = (action) => ({ id: "split", version: "1", select: () => ({ action, propensity: 0.5 }) });
const goal = "Is the service healthy?";

async function start(
  options,
  body = (planner, ctx, request) => planner.plan(ctx, { goal, ...request }),
  store = ":memory:",
) {
  const planner = new ReferencePlanner({ sources, variants, policy: taking("tabs"), ...options });
  const flow = defineFlow("plan", (ctx, request) => body(planner, ctx, request));
  const loom = await createLoom({ store, flows: [flow] });
  onTestFinished(() => loom.close());
  const events = async (type) => {
    const all = [];
    for await (const event of loom.events({ types: [type] })) all.push(event);
    return all;
  };
  return { loom, flow, events, plan: (request = {}, more = {}) => loom.run(flow, request, { id: "t1", ...more }) };
}

test("logs the variant as a learnable decision, and briefs the model with it", async () => {
  const root = tabs("page", p99, errors);
  const { model, requests, prompt } = await serveModel(root);
  const { plan, events } = await start({ model });
  const result = await plan({ unit: "alias-1", context: { screen: "phone" }, sources: ["p99", "errors"] });
  expect(result).toEqual({
    experience: { id: expect.any(String), versionHash: expect.stringMatching(/^[0-9a-f]{32}$/), root },
    report: {
      executionId: "t1",
      variant: { name: "tabs", decisionId: "variant" },
      model: "small",
      attempts: 1,
      usage: { inputTokens: 100, outputTokens: 10 },
    },
  });
  expect(await events("decision.recorded")).toMatchObject([
    { id: "variant", choice: "tabs", alternatives: ["flat", "tabs"], unit: "alias-1", policy: { propensity: 0.5 } },
  ]);
  expect(plannerProvenance(result)).toEqual({
    author: "small",
    executionId: "t1",
    policyDecisionId: "variant",
    variant: "tabs",
  });
  expect(requests[0].messages[0].content).toContain("Prefer grouped tabs.");
  expect(prompt(0).goal).toBe(goal);
  expect(JSON.stringify(requests)).not.toMatch(/alias-1|phone|payroll|412/);
  const schema = z.fromJSONSchema(requests[0].response_format.json_schema.schema);
  expect([root, flat("page", payroll)].map((root) => schema.safeParse({ root }).success)).toEqual([true, false]);
});

test("shows the model what was wrong, until its tree fits the variant", async () => {
  const fenced = `Here:\n\`\`\`json\n${JSON.stringify(flat("page", p99))}\n\`\`\``;
  const { model, prompt } = await serveModel("I cannot.", tabs("page", p99), fenced);
  const { experience, report } = await (await start({ model, policy: taking("flat") })).plan();
  expect(experience.root).toEqual(flat("page", p99));
  expect(report).toMatchObject({ attempts: 3, usage: { inputTokens: 300, outputTokens: 30 } });
  expect(prompt(1).rejected.answer).toBe("I cannot.");
  expect(prompt(2).rejected.problems).toEqual(["root.role must be one of metric, trend, table, text, flat"]);
});

test.each([
  ["no valid tree", payroll, "PLAN_REJECTED"],
  ["an answer nested past the stack", `{"root":${"[".repeat(100_000)}${"]".repeat(100_000)}}`, "PLAN_REJECTED"],
  ["a refusal", 401, "MODEL_CALL_FAILED"],
])("%s fails the turn, and a retry asks again under the same decision", async (_, bad, code) => {
  const { model, requests } = await serveModel(bad, bad, p99);
  const { loom, plan, events } = await start({ model, attempts: bad === 401 ? 1 : 2 });
  await expect(plan({ sources: ["p99"] })).rejects.toMatchObject({ code });
  if (bad === 401) await loom.retry("t1").then(() => loom.result("t1").catch(() => {}));
  await loom.retry("t1");
  expect((await loom.result("t1")).experience.root).toEqual(p99);
  expect(requests).toHaveLength(3);
  expect(await events("decision.recorded")).toHaveLength(1);
});

test("a model that never answers times out", async () => {
  const { model } = await serveModel("hang");
  await expect((await start({ model, timeout: 50 })).plan()).rejects.toMatchObject({ code: "STEP_TIMEOUT" });
});

test("another process replays the turn without asking the policy or the model", async () => {
  const store = await freshStore("sqlite");
  const { model, requests } = await serveModel("no", tabs("page", p99));
  const planned = [];
  const body = async (planner, ctx) => {
    planned.push(await planner.plan(ctx, { goal }));
    await ctx.waitFor("go");
  };
  const before = await start({ model }, body, store);
  await before.loom.start(before.flow, {}, { id: "t1" });
  await expect.poll(() => planned.length).toBe(1);
  await before.loom.close();
  const { loom } = await start({ model, policy: taking("flat") }, body, store);
  await loom.signal("t1", "go");
  await loom.result("t1");
  expect(planned).toEqual([planned[0], planned[0]]);
  expect(requests).toHaveLength(2);
});

test("a second turn revises the first, under a decision and an id of its own", async () => {
  const { model, prompt } = await serveModel(p99, p99);
  const { plan } = await start({ model }, async (planner, ctx) => {
    const first = await planner.plan(ctx, { goal });
    return [first, await planner.plan(ctx, { goal, previous: first.experience, policy: taking("flat") })];
  });
  const [first, second] = await plan();
  expect(second.report.variant).toEqual({ name: "flat", decisionId: "variant#2" });
  expect(prompt(1).previous).toEqual(p99);
  expect(second.experience.versionHash).toBe(first.experience.versionHash);
  expect(second.experience.id).not.toBe(first.experience.id);
});

test("without variants there is no decision", async () => {
  const { model } = await serveModel(p99);
  const { plan, events } = await start({ model, variants: undefined, policy: undefined });
  expect(plannerProvenance(await plan())).toEqual({ author: "small", executionId: "t1" });
  expect(await events("decision.recorded")).toEqual([]);
});

test.each([
  [{ model: {} }, /language model/],
  [{ sources: undefined }, /sources must be/],
  [{ policy: undefined }, /policy that chooses a variant/],
  [{ variants: {} }, /needs variants/],
  [{ variants: { grid: { containerRoles: ["grid"] } } }, /containerRoles/],
  [{ attempts: 0 }, /attempts/],
])("refuses the options %o", (options, message) => {
  const valid = { model: { doGenerate() {} }, sources, variants, policy: taking("flat") };
  expect(() => new ReferencePlanner({ ...valid, ...options })).toThrow(message);
});

test.each([
  [{ goal: "" }, /needs a goal/],
  [{ sources: ["revenue"] }, /no source "revenue"/],
  [{ experienceId: "my page" }, /experience's id/],
])("refuses the request %o before it decides or asks", async (request, message) => {
  const { model, requests } = await serveModel();
  const { plan, events } = await start({ model });
  await expect(plan(request)).rejects.toThrow(message);
  expect([requests, await events("decision.recorded")]).toEqual([[], []]);
});
