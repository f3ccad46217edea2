import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { useQuery } from "../client.ts";
import { href } from "../route.ts";

interface ValueProps {
  readonly id: string;
  readonly seq: number;
  readonly name: string;
  readonly text?: string;
}

/** One value of an event. A page of large ones would be megabytes, so a closed one is read when it is opened. */
export function Value({ text, ...place }: ValueProps): VNode {
  const [open, setOpen] = useState(text !== undefined);
  return (
    <details open={open} onToggle={(event) => setOpen(event.currentTarget.open)}>
      <summary>{place.name}</summary>
      {text === undefined ? open && <Fetched path={href("/value", place)} /> : <pre>{text}</pre>}
    </details>
  );
}

function Fetched({ path }: { path: string }): VNode {
  const { data, error } = useQuery<string>(path);
  return <pre class={error && "bad"}>{error ?? data ?? "…"}</pre>;
}
