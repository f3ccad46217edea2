import { expect, test } from "vitest";
import { createExperience } from "./experience.ts";
import { linkFromLedger } from "./link-from-ledger.ts";
import { ProvenanceLedger } from "./provenance.ts";
import { errors, flat, note, p99, sources, tabs } from "./trees.fixture.ts";

const page = (tree) => createExperience("home", tree, { sources });
const turn = (executionId) => ({ author: "model", executionId, policyDecisionId: "variant" });
const ref = (executionId) => ({ executionId, decisionId: "variant" });
const writers = (ledger) => Object.fromEntries(ledger.entries().map((e) => [e.node, e.provenance.executionId]));
const first = () => new ProvenanceLedger().record(page(flat("page", p99, errors, note)), turn("t1"));

test("a revision takes the nodes that it changed, through a round trip as JSON", () => {
  const ledger = new ProvenanceLedger(JSON.parse(JSON.stringify(first())));
  ledger.record(page(flat("page", p99, { ...errors, title: "Errors" })), turn("t2"));
  expect(writers(ledger)).toEqual({ page: "t2", latency: "t1", failures: "t2" });
  expect(ledger.of("note")).toBeUndefined();
  expect(linkFromLedger(ledger, { tenant: "acme" })).toEqual({
    tenant: "acme",
    nodes: { page: ref("t2"), latency: ref("t1"), failures: ref("t2") },
    decisions: [ref("t2")],
  });
});

test("moving nodes into tabs rewrites them", () => {
  const ledger = first().record(page(tabs("page", p99, errors, note)), turn("t2"));
  expect(Object.values(writers(ledger))).toEqual(["t2", "t2", "t2", "t2"]);
});

test("a turn that changes nothing is still a decision of the version", () => {
  const link = linkFromLedger(first().record(page(flat("page", p99, errors, note)), turn("t2")), { tenant: "acme" });
  expect([link.nodes.page, link.decisions]).toEqual([ref("t1"), [ref("t2")]]);
});

test("a node that no decision wrote is left out of the link", () => {
  const ledger = first().record(page(flat("page", p99, errors, { ...note, text: "Edited" })), { author: "editor" });
  expect(Object.keys(linkFromLedger(ledger, { tenant: "acme" }).nodes)).toEqual(["page", "latency", "failures"]);
});

test("executionOf finds an execution that the provenance does not name", () => {
  const ledger = new ProvenanceLedger().record(page(p99), turn(undefined));
  expect(linkFromLedger(ledger, { tenant: "acme", executionOf: () => "t9" }).nodes).toEqual({ latency: ref("t9") });
  expect(() => linkFromLedger(ledger, { tenant: "acme" })).toThrow(/has no execution/);
});

test("refuses a link without a tenant, an empty ledger and a newer format", () => {
  expect(() => linkFromLedger(first(), {})).toThrow(/tenant/);
  expect(() => linkFromLedger(new ProvenanceLedger(), { tenant: "acme" })).toThrow(/empty/);
  expect(() => new ProvenanceLedger({ format: 2 })).toThrow(/Upgrade/);
  expect(() => new ProvenanceLedger(null)).toThrow(/toJSON/);
});
