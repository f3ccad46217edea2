import { readdirSync, readFileSync } from "node:fs";
import { join, posix } from "node:path";
import { expect, test } from "vitest";

const SOURCE = join(import.meta.dirname, "../src");
const PUBLIC = /^((learning|policies|ui|run|studio)\/)?index\.ts$/;
/** What `learning` takes from the runtime besides types: its errors, and the rules for a logged choice. */
const PURE_RUNTIME = /^runtime\/(errors|limits|propensity)\.ts$/;

const within =
  (...folders) =>
  (target) =>
    folders.includes(target.split("/")[0]);

/** For each folder, what it may import from the others. */
const RULES = {
  log: within(),
  signals: within(),
  runtime: within("log"),
  learning: (target, typesOnly) => (typesOnly ? within("log", "runtime")(target) : PURE_RUNTIME.test(target)),
  policies: (target) => target === "learning/index.ts",
  browser: within("signals"),
  ui: within("log", "runtime", "learning", "policies", "signals"),
  run: within("runtime", "learning"),
  cli: (target) => PUBLIC.test(target) || within("studio")(target),
  studio: (target) => PUBLIC.test(target),
  "index.ts": within("log", "runtime"),
};

function violations(file: string, text: string): string[] {
  const folder = file.split("/")[0];
  const imports = text.matchAll(/(?:^(?:import|export)( type)?\s[^;"]*?from |import\(|^import )"([^"]+)"/gm);
  return [...imports].flatMap(([, typesOnly, specifier]) => {
    if (!specifier.startsWith("."))
      return specifier.startsWith("loom-runtime") || /^(browser|signals)$/.test(folder)
        ? [`${file} imports ${specifier}`]
        : [];
    const target = posix.join(posix.dirname(file), specifier);
    return within(folder)(target) || target === "../package.json" || RULES[folder](target, Boolean(typesOnly))
      ? []
      : [`${file} imports ${target}`];
  });
}

test("each folder imports only what it may", () => {
  const files = readdirSync(SOURCE, { recursive: true })
    .map((file) => file.replaceAll("\\", "/"))
    .filter((file) => /(?<!\.test|\.fixture)\.tsx?$/.test(file));
  expect(new Set(files.map((file) => file.split("/")[0]))).toEqual(new Set(Object.keys(RULES)));
  expect(files.flatMap((file) => violations(file, readFileSync(join(SOURCE, file), "utf8")))).toEqual([]);
});

test.each([
  ["log/a.ts", 'import type { A } from "../runtime/api.ts";'],
  ["learning/a.ts", 'import {\n  createLoom,\n} from "../runtime/loom.ts";'],
  ["policies/a.ts", 'export { a } from "../learning/gate.ts";'],
  ["cli/learn/a.ts", 'const a = await import("../../runtime/codec.ts");'],
  ["browser/a.ts", 'import "node:fs";'],
])("%s may not say %j", (file, text) => {
  expect(violations(file, text)).toHaveLength(1);
});
