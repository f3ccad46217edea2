import type { VNode } from "preact";
import { useEffect } from "preact/hooks";
import type { Launch } from "../protocol.ts";
import { useCell } from "./cell.ts";
import { useQuery } from "./client.ts";
import { DecisionsPage } from "./decisions/page.tsx";
import { EvaluatePage } from "./evaluate/page.tsx";
import { ExecutionsPage } from "./executions/page.tsx";
import { ExperimentsPage } from "./experiments/page.tsx";
import { LaunchContext, NOT_YET_KNOWN } from "./launch.ts";
import { Locked } from "./locked.tsx";
import { Toast } from "./parts/toast.tsx";
import { address } from "./route.ts";
import { token } from "./token.ts";
import { Tools } from "./tools.tsx";

const PAGES = [
  { path: "/decisions", title: "Decisions", View: DecisionsPage },
  { path: "/evaluate", title: "Evaluate", View: EvaluatePage },
  { path: "/experiments", title: "Experiments", View: ExperimentsPage },
  { path: "/executions", title: "Executions", View: ExecutionsPage },
] as const;

/** Each tab returns to where the user left it. */
const lastSearch = new Map<string, string>();

export function App(): VNode {
  const key = useCell(token);
  return key ? <Studio key={key} /> : <Locked />;
}

function Studio(): VNode {
  const { pathname, search } = useCell(address);
  const { data: launch } = useQuery<Launch>("/launch");
  const page = PAGES.find(({ path }) => path === pathname) ?? PAGES[0];
  lastSearch.set(page.path, search);
  useEffect(() => {
    document.title = [page.title, launch?.label, "Loom Studio"].filter(Boolean).join(" · ");
  }, [page, launch]);
  return (
    <>
      <header class="top">
        <span class="brand">
          <img src="/icon.svg" alt="" width="22" height="22" />
          Loom
        </span>
        <nav aria-label="Pages">
          {PAGES.map(({ path, title }, i) => (
            <a
              key={path}
              href={path + (path === page.path ? "" : (lastSearch.get(path) ?? ""))}
              aria-current={path === page.path ? "page" : undefined}
              aria-keyshortcuts={String(i + 1)}
            >
              {title}
            </a>
          ))}
        </nav>
        <Tools launch={launch} />
      </header>
      <main>
        <LaunchContext.Provider value={launch ?? NOT_YET_KNOWN}>
          <page.View />
        </LaunchContext.Provider>
      </main>
      <Toast />
    </>
  );
}
