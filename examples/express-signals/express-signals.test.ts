import { execFile } from "node:child_process";
import { once } from "node:events";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import { createLoom } from "loom-runtime";
import { experiment } from "loom-runtime/ui";
import { expect, onTestFinished, test } from "vitest";
import { FROM_SOURCE } from "../../test/support/processes.ts";
import { freshStore } from "../../test/support/stores.ts";
import { createApp } from "./app.ts";

test("the example prints the reward of its visit", async () => {
  const main = fileURLToPath(new URL("main.ts", import.meta.url));
  const { stdout } = await promisify(execFile)(process.execPath, [...FROM_SOURCE, main]);
  expect(stdout).toMatch(/^Served "(flat|tabs)". The signals got a 204, and the reward is 0.875.\n$/);
});

test("Express passes JSON and beacons through, and every status back", async () => {
  const loom = await createLoom({ store: await freshStore("sqlite") });
  const pseudonymKey = "a key that only the tests use";
  const layout = experiment(loom, { name: "layout", variants: ["flat", "tabs"], pseudonymKey, onError() {} });
  const viewer = { id: "ada", tenant: "acme" };
  const server = createApp(layout, (request) => (request.headers.cookie ? viewer : undefined)).listen(0, "127.0.0.1");
  onTestFinished(() => void server.close());
  await once(server, "listening");
  const origin = `http://127.0.0.1:${server.address().port}`;
  const cookie = "session=1";

  expect((await fetch(`${origin}/layout`)).status).toBe(401);
  const { view } = await (await fetch(`${origin}/layout`, { headers: { cookie } })).json();
  const rating = (n) => JSON.stringify({ v: 1, batchId: `b${n}`, view, signals: [{ kind: "feedback", rating: n }] });
  const post = async (body, type = "application/json") =>
    (await fetch(`${origin}/signals`, { method: "POST", body, headers: { cookie, "content-type": type } })).status;

  expect([await post(rating(3)), (await layout.summary(viewer)).rating]).toEqual([204, 0.5]);
  expect([await post(rating(5), "text/plain"), (await layout.summary(viewer)).rating]).toEqual([204, 1]);
  expect([await post("{"), await post(" ".repeat(70_000))]).toEqual([400, 413]);
  await loom.close();
  expect(await post(rating(1))).toBe(503);
});
