import type { VNode } from "preact";

const RING = "M8 1.75a6.25 6.25 0 1 0 0 12.5 6.25 6.25 0 0 0 0-12.5";

const PATHS = {
  check: "m3.5 8.5 3 3 6-7",
  cross: "m4 4 8 8m0-8-8 8",
  warning: "M8 2 1.5 13.5h13zM8 6.5v3m0 2v.01",
  info: `${RING}M8 7.5v3.5M8 5v.01`,
  clock: `${RING}M8 4.75V8l2.25 1.5`,
  play: "M5.5 3.5v9l7-4.5z",
  dot: "M8 6a2 2 0 1 0 0 4 2 2 0 0 0 0-4",
  fork: "M8 14V9L3.5 4.5M8 9l4.5-4.5M3 7.5V4h3.5M13 7.5V4H9.5",
  star: "m8 2 1.8 4 4.2.4-3.2 2.9.9 4.2L8 11.3l-3.7 2.2.9-4.2L2 6.4 6.2 6z",
  pin: "M6 2h4l.5 5 2 2.5h-9L5.5 7zM8 9.5V14",
  flask: "M6 2h4M6.5 2v4.5L3 13q-.3 1 .7 1h8.6q1 0 .7-1L9.5 6.5V2M4.6 10.5h6.8",
  chart: "M2 2v12h12M4.5 10l3-3.5 2.5 2 3.5-4.5",
  list: "M5.5 4H14M5.5 8H14m-8.5 4H14M2.25 4h.01m-.01 4h.01m-.01 4h.01",
  lock: "M3.5 7h9v7h-9zM5.5 7V4.5a2.5 2.5 0 0 1 5 0V7",
  store: "M3 4c0-2.7 10-2.7 10 0S3 6.7 3 4v8c0 2.7 10 2.7 10 0V4M3 8c0 2.7 10 2.7 10 0",
  refresh: "M13.5 8a5.5 5.5 0 1 1-1.9-4.2L13.5 5.5m0-3.5v3.5H10",
  link: "m6 10 4-4M7.5 4l1-1a3.2 3.2 0 0 1 4.5 4.5l-1 1M8.5 12l-1 1A3.2 3.2 0 0 1 3 8.5l1-1",
  sun: "M8 5.5a2.5 2.5 0 1 0 0 5 2.5 2.5 0 0 0 0-5M8 1.5v1m0 11v1M1.5 8h1m11 0h1M3.4 3.4l.7.7m7.8 7.8.7.7m0-9.2-.7.7m-7.8 7.8-.7.7",
  moon: "M13.5 9.5a5.8 5.8 0 1 1-7-7 5 5 0 0 0 7 7",
  keyboard: "M1.5 4h13v8.5h-13zM5.5 10h5M4.5 7h.01m2.3 0h.01m2.4 0h.01m2.3 0h.01",
};

export type IconName = keyof typeof PATHS;

export function Icon({ name }: { name: IconName }): VNode {
  return (
    <svg class="icon" viewBox="0 0 16 16" aria-hidden="true">
      <path d={PATHS[name]} />
    </svg>
  );
}
