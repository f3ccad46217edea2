import { existsSync, readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { ROOT } from "./support/installed.ts";

const read = (path) => readFileSync(join(ROOT, path), "utf8");
const filesIn = (folder, pattern) =>
  readdirSync(join(ROOT, folder), { recursive: true })
    .filter((file) => pattern.test(file))
    .map((file) => join(folder, file));
const matches = (text, pattern) => [...text.matchAll(pattern)].map(([, found]) => found);

test("the page of errors lists exactly the codes in the source", () => {
  const source = filesIn("src", /(?<!\.test)\.ts$/)
    .map(read)
    .join("\n");
  const codes = new Set(matches(source, /(?:super|new LoomError)\(\s*"([A-Z_]+)"/g));
  expect(new Set(matches(read("docs/errors.md"), /^\| `([A-Z_]+)`/gm))).toEqual(codes);
});

test("every link leads to a file, and the README leads to every page", () => {
  const targetsOf = (page) =>
    matches(read(page), /\]\((?!https?:|#)([^)#]+)/g).map((link) => join(dirname(page), link));
  const pages = filesIn("docs", /\.md$/);
  expect(["README.md", ...pages].flatMap(targetsOf).filter((target) => !existsSync(join(ROOT, target)))).toEqual([]);
  expect(targetsOf("README.md")).toEqual(expect.arrayContaining(pages));
});
