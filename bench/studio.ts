/**
 * How quickly the built studio opens lists and timelines in Chromium, idle and while it evaluates or trains,
 * on a small store, a large one and one of awkward shapes. Exits 1 if a median is over 300 ms.
 *
 *   npm run build && npx tsx bench/studio.ts [--parts small,large,awkward] [--executions 1000000]
 */

import { parseArgs } from "node:util";
import { createLoom, openStore } from "loom-runtime";
import { evaluatePolicy, trajectories } from "loom-runtime/learning";
import { fixed } from "loom-runtime/policies";
import { launchChromium } from "../test/support/chromium.ts";
import { addUnfinished } from "./commands/fill.ts";
import { openSession, timed } from "./studio/session.ts";
import { addWideDecisions } from "./studio/wide.ts";
import { choose } from "./support/choose.ts";
import { rounded } from "./support/measure.ts";
import { seededFile } from "./support/seed.ts";
import { Stores } from "./support/stores.ts";

const EVALUATE = `/evaluate?decision=route&candidate=always:"large"`;

const { values } = parseArgs({
  options: { parts: { type: "string" }, executions: { type: "string", default: "1000000" } },
});
const browser = await launchChromium();

async function tickets(executions: number): Promise<void> {
  const file = await seededFile(executions);
  const store = await openStore(file, { mode: "read" });
  const loom = await createLoom({ store, worker: false });
  const [middle] = await store.executions.list({ before: executions / 2, limit: 1 });
  const id = middle?.stream.slice("execution/".length) as string;
  const { beside, load, measure, close } = await openSession(browser, file);
  const views = [
    await measure("newest", "", "[data-row]"),
    await measure("failed", "?status=failed", "[data-row]"),
    await measure("a page halfway down", `?after=${id}`, "[data-row]"),
    await measure("a flow that never ran", "?flow=none", ".empty"),
    await measure("a timeline", `?id=${id}`, ".timeline"),
  ];

  const summaryMs = await load(beside, "/decisions", ".chart svg");
  const evaluationMs = await load(beside, EVALUATE, ".verdict");
  const libraryMs = await timed(() => evaluatePolicy(trajectories(loom.events()), fixed("large")));
  const scans: Record<string, number> = {
    "Decisions s": rounded(summaryMs / 1000),
    "evaluation s": rounded(evaluationMs / 1000),
    "library alone s": rounded(libraryMs / 1000),
  };
  if (evaluationMs > 4000) {
    await load(beside, EVALUATE, ".chart svg");
    views.push(await measure("newest, during an evaluation", "", "[data-row]"));
    views.push(await measure("a timeline, during an evaluation", `?id=${id}`, ".timeline"));
    // There is a Cancel button only if the evaluation lasted through those.
    await beside.bringToFront();
    await beside.getByRole("button", { name: "Cancel" }).focus({ timeout: 1000 });
    const cancel = (): Promise<void> =>
      beside.keyboard.press("Enter").then(() => beside.getByText("Cancelled").waitFor());
    scans["cancel ms"] = rounded(await timed(cancel));
  }
  await Promise.all([close(), loom.close().then(() => store.close())]);
  console.log(`${executions} tickets`);
  console.table(views);
  console.table([scans]);
}

async function awkward(): Promise<void> {
  const file = await new Stores().fresh("sqlite");
  await addWideDecisions(file, 3000);
  await addUnfinished(file, { waiting: 10_000, steps: 10_000, length: 20_000 });
  const { beside, load, measure, longestWait, close } = await openSession(browser, file);
  const views = [
    await measure("newest, of 10,000 waiting", "", "[data-row]"),
    await measure("10,000 steps of 20 KB", "?id=long", ".timeline"),
    await measure("the last of those", "?id=long&from=9900", ".timeline"),
  ];
  const training = load(beside, "/evaluate?decision=wide&candidate=train:linucb&candidate=train:thompson", ".verdict");
  const waited = await longestWait(training);
  await close();
  console.log("Awkward shapes. Both learners train on 3,000 decisions of 200 fields and 100 actions.");
  console.table(views);
  console.table([{ "s, asked every 20 ms": rounded((await training) / 1000), "longest wait ms": rounded(waited) }]);
}

const PARTS = { small: () => tickets(1000), large: () => tickets(Number(values.executions)), awkward };

console.log("SQLite, simulated traffic. Each view's time is a whole page load in Chromium, script and all.");
for (const part of choose(values.parts, ["small", "large", "awkward"])) await PARTS[part]();
await browser.close();
