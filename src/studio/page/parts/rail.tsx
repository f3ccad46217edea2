import type { ComponentChildren, VNode } from "preact";

interface RailItem {
  readonly name: string;
  readonly to: string;
  readonly detail: ComponentChildren;
}

/** The list at a page's side, of which one is shown. */
export function Rail({
  title,
  items,
  current,
}: {
  title: string;
  items: readonly RailItem[];
  current?: string;
}): VNode {
  return (
    <nav class="rail" aria-label={title}>
      <h2 class="caption">{title}</h2>
      {items.map(({ name, to, detail }) => (
        <a key={name} href={to} title={name} aria-current={name === current ? "true" : undefined} data-row>
          <span class="clip grow">{name}</span>
          <span class="muted row">{detail}</span>
        </a>
      ))}
    </nav>
  );
}
