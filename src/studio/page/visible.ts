/** Spells out hidden characters in everything that is rendered, so that no view can forget to. */

import { options, type VNode } from "preact";
import { visibleLines } from "../visible-text.ts";

function visible(children: unknown): unknown {
  if (typeof children === "string") return visibleLines(children);
  return Array.isArray(children) ? children.map(visible) : children;
}

export function showHiddenText(): void {
  options.vnode = ({ props }: VNode): void => {
    if (typeof props !== "object") return;
    if ("children" in props) Object.assign(props, { children: visible(props.children) });
    if ("title" in props) props.title = visible(props.title);
  };
}
