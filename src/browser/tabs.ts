import { html } from "./element.ts";

export interface Tab {
  readonly label: string;
  readonly content: HTMLElement;
}

let tabLists = 0;

/** Tabs after the WAI-ARIA pattern: one tab stop, arrows that wrap, Home and End, selection following focus. */
export function renderTabs(label: string, items: readonly Tab[]): HTMLElement[] {
  const id = `loom-tabs-${++tabLists}`;
  const tabs = items.map((item, i) =>
    html("button", { type: "button", role: "tab", id: `${id}-${i}`, "aria-controls": `${id}-${i}-panel` }, [
      item.label,
    ]),
  );
  const panels = items.map((item, i) =>
    html("div", { role: "tabpanel", id: `${id}-${i}-panel`, "aria-labelledby": `${id}-${i}`, tabindex: 0 }, [
      item.content,
    ]),
  );

  function select(chosen: number): void {
    tabs.forEach((tab, i) => {
      tab.setAttribute("aria-selected", String(i === chosen));
      tab.tabIndex = i === chosen ? 0 : -1;
      (panels[i] as HTMLElement).hidden = i !== chosen;
    });
  }

  tabs.forEach((tab, i) => {
    tab.addEventListener("click", () => select(i));
    tab.addEventListener("keydown", (event) => {
      const forward = getComputedStyle(tab).direction === "rtl" ? -1 : 1;
      const target = { ArrowRight: i + forward, ArrowLeft: i - forward, Home: 0, End: -1 }[event.key];
      // With a modifier, these keys are the browser's.
      if (target === undefined || event.altKey || event.ctrlKey || event.metaKey) return;
      event.preventDefault();
      const next = (target + tabs.length) % tabs.length;
      select(next);
      tabs[next]?.focus();
    });
  });
  select(0);
  return [html("div", { role: "tablist", "aria-label": label }, tabs), ...panels];
}
