import { MockLanguageModelV3 } from "ai/test";
import type { Policy } from "loom-runtime/learning";
import { type DataSources, type ExperienceNode, REFERENCE_CONTAINER_ROLES, ReferencePlanner } from "loom-runtime/ui";

export type Layout = "flat" | "tabs";

export const sources: DataSources = {
  p99: { role: "metric", description: "Slowest 1% of requests", load: () => ({ value: 412, unit: "ms" }) },
  errors: {
    role: "trend",
    description: "Errors by hour",
    load: () => ({ points: [3, 5, 21].map((value, hour) => ({ label: `${9 + hour}:00`, value })) }),
  },
  deploys: {
    role: "table",
    description: "Today's deploys",
    load: () => ({ columns: ["Service", "At"], rows: [["checkout", "10:42"]] }),
  },
  spend: { role: "metric", description: "Cloud spend this month", load: () => ({ value: 18_400, unit: "USD" }) },
};

const p99: ExperienceNode = { role: "metric", id: "p99", title: "p99 latency", source: "p99" };
const errors: ExperienceNode = { role: "trend", id: "errors", title: "Errors", source: "errors" };
const deploys: ExperienceNode = { role: "table", id: "deploys", title: "Deploys", source: "deploys" };
const spend: ExperienceNode = { role: "metric", id: "spend", title: "Spend", source: "spend" };

const TREES: Record<Layout, ExperienceNode> = {
  flat: { role: "flat", id: "page", title: "Service health", children: [p99, errors, deploys, spend] },
  tabs: {
    role: "tabs",
    id: "page",
    title: "Service health",
    children: [
      { role: "flat", id: "now", title: "Right now", children: [p99, errors] },
      { role: "flat", id: "changes", title: "Changes", children: [deploys, spend] },
    ],
  },
};

const PREFER_TABS = "Prefer grouped tabs.";

/** Stands in for a real model, so that the example runs offline. Any AI SDK model fits in its place. */
function scriptedModel(): MockLanguageModelV3 {
  return new MockLanguageModelV3({
    modelId: "scripted",
    doGenerate: async ({ prompt }) => {
      const root = JSON.stringify(prompt).includes(PREFER_TABS) ? TREES.tabs : TREES.flat;
      return {
        content: [{ type: "text", text: JSON.stringify({ root }) }],
        finishReason: { unified: "stop", raw: undefined },
        usage: {
          inputTokens: { total: 0, noCache: 0, cacheRead: 0, cacheWrite: 0 },
          outputTokens: { total: 0, text: 0, reasoning: 0 },
        },
        warnings: [],
      };
    },
  });
}

export function createPlanner(policy: Policy): ReferencePlanner<Layout> {
  return new ReferencePlanner({
    model: scriptedModel(),
    sources,
    policy,
    variants: {
      flat: { containerRoles: ["flat"] },
      tabs: { containerRoles: REFERENCE_CONTAINER_ROLES, guidance: PREFER_TABS },
    },
  });
}
