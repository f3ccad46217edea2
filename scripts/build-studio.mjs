// Bundles the studio's page with its libraries, so that the package needs neither them nor a network to show it.
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { build } from "esbuild";

export async function buildStudio(outdir) {
  const { metafile } = await build({
    entryPoints: ["main.tsx", "index.html", "icon.svg"].map((file) => `src/studio/page/${file}`),
    loader: { ".html": "copy", ".svg": "copy" },
    outdir,
    bundle: true,
    minify: true,
    target: "es2023",
    metafile: true,
    logLevel: "warning",
  });
  const bundled = Object.values(metafile.outputs).flatMap(({ inputs }) => Object.keys(inputs));
  const folders = new Set(bundled.flatMap((path) => /^.*node_modules\/(?:@[^/]+\/)?[^/]+/.exec(path) ?? []));
  const notices = [...folders].sort().map((folder) => {
    const license = readdirSync(folder).find((file) => /^licen[cs]e/i.test(file));
    return `${folder.split("node_modules/").at(-1)}\n\n${readFileSync(join(folder, license), "utf8")}`;
  });
  writeFileSync(join(outdir, "licenses.txt"), notices.join("\n\n"));
}
