import type { ComponentChildren, VNode } from "preact";

interface CardProps {
  readonly title: string;
  readonly hint?: string;
  readonly aside?: ComponentChildren;
  readonly children: ComponentChildren;
}

export function Card({ title, hint, aside, children }: CardProps): VNode {
  return (
    <section class="card" aria-label={title}>
      <header>
        <h2>{title}</h2>
        <span class="muted grow">{hint}</span>
        {aside}
      </header>
      {children}
    </section>
  );
}

export function Facts({ of, large }: { of: Record<string, ComponentChildren>; large?: boolean }): VNode {
  const known = Object.entries(of).filter(([, value]) => value !== undefined);
  return (
    <dl class={large ? "stats" : "facts"}>
      {known.map(([name, value]) => (
        <div key={name}>
          <dt>{name}</dt>
          <dd>{value}</dd>
        </div>
      ))}
    </dl>
  );
}
