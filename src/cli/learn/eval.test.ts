import { spawn } from "node:child_process";
import { once } from "node:events";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { scratchFolder } from "../../../test/support/stores.ts";
import { evaluatePolicies, promotionGate, seededRandom } from "../../learning/index.ts";
import { fixed } from "../../policies/index.ts";
import { LOOM_ARGS, runLoom } from "../loom.fixture.ts";

const random = seededRandom(5);
const STEPS = Array.from({ length: 3000 }, (_, i) => {
  const action = random() < 0.5 ? "large" : "small";
  const reward = Number(random() < (action === "large" ? 0.7 : 0.4));
  return {
    decisionId: "action",
    context: { size: i % 10 },
    actions: ["large", "small"],
    action,
    propensity: 0.5,
    reward,
  };
});
const CSV = `action,reward,propensity,size\n${STEPS.map((step) => `${step.action},${step.reward},0.5,${step.context.size}\n`).join("")}`;

function folderWith(files = {}) {
  const folder = scratchFolder();
  for (const [name, text] of Object.entries({ "log.csv": CSV, ...files })) writeFileSync(join(folder, name), text);
  return folder;
}
const evaluate = (flags: string, files?) => runLoom(`learn eval --log log.csv ${flags}`.split(" "), folderWith(files));

test("several policies get the library's reports, corrected for their number, and a refusal exits 0", async () => {
  const { code, stdout } = await evaluate("--policy always:large --policy always:small --json");
  const log = STEPS.map((step, i) => ({ executionId: `${i}`, steps: [step] }));
  const reports = await evaluatePolicies(log, [fixed("large"), fixed("small")]);
  expect(JSON.parse(stdout)).toEqual(reports.map((report) => ({ report, verdict: promotionGate(report) })));
  expect(JSON.parse(stdout)).toMatchObject([
    { report: { settings: { comparisons: 2 } }, verdict: { ok: true } },
    { verdict: { ok: false } },
  ]);
  expect(code).toBe(0);
});

test("--check exits by the verdict, which is given in words beside the drawn interval", async () => {
  const [passed, refused] = await Promise.all([
    evaluate("--policy always:large --check"),
    evaluate("--policy always:small --check"),
  ]);
  expect(passed).toMatchObject({
    code: 0,
    stdout: expect.stringMatching(/│ +\[─*●─*\][\s\S]*always:large: passes the gate/),
  });
  expect(refused).toMatchObject({
    code: 1,
    stdout: expect.stringMatching(/\[─*●─*\] +│[\s\S]*always:small: do not promote/),
  });
});

test("modules see the context, and each flag reaches the estimate or the gate", async () => {
  const files = {
    "policy.mjs": `export default { id: "by-size", version: "1", select: ({ size }) => ({ action: size === 3 ? "small" : "large" }) };`,
    "model.mjs": "export default ({ size }) => size / 10;",
  };
  const flags = "--clip none --reward-range -1,2 --alpha 0.1 --comparisons 4 --min-steps 5000 --baseline always:small";
  const { stdout } = await evaluate(`--policy ./policy.mjs --reward-model ./model.mjs --json ${flags}`, files);
  const { report, verdict } = JSON.parse(stdout);
  const terms = STEPS.map(
    ({ context: { size }, action, reward }) =>
      size / 10 + (action === (size === 3 ? "small" : "large") ? 2 * (reward - size / 10) : 0),
  );
  expect(report.estimates.doublyRobust).toBeCloseTo(terms.reduce((a, b) => a + b) / terms.length, 12);
  expect(report.settings).toEqual({ alpha: 0.1, comparisons: 4, rewardRange: [-1, 2] });
  expect(report.baseline.id).toBe("always:small");
  expect(verdict.reasons.join()).toContain("5,000");
});

test("bad input exits 2 with its cause, no stack and no result", async () => {
  const files = { "none.mjs": "export const x = 1;", "broken.mjs": "throw new Error('boom');" };
  const cases = {
    "--policy always:medium": /"medium".*"large","small"/,
    "--policy greedy": /"greedy" is no policy/,
    "--policy ./none.mjs": /default export of \.\/none\.mjs/,
    "--policy ./broken.mjs": /did not load.*boom/,
    "--policy uniform --reward click": /no column "click"/,
    "--policy uniform --clip 0": /--clip/,
    "--policy uniform --reward-range 5": /--reward-range/,
    "--policy uniform --store loom.db": /--store cannot be used with --log/,
  };
  const results = await Promise.all(Object.keys(cases).map((flags) => evaluate(flags, files)));
  for (const [i, message] of Object.values(cases).entries()) {
    expect(results[i]).toEqual({ code: 2, stdout: "", stderr: expect.stringMatching(message) });
    expect(results[i].stderr).not.toMatch(/^\s+at /m);
  }
});

test("a report shows logged text as text", async () => {
  const folder = folderWith({ "log.csv": "action,reward\n\u001b[2Jwipe\u202e,1\nb,\n" });
  const { stdout } = await runLoom(["learn", "report", "--log", "log.csv"], folder);
  expect(stdout).toContain("2 steps, 1 with a reward");
  expect(stdout).toContain("\\u001b[2Jwipe\\u202e");
});

test("a reader that leaves early changes neither the exit code nor standard error", async () => {
  const args = "learn eval --log log.csv --policy always:small --check".split(" ");
  const child = spawn(process.execPath, [...LOOM_ARGS, ...args], { cwd: folderWith() });
  child.stdout.destroy();
  const [stderr, [code]] = await Promise.all([child.stderr.toArray(), once(child, "close")]);
  expect({ code, stderr }).toEqual({ code: 1, stderr: [] });
});

test("a module may take numbered actions as numbers or as text, whatever the file holds", async () => {
  const numbered = STEPS.map(({ action, reward }) => ({
    action: action === "large" ? 2 : 10,
    reward,
    propensity: 0.5,
  }));
  const module = (best) =>
    `export default { id: "m", version: "1", select: (_, actions) => ({ action: ${best}, probabilities: actions.map((a) => a === ${best} ? 1 : 0) }) };`;
  const folder = folderWith({
    "log.csv": CSV.replaceAll("large", "2").replaceAll("small", "10"),
    "log.jsonl": numbered.map((row) => JSON.stringify(row)).join("\n"),
    "number.mjs": module("2"),
    "text.mjs": module('"2"'),
  });
  for (const log of ["log.csv", "log.jsonl"]) {
    const policies = "--policy always:2 --policy ./number.mjs --policy ./text.mjs";
    const { stdout } = await runLoom(`learn eval --log ${log} ${policies} --json`.split(" "), folder);
    const [always, ...modules] = JSON.parse(stdout).map(({ report }) => report.estimates);
    expect(always.snips).toBeCloseTo(0.7, 1);
    expect(modules).toEqual([always, always]);
  }
});
