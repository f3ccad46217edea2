import type { ComponentChildren, VNode } from "preact";

type Way = readonly [label: string, to: string | undefined];

interface PagerProps {
  readonly back: Way;
  readonly on: Way;
  /** Answers to `p` and `n`. */
  readonly keyed?: boolean;
  readonly children: ComponentChildren;
}

export function Pager({ back, on, keyed, children }: PagerProps): VNode {
  return (
    <footer class="pager">
      <span class="muted grow">{children}</span>
      {Object.entries({ p: back, n: on }).map(([key, [label, to]]) => (
        <a key={key} class="button" href={to} aria-disabled={!to} aria-keyshortcuts={keyed ? key : undefined}>
          {label}
        </a>
      ))}
    </footer>
  );
}
