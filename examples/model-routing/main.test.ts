import { execFile } from "node:child_process";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import { expect, test } from "vitest";
import { runLoom } from "../../src/cli/loom.fixture.ts";
import { FROM_SOURCE } from "../../test/support/processes.ts";
import { scratchFolder } from "../../test/support/stores.ts";

test("the example refuses one policy, promotes another, gains by it, and can be undone as it says", async () => {
  const cwd = scratchFolder();
  const main = fileURLToPath(new URL("./main.ts", import.meta.url));
  const { stdout } = await promisify(execFile)(process.execPath, [...FROM_SOURCE, main], { cwd });

  expect(stdout).toMatch(/always:small: REFUSED\n.*lower end must be above 0/);
  expect(stdout).toMatch(/learned-router: PROMOTED/);
  expect(Number(/Live gain: (\S+) points/.exec(stdout)[1])).toBeGreaterThan(15);
  expect(stdout).toContain("npm start -- studio --store .loom/model-routing.db");

  const undo = /Undo it: +npm start -- (.*)/.exec(stdout)[1].split(" ");
  expect(await runLoom(undo, cwd)).toMatchObject({ code: 0, stdout: expect.stringMatching(/serves the fallback/) });
});
