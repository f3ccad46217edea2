// Installs and builds whatever is missing or stale. It writes to stderr, so a command's output stays its own.
import { execSync } from "node:child_process";
import { readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

export const root = fileURLToPath(new URL("..", import.meta.url));

const changedAt = (path) => statSync(join(root, path), { throwIfNoEntry: false })?.mtimeMs ?? 0;
const run = (command) => execSync(command, { cwd: root, stdio: ["ignore", 2, 2] });

if (changedAt("node_modules/.package-lock.json") === 0) run("npm ci --include=dev");
else if (changedAt("package-lock.json") > changedAt("node_modules/.package-lock.json") + 5000)
  run("npm install --include=dev");

const sources = readdirSync(join(root, "src"), { recursive: true }).map((file) => join("src", file));
const builtAt = changedAt("dist/index.d.ts");
if ([...sources, "package.json", "scripts/build.mjs"].some((path) => changedAt(path) > builtAt)) run("npm run build");
