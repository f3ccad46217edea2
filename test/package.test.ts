import { execFile } from "node:child_process";
import { mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { promisify } from "node:util";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { installPacked, ROOT, samplesOf, typeErrors } from "./support/installed.ts";

const node = (cwd, ...args) => promisify(execFile)(process.execPath, args, { cwd, timeout: 50_000 });
const TSX = ["--import", import.meta.resolve("tsx")];

function project(extra: string[]): string {
  const folder = mkdtempSync(join(tmpdir(), "loom-project-"));
  beforeAll(() => installPacked(folder, ["@types/node", ...extra]));
  afterAll(() => rmSync(folder, { recursive: true }));
  return folder;
}

describe("the tarball, without its optional peers", () => {
  const folder = project([]);
  const entries = Object.keys(JSON.parse(readFileSync(join(ROOT, "package.json"), "utf8")).exports)
    .filter((entry) => entry !== "./package.json")
    .map((entry) => `loom-runtime${entry.slice(1)}`);

  test("runs the README's example, whose store the command then evaluates", async () => {
    writeFileSync(join(folder, "readme.ts"), samplesOf("README.md"));
    await node(folder, ...TSX, "readme.ts");
    const { stdout } = await node(
      folder,
      "node_modules/loom-runtime/dist/cli/main.js",
      ..."learn eval --store loom.db --policy always:large --json".split(" "),
    );
    expect(JSON.parse(stdout)).toMatchObject({ report: { evaluated: 1 }, verdict: { ok: false } });
  });

  test("loads each entry point through require", async () => {
    const { stdout } = await node(
      folder,
      "--input-type=commonjs",
      "-p",
      `${JSON.stringify(entries)}.every((entry) => Object.keys(require(entry)).length)`,
    );
    expect(stdout).toContain("true");
  });

  test("infers inputs, results and actions, with declarations that stand alone", () => {
    const imports = entries.map((entry, index) => `export * as entry${index} from "${entry}";`).join("\n");
    writeFileSync(
      join(folder, "types.ts"),
      `${imports}
       import { createLoom, defineFlow } from "loom-runtime";
       import { decideWithPolicy } from "loom-runtime/learning";
       import { uniform } from "loom-runtime/policies";
       const child = defineFlow("child", (ctx, n: number) => ctx.step("s", async () => new Date(n)));
       const flow = defineFlow("f", async (ctx, input: { n: number }) => ({
         at: await ctx.child(child, input.n),
         model: await decideWithPolicy(ctx, "d", uniform(), {}, ["small", "large"]),
       }));
       const loom = await createLoom({ store: ":memory:", flows: [flow, child] });
       const result: { at: Date; model: "small" | "large" } = await loom.run(flow, { n: 1 });
       // @ts-expect-error
       await loom.run(flow, { n: "1" });
       // @ts-expect-error
       (await loom.run(flow, { n: 1 })).model === "huge";`,
    );
    expect(typeErrors(folder, ["types.ts"], false)).toBe("");
  });
});

describe("the samples in the docs", () => {
  const folder = project(["ai", "@ai-sdk/openai-compatible", "pg", "@types/pg", "zod", "hono"]);
  const pages = ["README.md", ...readdirSync(join(ROOT, "docs")).map((file) => `docs/${file}`)].filter(
    (page) => page.endsWith(".md") && samplesOf(page),
  );

  function write(page: string): string {
    const file = join(folder, page, "sample.ts");
    mkdirSync(join(folder, page), { recursive: true });
    writeFileSync(file, samplesOf(page));
    return file;
  }

  test.each(pages)("%s runs", async (page) => {
    const file = write(page);
    expect((await node(join(folder, page), ...TSX, file)).stderr).toBe("");
  });

  test("have no type errors", () => {
    expect(typeErrors(folder, pages.map(write), true)).toBe("");
  });
});
