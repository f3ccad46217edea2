import { createExperience, type DataSources, type Experience, type ExperienceNode } from "loom-runtime/ui";

export type Layout = "flat" | "tabs";

const LATENCY = [388, 402, 395, 380, 411, 398, 407, 640, 712, 655, 470, 421, 405, 412];

/** Made-up figures for a made-up service. */
export const sources: DataSources = {
  p99: {
    role: "metric",
    description: "Slowest 1% of requests",
    load: () => ({ value: 412, unit: "ms", note: "Target 500 ms" }),
  },
  errors: {
    role: "metric",
    description: "Share of requests that failed",
    load: () => ({ value: 0.21, unit: "%", note: "0.34% yesterday" }),
  },
  spend: { role: "metric", description: "Cloud spend this month", load: () => ({ value: 18_400, unit: "USD" }) },
  latency: {
    role: "trend",
    description: "p99 latency by hour",
    load: () => ({ unit: "ms", points: LATENCY.map((value, i) => ({ label: `${i + 3}:00`, value })) }),
  },
  deploys: {
    role: "table",
    description: "Today's deploys",
    load: () => ({
      columns: ["Release", "At", "Result", "p99 after (ms)"],
      rows: [
        ["checkout 4.18.2", "13:05", "Healthy", 470],
        ["checkout 4.18.1", "09:52", "Rolled back", 712],
        ["payments 2.7.0", "08:30", "Healthy", 398],
        ["search 9.3.4", "06:15", "Healthy", 380],
      ],
    }),
  },
};

const health: ExperienceNode[] = [
  { role: "metric", id: "p99", title: "p99 latency", source: "p99" },
  { role: "metric", id: "errors", title: "Error rate", source: "errors" },
  { role: "metric", id: "spend", title: "Cloud spend", source: "spend" },
  { role: "trend", id: "latency", title: "Latency today", source: "latency" },
];

const releases: ExperienceNode[] = [
  { role: "table", id: "deploys", title: "Deploys today", source: "deploys" },
  {
    role: "text",
    id: "next",
    title: "Waiting for approval",
    text: "checkout 4.19.0 moves the basket to the new cache. It has run on one host in ten for an hour.",
  },
];

const page = { id: "page", title: "Checkout service" };
const groups: ExperienceNode[] = [
  { role: "flat", id: "health", title: "Health", children: health },
  { role: "flat", id: "releases", title: "Releases", children: releases },
];

export const layouts: Readonly<Record<Layout, Experience>> = {
  flat: createExperience("flat", { role: "flat", ...page, children: [...health, ...releases] }, { sources }),
  tabs: createExperience("tabs", { role: "tabs", ...page, children: groups }, { sources }),
};
