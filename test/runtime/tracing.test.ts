import { setTimeout as sleep } from "node:timers/promises";
import { SpanStatusCode, trace } from "@opentelemetry/api";
import { InMemorySpanExporter, NodeTracerProvider, SimpleSpanProcessor } from "@opentelemetry/sdk-trace-node";
import { defineFlow } from "loom-runtime";
import { expect, test } from "vitest";
import { openLoom } from "../support/looms.ts";

test("executions, decisions and steps become spans once a provider is set", async () => {
  const flow = defineFlow("traced", async (ctx) => {
    await ctx.decide("route", () => "a", { policy: { id: "p", version: "1", propensity: 0.25 } });
    await ctx.step("call", () => sleep(1).then(() => trace.getTracer("app").startSpan("http").end()));
    await ctx.step("break", () => Promise.reject(new Error("broken")));
  });
  const loom = await openLoom("sqlite", [flow]);
  const exporter = new InMemorySpanExporter();
  const provider = new NodeTracerProvider({ spanProcessors: [new SimpleSpanProcessor(exporter)] });
  provider.register();
  await expect(loom.run(flow)).rejects.toThrow("broken");
  await provider.forceFlush();

  const spans = exporter.getFinishedSpans();
  const nameOf = (id) => spans.find((span) => span.spanContext().spanId === id)?.name;
  expect(
    spans.map((span) => [span.name, nameOf(span.parentSpanContext?.spanId), span.status.code === SpanStatusCode.ERROR]),
  ).toEqual([
    ["decide route", "flow traced", false],
    ["http", "step call", false],
    ["step call", "flow traced", false],
    ["step break", "flow traced", true],
    ["flow traced", undefined, true],
  ]);
  expect(spans[0].attributes).toMatchObject({ "loom.decision.choice": "a", "loom.policy.propensity": 0.25 });
});
