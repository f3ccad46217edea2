/** Whatever says what a view shows is in its address, so that every view is a link. */

import { Cell, useCell } from "./cell.ts";

export type Params = Record<string, string | number | readonly string[] | undefined>;

export const address = new Cell<URL>(new URL(location.href));
addEventListener("popstate", () => address.set(new URL(location.href)));

export function useParams(): URLSearchParams {
  return useCell(address).searchParams;
}

/** An undefined or empty parameter is removed. */
export function href(path: string, params: Params = {}, from: URLSearchParams = new URLSearchParams()): string {
  const search = new URLSearchParams(from);
  for (const [name, value] of Object.entries(params)) {
    search.delete(name);
    for (const each of [value ?? []].flat()) if (each !== "") search.append(name, String(each));
  }
  return search.size > 0 ? `${path}?${search}` : path;
}

/** This view, with some parameters changed. */
export function here(changes: Params): string {
  return href(address.value.pathname, changes, address.value.searchParams);
}

/** When this changes the reader is somewhere new, and starts from the top. */
function placeOf({ pathname, searchParams }: URL): string {
  return [pathname, ...["id", "after", "from"].map((name) => searchParams.get(name))].join();
}

export function go(to: string, { replace = false }: { replace?: boolean } = {}): void {
  const left = placeOf(address.value);
  history[replace ? "replaceState" : "pushState"](null, "", to);
  address.set(new URL(location.href));
  if (placeOf(address.value) !== left) scrollTo(0, 0);
}

/** Plain links stay plain links, to be copied or opened in a tab, and a simple click on one loads nothing. */
addEventListener("click", (event: MouseEvent): void => {
  const link = (event.target as Element).closest<HTMLAnchorElement>("a[href^='/']");
  if (!link || event.metaKey || event.ctrlKey || event.shiftKey || event.altKey) return;
  event.preventDefault();
  go(link.href);
});
