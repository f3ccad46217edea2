/** An application's process: it runs a worker, and makes the calls that its parent asks for. */

import { createLoom, type Flow, type Loom } from "../../src/index.ts";
import { serve } from "../support/child.ts";
import { flowsOf, type Traits } from "./flows.fixture.ts";

export interface WorkerSettings extends Traits {
  readonly store: string;
  readonly leaseMs?: number;
  readonly worker?: boolean;
}

type FlowName = keyof ReturnType<typeof flowsOf>;

let loom: Loom;
let flows: Record<FlowName, Flow<never, string>>;
const errors: string[] = [];

const api = {
  ready: () => true,
  async open({ store, leaseMs, worker, ...traits }: WorkerSettings) {
    flows = flowsOf(traits);
    const onError = (error: unknown) => errors.push(String(error));
    loom = await createLoom({ store, leaseMs, worker, flows: Object.values(flows), onError });
  },
  start: (flow: FlowName, id: string, input: unknown) => loom.start(flows[flow], input as never, { id }),
  run: (flow: FlowName, id: string, input: unknown) => loom.run(flows[flow], input as never, { id }),
  result: (id: string) => loom.result<string>(id),
  status: async (id: string) => (await loom.status(id)).status,
  retry: (id: string) => loom.retry(id),
  signal: (id: string) => loom.signal(id, "go", null, { key: "once" }),
  reward: (id: string) => loom.recordOutcome(id, { decisionId: "route", key: "done", score: 1 }),
  /** What `onError` has heard. */
  errors: () => errors,
  close: () => loom.close(),
};

export type WorkerApi = typeof api;
serve(api);
