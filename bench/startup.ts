/**
 * How long the built package takes to start, as whole processes beside a bare `node`.
 *
 *   npm run build && npx tsx bench/startup.ts
 */

import { fileURLToPath } from "node:url";
import { rounded } from "./support/measure.ts";
import { compare, type Run } from "./support/processes.ts";

// The package can import itself by name only from inside its own folder.
process.chdir(fileURLToPath(new URL("..", import.meta.url)));

const script = (source: string): string[] => [process.execPath, "--input-type=module", "-e", source];
const COMMANDS = {
  "bare node": [process.execPath, "-e", ""],
  "loom --help": [process.execPath, "dist/cli/main.js", "--help"],
  "import the root": script('import "loom-runtime"'),
  "import learning and policies": script('import "loom-runtime/learning"; import "loom-runtime/policies"'),
  "run a first flow in memory": script(`
    import { createLoom, defineFlow } from "loom-runtime";
    const flow = defineFlow("first", (ctx) => ctx.step("one", () => 1));
    const loom = await createLoom({ store: ":memory:", flows: [flow] });
    await loom.run(flow);
    await loom.close();`),
};

const ms = compare(21, ...Object.values(COMMANDS)).map(({ seconds }: Run) => seconds * 1000) as [number, ...number[]];
const names = Object.keys(COMMANDS);
console.table(ms.map((time, i) => ({ work: names[i], ms: rounded(time), "/ bare node": rounded(time / ms[0]) })));
