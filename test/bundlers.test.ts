/** An app's bundler renames what it likes, and may load Loom several times in one process. */

import { AsyncLocalStorage } from "node:async_hooks";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { build } from "esbuild";
import { describe, expect, onTestFinished, test } from "vitest";
import * as root from "../src/index.ts";
import * as policies from "../src/policies/index.ts";
import * as run from "../src/run/index.ts";
import * as ui from "../src/ui/index.ts";
import { ROOT } from "./support/installed.ts";

const original = { ...root, ...ui, ...run, ...policies };

async function minifiedCopy(): Promise<typeof original> {
  const outfile = join(ROOT, "node_modules/.cache/loom/minified.mjs");
  const contents = [".", "./ui", "./run", "./policies"].map((entry) => `export * from "${entry}/index.ts";`).join("\n");
  await build({
    stdin: { contents, resolveDir: join(ROOT, "src") },
    outfile,
    bundle: true,
    minify: true,
    format: "esm",
    platform: "node",
    packages: "external",
  });
  return import(pathToFileURL(outfile).href);
}

// Next.js loads a route's modules during its first request.
const request = new AsyncLocalStorage();
const copy = await request.run("first visitor", minifiedCopy);

async function loomOf(maker: typeof original, flows: root.AnyFlow[] = []): Promise<root.Loom> {
  const loom = await maker.createLoom({ store: ":memory:", flows });
  onTestFinished(() => loom.close());
  return loom;
}

describe("the errors of a minified copy", () => {
  const names = Object.keys(original).filter((name) => /^[A-Z]\w*Error$/.test(name));

  test("keep their names", () => {
    expect(names.length).toBeGreaterThan(20);
    expect(names.map((name) => copy[name].name)).toEqual(names);
    expect(new copy.StepTimeoutError("s", 1).name).toBe("StepTimeoutError");
  });

  test("are instances of the same class of another copy, of LoomError, and of no other", () => {
    for (const name of names) {
      const error = Object.create(copy[name].prototype);
      expect(new Set(names.filter((other) => error instanceof original[other]))).toEqual(new Set([name, "LoomError"]));
    }
    for (const other of [undefined, null, "text", new Error("plain")])
      expect(other instanceof copy.LoomError).toBe(false);
  });

  test("can be extended by an app", () => {
    class OwnError extends copy.InvalidInputError {}
    expect(new OwnError("no")).toMatchObject({ name: "OwnError", code: "INVALID_INPUT" });
    expect(new OwnError("no")).toBeInstanceOf(OwnError);
    expect(new OwnError("no")).toBeInstanceOf(root.InvalidInputError);
    expect(new copy.InvalidInputError("no")).not.toBeInstanceOf(OwnError);
  });
});

test("an experiment that another copy defines again keeps its viewers, takes the new policy and shares a handler", async () => {
  const loom = await loomOf(original);
  const terms = { name: "layout", variants: ["flat", "tabs"], pseudonymKey: "k".repeat(32) };
  const [early, late] = ["early", "late"].map((id) => ({ id, tenant: "acme" }));
  const before = ui.experiment(loom, { ...terms, policy: policies.fixed("flat") });
  await before.assign(early);

  const after = copy.experiment(loom, { ...terms, policy: copy.fixed("tabs") });
  expect((await after.assign(early)).variant).toBe("flat");
  expect((await after.assign(late)).variant).toBe("tabs");

  const other = copy.experiment(loom, { ...terms, name: "other" });
  const { view } = await other.assign(late);
  const body = JSON.stringify({ v: 1, batchId: "b", view, signals: [{ kind: "feedback", rating: 5 }] });
  await before.handle(new Request("http://localhost/signals", { method: "POST", body }), late);
  expect(await other.summary(late)).toMatchObject({ viewers: 1, rating: 1 });
});

test("a step never sees the request during which Loom was loaded", async () => {
  const flow = copy.defineFlow("f", (ctx) => ctx.step("s", () => request.getStore() ?? "nobody"));
  const loom = await loomOf(copy, [flow]);
  expect(await request.run("second visitor", () => loom.run(flow, null))).toBe("nobody");
});

test("an edited flow runs its new code once it replaces the old, and never does so unasked", async () => {
  const [first, edited] = ["first", "edited"].map((text) => root.defineFlow("f", (ctx) => ctx.step("s", () => text)));
  const loom = await loomOf(original, [first]);
  expect(() => loom.register(edited)).toThrow("replace: true");
  loom.register(edited, { replace: true });
  expect(await loom.run(edited, null)).toBe("edited");
  await expect(loomOf(original, [first, edited])).rejects.toThrow('Two flows are named "f"');
});

test("an error of any entry point comes out of the log with its class", async () => {
  const flow = copy.defineFlow("f", (ctx) =>
    ctx.step("s", () => Promise.reject(new copy.ExperimentNotFoundError("x"))),
  );
  const loom = await loomOf(original, [flow]);
  await expect(loom.run(flow, null)).rejects.toBeInstanceOf(ui.ExperimentNotFoundError);
});

test("each optional peer is imported in a try block, without which Next.js refuses to build", () => {
  const built = readdirSync(join(ROOT, "dist/chunks")).map((file) =>
    readFileSync(join(ROOT, "dist/chunks", file), "utf8"),
  );
  const imports = [...built.join("").matchAll(/(try \{[^{}]*await )?import\("(ai|pg)"\)/g)];
  expect(imports.map(([, inTry, peer]) => [peer, Boolean(inTry)]).sort()).toEqual([
    ["ai", true],
    ["pg", true],
  ]);
});
