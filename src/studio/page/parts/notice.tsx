import type { ComponentChildren, VNode } from "preact";
import { inFields } from "../field-names.ts";
import type { Tone } from "./badge.tsx";
import { Icon, type IconName } from "./icon.tsx";

const ICONS: Record<Tone, IconName> = { good: "check", bad: "warning", warn: "warning", info: "info", plain: "info" };

export function Notice({ tone, title, children }: { tone: Tone; title?: string; children?: ComponentChildren }): VNode {
  return (
    <div class={`notice ${tone}`} role={tone === "bad" ? "alert" : undefined}>
      <Icon name={ICONS[tone]} />
      <div class="grow">
        {title && <strong>{title}</strong>}
        {children}
      </div>
    </div>
  );
}

export function Sentences({ of }: { of: readonly string[] }): VNode | null {
  if (of.length <= 1) return of[0] === undefined ? null : <p>{inFields(of[0])}</p>;
  return (
    <ul class="sentences">
      {of.map((sentence) => (
        <li key={sentence}>{inFields(sentence)}</li>
      ))}
    </ul>
  );
}
