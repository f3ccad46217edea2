import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { expect, onTestFinished, test } from "vitest";
import { freshStore, STORE_KINDS, scratchFolder } from "../../test/support/stores.ts";
import { openStore } from "../index.ts";
import { LOOM_ARGS, runLoom } from "./loom.fixture.ts";

test.each(STORE_KINDS)("loom studio serves the built page on %s until it is interrupted", async (kind) => {
  const store = await freshStore(kind);
  await (await openStore(store)).close();
  const module = join(scratchFolder(), "mine.mjs");
  const policy = 'export default { id: "mine", version: "2", select: (_, [action]) => ({ action }) };';
  // The timer stands for a pool, which must not keep the studio from ending.
  writeFileSync(module, `${policy} setInterval(() => {}, 1000);`);
  const flags = ["--store", store, "--port", "0", "--policy", module, "--read-only"];
  const child = spawn(process.execPath, [...LOOM_ARGS, "studio", ...flags], { stdio: ["ignore", "pipe", "inherit"] });
  onTestFinished(() => void child.kill());
  let url: URL;
  for await (const line of createInterface(child.stdout)) {
    if (line.includes("#token=")) url = new URL(line.trim());
    if (url) break;
  }

  expect(url.hostname).toBe("127.0.0.1");
  expect(await (await fetch(url)).text()).toContain("Loom Studio");
  const headers = { authorization: `Bearer ${url.hash.slice("#token=".length)}` };
  const launch = await (await fetch(new URL("/api/launch", url), { headers })).json();
  expect(launch).toMatchObject({ readOnly: true, policies: [{ spec: "given:mine@2" }] });
  expect(launch.label).toMatch(/^(loom\.db|test_\w+)$/);
  child.kill("SIGINT");
  expect(await once(child, "exit")).toEqual([0, null]);
});

test("loom studio does not make a store that is missing", async () => {
  const store = await freshStore("sqlite");
  expect(await runLoom(["studio", "--store", store, "--port", "0"])).toMatchObject({ code: 2, stdout: "" });
  expect(existsSync(store)).toBe(false);
});
