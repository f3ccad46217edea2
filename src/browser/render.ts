import type { ContainerNode, Surface, SurfaceNode } from "../signals/experience.ts";
import { html } from "./element.ts";
import { type Format, renderMetric, renderTable, renderTrend } from "./figures.ts";
import { renderTabs } from "./tabs.ts";

export interface RenderOptions {
  /** The level of the root's heading. Default 2. */
  readonly headingLevel?: 1 | 2 | 3 | 4 | 5 | 6;
  /** How numbers are written. Default the browser's. */
  readonly locale?: string;
  /** The renderer's own words, for translation. */
  readonly labels?: Partial<Labels>;
}

interface Labels {
  readonly restricted: string;
  readonly values: string;
  readonly outdated: string;
}

const LABELS: Labels = {
  restricted: "Not available to you",
  values: "Values",
  outdated: "This page is out of date. Reload it.",
};

/**
 * Draws a compiled surface, with its leaves marked for `observe`. Containers are left unmarked, so that
 * a layout earns no engagement from the clicks that it takes to get around in it.
 *
 * @example
 * main.replaceChildren(renderSurface(surface));
 */
export function renderSurface(surface: Surface, { headingLevel = 2, locale, labels }: RenderOptions = {}): HTMLElement {
  const words = { ...LABELS, ...labels };
  // Significant digits keep a rate such as 0.0004 from being shown as 0.
  const numbers = new Intl.NumberFormat(locale, {
    maximumFractionDigits: 2,
    maximumSignificantDigits: 3,
    roundingPriority: "morePrecision",
  });
  const format: Format = numbers.format;

  function container({ role, title, children }: ContainerNode<SurfaceNode>, level: number): HTMLElement[] {
    if (role === "flat") return children.map((child) => draw(child, level + 1));
    const tabs = children.map((child) => ({
      label: child.role === "placeholder" ? words.restricted : child.title,
      content: draw(child, level + 1),
    }));
    return renderTabs(title, tabs);
  }

  function draw(node: SurfaceNode, level: number): HTMLElement {
    const mark = { class: `loom-card loom-${node.role}`, "data-loom-node": node.id };
    if (node.role === "placeholder") return html("p", { ...mark, "data-loom-restricted": "" }, [words.restricted]);
    const heading = html(`h${Math.min(level, 6)}`, { class: "loom-title" }, [node.title]);
    const card = (content: HTMLElement[]): HTMLElement => html("section", mark, [heading, ...content]);
    switch (node.role) {
      case "metric":
        return card(renderMetric(node.data, format));
      case "trend":
        return card(renderTrend(node.data, node.title, format, words.values));
      case "table":
        return card([renderTable(node.data, node.title, format)]);
      case "text":
        return card([html("p", {}, [node.text])]);
      default:
        return html("section", { class: `loom-${node.role}` }, [heading, ...container(node, level)]);
    }
  }

  const content = surface.v === 1 ? draw(surface.root, headingLevel) : html("p", { role: "alert" }, [words.outdated]);
  return html("div", { class: "loom-surface" }, [content]);
}
