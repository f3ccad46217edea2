import { execFile } from "node:child_process";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import { expect, onTestFinished, test } from "vitest";
import { modelServer } from "../../src/run/model-server.fixture.ts";
import { FROM_SOURCE } from "../../test/support/processes.ts";

const main = fileURLToPath(new URL("./main.ts", import.meta.url));
const run = async (...flags) => (await promisify(execFile)(process.execPath, [...FROM_SOURCE, main, ...flags])).stdout;

function row(output, name) {
  const cells = output.match(new RegExp(`${name}: .*`))[0].match(/\d+(\.\d+)?/g);
  return { calls: Number(cells[2]), success: Number(cells[3]) };
}

test.concurrent.for([
  ["that sometimes slips", []],
  ["that is never wrong", ["--slips", "0"]],
])("the trained selector saves half the calls of a model %s, at no lower success", async ([, flags], { expect }) => {
  const output = await run(...flags);
  const [before, after] = [row(output, "before"), row(output, "after")];
  expect(before.success).toBeGreaterThan(90);
  expect(after.success).toBeGreaterThanOrEqual(before.success);
  expect(after.calls).toBeLessThanOrEqual(before.calls / 2);
});

test("given a URL, it asks the model there", async () => {
  const server = await modelServer(({ prompt }) => ({
    content: prompt.actions ? { action: "reply" } : { text: "Hi." },
  }));
  onTestFinished(server.close);
  const output = await run("--url", server.url, "--model", "local", "--tickets", "12");
  expect(server.requests[0].body.model).toBe("local");
  expect(server.requests).toHaveLength(24 + row(output, "before").calls + row(output, "after").calls);
});
